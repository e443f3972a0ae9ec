package login

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/skein-mcp/skein/oauth/internal/site"
)

const maxBody = 32 << 10

// A refusal is an OAuth error. Its text is for whoever is calling.
type refusal struct {
	status     int
	code, text string
}

func (r *refusal) Error() string { return r.text }

// description is the text in the characters that RFC 6749 allows.
func (r *refusal) description() string {
	return strings.Map(func(c rune) rune {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return '\''
		}
		return c
	}, r.text)
}

// A delay is a refusal that will pass.
type delay struct {
	refusal
	wait time.Duration
}

func refuse(code, format string, args ...any) *refusal {
	return &refusal{http.StatusBadRequest, code, fmt.Sprintf(format, args...)}
}

// explain returns an error as a refusal, and sets the headers that go with it.
func (g *Guard) explain(w http.ResponseWriter, r *http.Request, err error) *refusal {
	if later, ok := errors.AsType[*delay](err); ok {
		w.Header().Set("Retry-After", strconv.Itoa(int(later.wait/time.Second)+1))
		return &later.refusal
	}
	if errors.Is(err, errEnded) {
		return refuse("invalid_grant", "the login has ended; log in again")
	}
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		g.log.ErrorContext(r.Context(), "a login failed", "error", err)
		return &refusal{http.StatusBadGateway, "server_error", "the login provider failed; try again, or ask the operator, whose log has the cause"}
	}
	if refused.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="skein"`)
	}
	return refused
}

// endpoint makes the handler of a route that programs call.
func (g *Guard) endpoint(serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	return site.Open(http.MethodPost, func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		if err := serve(w, r); err != nil {
			refused := g.explain(w, r, err)
			site.WriteJSON(w, refused.status, map[string]string{"error": refused.code, "error_description": refused.description()})
		}
	})
}

// postedForm ignores the query, where a secret would be logged.
func postedForm(r *http.Request) (url.Values, error) {
	if r.ParseForm() != nil || len(r.PostForm) == 0 {
		return nil, refuse("invalid_request", "send a form of at most %d KiB, as application/x-www-form-urlencoded", maxBody>>10)
	}
	return r.PostForm, once(r.PostForm)
}

func once(params url.Values) error {
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return refuse("invalid_request", "the parameter %.40s is repeated", name)
		}
	}
	return nil
}

func (g *Guard) checkResource(params url.Values) error {
	for _, resource := range params["resource"] {
		if resource != "" && !site.SameResource(resource, g.site.Resource) && !site.SameResource(resource, g.issuer()) {
			return refuse("invalid_target", "tokens are issued only for the resource %s", g.site.Resource)
		}
	}
	return nil
}

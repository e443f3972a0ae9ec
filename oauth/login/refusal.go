package login

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/skein-mcp/skein/internal/caller/access"
	"github.com/skein-mcp/skein/oauth/internal/site"
)

const maxBody = 32 << 10

// A refusal is an OAuth error. Its text is for whoever is calling.
type refusal struct {
	code, text string

	// wait is set if the caller has asked too often.
	wait time.Duration
}

func refuse(code, format string, args ...any) *refusal {
	return &refusal{code: code, text: fmt.Sprintf(format, args...)}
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

func (r *refusal) status() int {
	switch {
	case r.wait > 0:
		return http.StatusTooManyRequests
	case r.code == "temporarily_unavailable":
		return http.StatusServiceUnavailable
	case r.code == "server_error":
		return http.StatusBadGateway
	}
	return http.StatusBadRequest
}

// explain returns an error as a refusal in the operator's words, and says when to retry.
func (g *Guard) explain(w http.ResponseWriter, r *http.Request, err error) *refusal {
	if errors.Is(err, errEnded) {
		return refuse("invalid_grant", "the login has ended; log in again")
	}
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		g.log.ErrorContext(r.Context(), "a login failed", "error", err)
		return refuse("server_error", "the login provider failed; try again, or ask the operator, whose log has the cause")
	}
	if refused.wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(refused.wait/time.Second)+1))
	}
	return &refusal{refused.code, access.Names(r.Context()).In(refused.text), refused.wait}
}

// endpoint makes the handler of a route that programs call.
func (g *Guard) endpoint(serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	return site.AnyOrigin(http.MethodPost, func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		if err := serve(w, r); err != nil {
			refused := g.explain(w, r, err)
			status := refused.status()
			if refused.code == "invalid_client" { // A page does not do this, since a browser would ask for a password.
				status = http.StatusUnauthorized
				w.Header().Set("WWW-Authenticate", `Basic realm="skein"`)
			}
			site.WriteJSON(w, status, map[string]string{"error": refused.code, "error_description": refused.description()})
		}
	})
}

// postedForm ignores the query, where a secret would be logged.
func postedForm(r *http.Request) (url.Values, error) {
	if r.ParseForm() != nil || len(r.PostForm) == 0 {
		return nil, refuse("invalid_request", "send a form of at most %d KiB, as application/x-www-form-urlencoded", maxBody>>10)
	}
	return r.PostForm, refuseRepeated(r.PostForm)
}

func refuseRepeated(params url.Values) error {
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

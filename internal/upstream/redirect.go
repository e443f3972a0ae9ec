package upstream

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/text/clip"
)

const maxRedirects = 10

// publicHeaders are the only ones that follow a redirect to another origin.
var publicHeaders = []string{"Accept", "Accept-Encoding", "Accept-Language", "Range", "User-Agent"}

func isRedirect(reply *Reply) bool {
	switch reply.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return reply.Header.Get("Location") != ""
	}
	return false
}

// follow turns h into the request that a redirect asks for, or says why not.
func (h *hop) follow(status int, location string) *graph.Error {
	if status == http.StatusSeeOther {
		h.becomeGet()
	}
	target, err := h.URL.Parse(location)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return h.badRedirect(status, "an address that is not HTTP", "")
	}
	target.User, target.Fragment, target.RawFragment = nil, "", ""
	target.RawQuery = strings.ReplaceAll(h.withoutSecretQuery(target.RawQuery), " ", "%20")
	leaves := !SameOrigin(h.URL, target)
	if leaves {
		target.RawQuery = DropPairs(target.RawQuery, h.Secrets.inLink)
	}
	if why := h.objection(status, target, leaves); why != "" {
		return h.badRedirect(status, clip.To(h.Secrets.Text(Display(target)), 200), why)
	}
	if leaves {
		h.leaveOrigin()
	}
	h.URL = target
	h.redirects++
	return nil
}

// objection returns the reason not to follow a redirect, if there is one.
func (h *hop) objection(status int, target *url.URL, leaves bool) string {
	switch {
	case h.redirects == maxRedirects:
		return fmt.Sprintf("a loop, or more than %d redirects", maxRedirects)
	case !h.Read && (status == http.StatusMovedPermanently || status == http.StatusFound):
		return "a write follows only 303, 307 and 308"
	case !leaves:
		return ""
	case !h.Read || len(h.Body) > 0:
		return "a write or a body is never sent to another origin"
	case h.URL.Scheme == "https" && target.Scheme == "http":
		return "it drops TLS"
	case h.Secrets.inLink(target.String()):
		return "it would take a credential to another origin"
	}
	return ""
}

func (h *hop) badRedirect(status int, target, why string) *graph.Error {
	err := &graph.Error{
		Code: code.BadRedirect, Status: status,
		Message: fmt.Sprintf("the API redirected (%d) to %s", status, target),
		Hint:    "if the API has moved, the operator can point openapi.Options.BaseURL at it",
	}
	if why != "" {
		err.Message += ", which was not followed: " + why
	}
	switch {
	case h.applied:
		return markApplied(err)
	case !h.Read && status == http.StatusFound:
		err.Hint = "the write may have been applied, so check before repeating it; " + err.Hint
	}
	return err
}

// becomeGet obeys a 303: the request was taken, and its result is elsewhere.
func (h *hop) becomeGet() {
	h.applied = h.applied || !h.Read
	h.Read, h.Body = true, nil
	if h.Method != http.MethodHead {
		h.Method = http.MethodGet
	}
	h.Header = h.Header.Clone()
	for name := range h.Header {
		if strings.HasPrefix(name, "Content-") || strings.HasPrefix(name, "If-") {
			delete(h.Header, name)
		}
	}
}

// leaveOrigin drops the credentials for good: a redirect back does not regain
// them, or a stranger could choose what they are used for.
func (h *hop) leaveOrigin() {
	public := make(http.Header, len(publicHeaders))
	for _, name := range publicHeaders {
		if values := h.Header[name]; values != nil {
			public[name] = values
		}
	}
	h.Header, h.SecretQuery, h.NoCertificate, h.foreign = public, "", true, true
}

// withoutSecretQuery removes echoes of the credentials that each attempt adds anew.
func (h *hop) withoutSecretQuery(query string) string {
	if h.SecretQuery == "" {
		return query
	}
	own, _ := url.ParseQuery(h.SecretQuery) // Encoded by the caller.
	return DropPairs(query, func(pair string) bool {
		name, value := CutPair(pair)
		return value != "" && own.Get(name) == value
	})
}

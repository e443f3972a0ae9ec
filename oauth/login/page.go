package login

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

var (
	//go:embed page.html
	pageHTML string

	//go:embed page.css
	pageCSS string

	templates = sync.OnceValue(func() *template.Template {
		style := template.FuncMap{"style": func() template.CSS { return template.CSS(pageCSS) }}
		return template.Must(template.New("").Funcs(style).Parse(pageHTML))
	})
)

// page makes the handler of a route that a browser visits.
func (g *Guard) page(serve func(http.ResponseWriter, *http.Request) error, method string) http.Handler {
	// It has no form-action, which browsers apply to every redirect that follows the form.
	hash := sha256.Sum256([]byte(pageCSS))
	policy := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'; base-uri 'none'; frame-ancestors 'none'"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		if r.Method != method {
			h.Set("Allow", method)
			showProblem(w, http.StatusMethodNotAllowed, refuse("invalid_request", "this page is a step of logging in; start from your MCP client"), "")
		} else if err := serve(w, r); err != nil {
			refused := g.explain(w, r, err)
			showProblem(w, refused.status(), refused, "")
		}
	})
}

func show(w http.ResponseWriter, status int, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = templates().ExecuteTemplate(w, name, data) // The browser has gone.
}

// showProblem links to back, if that is set. It has passed parseRedirect.
func showProblem(w http.ResponseWriter, status int, refused *refusal, back string) {
	page := struct {
		Code, Text, Destination string
		Back                    template.URL
	}{Code: refused.code, Text: strings.ToUpper(refused.text[:1]) + refused.text[1:], Back: template.URL(back)}
	if u, err := url.Parse(back); err == nil {
		page.Destination = destination(u)
	}
	show(w, status, "problem", page)
}

func (g *Guard) showConsent(w http.ResponseWriter, r *http.Request, c *client, req request, redirect *url.URL) error {
	m, err := g.provider.endpoints(r.Context())
	if err != nil {
		return err
	}
	page := struct {
		Client, Publisher, Resource, Redirect, Destination, Provider, Action, Request string
		Scopes, ProviderScopes                                                        []string
		Local                                                                         bool
	}{
		Client: cmp.Or(c.Name, "An unnamed client"), Resource: g.site.Resource, Provider: hostOf(m.Authorize),
		Redirect: req.Redirect, Destination: destination(redirect), Local: redirect.Scheme != "https",
		Scopes: req.Scopes, ProviderScopes: g.provider.Scopes,
		Action: g.routes + "/consent", Request: base64URL.EncodeToString(g.vault.seal("consent", req)),
	}
	if isDocumentURL(req.Client) {
		page.Publisher = hostOf(req.Client)
	}
	show(w, http.StatusOK, "consent", page)
	return nil
}

// destination names who gets a redirect. A native app's URI can have any host.
func destination(u *url.URL) string {
	if u.Scheme == "http" || u.Scheme == "https" {
		return u.Host
	}
	return "the app that opens " + u.Scheme + ": links"
}

func hostOf(address string) string {
	u, _ := url.Parse(address) // It was parsed before.
	return u.Host
}

// cookieName has the prefix that keeps sibling hosts from setting the cookie, which
// browsers honour on https only.
func (g *Guard) cookieName(name string) (_ string, secure bool) {
	if strings.HasPrefix(g.site.Origin, "https:") {
		return "__Host-" + name, true
	}
	return name, false
}

func (g *Guard) cookie(r *http.Request, name string) string {
	name, _ = g.cookieName(name)
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// setCookie removes the cookie if life is negative.
func (g *Guard) setCookie(w http.ResponseWriter, name, value string, life time.Duration) {
	c := &http.Cookie{Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, MaxAge: int(life / time.Second)}
	c.Name, c.Secure = g.cookieName(name)
	if life < 0 {
		c.MaxAge = -1
	}
	http.SetCookie(w, c)
}

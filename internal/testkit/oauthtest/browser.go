package oauthtest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/oauth2"
)

// What a [Browser]'s client uses. Nothing is ever sent to Redirect.
const (
	Redirect = "http://127.0.0.1:1/back"
	Verifier = "a-verifier-that-is-long-enough-for-the-rules-of-pkce"
)

// A Browser is a user and their MCP client, at a server's OAuth routes. It keeps
// cookies and follows no redirect.
type Browser struct {
	http.Client
	T      testing.TB
	Routes string // such as http://127.0.0.1:8080/oauth
	ID     string // of the client, once registered
}

// NewBrowser returns one with no cookies. transport may be nil.
func NewBrowser(t testing.TB, routes string, transport http.RoundTripper) *Browser {
	jar, _ := cookiejar.New(nil)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Browser{Client: http.Client{Jar: jar, Transport: transport, CheckRedirect: stay}, T: t, Routes: routes}
}

// A Reply has been read.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Location is where the reply redirects to.
func (r Reply) Location() string { return r.Header.Get("Location") }

// Get returns a string from a JSON body, or else a parameter of the redirect.
func (r Reply) Get(name string) string {
	var body Object
	_ = json.Unmarshal([]byte(r.Body), &body)
	member, _ := body[name].(string)
	to, _ := url.Parse(r.Location())
	return cmp.Or(member, to.Query().Get(name))
}

// Send posts body as JSON if it is an object and else as a form, or gets if it is
// empty. header has names and values in turn.
func (b *Browser) Send(address, body string, header ...string) Reply {
	b.T.Helper()
	req, err := http.NewRequest(http.MethodGet, address, strings.NewReader(body))
	if err != nil {
		b.T.Fatal(err)
	}
	if body != "" {
		req.Method = http.MethodPost
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if body[0] == '{' {
			req.Header.Set("Content-Type", "application/json")
		}
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	resp, err := b.Do(req)
	if err != nil {
		b.T.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	text, _ := io.ReadAll(resp.Body)
	return Reply{resp.StatusCode, resp.Header, string(text)}
}

// Form encodes names and values in turn. The last value of a name wins, and an
// empty one removes it.
func Form(pairs ...string) string {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
		if pairs[i+1] == "" {
			form.Del(pairs[i])
		}
	}
	return form.Encode()
}

// Authorize makes a valid authorization request, but for changes. It registers a
// client if there is none.
func (b *Browser) Authorize(changes ...string) Reply {
	b.T.Helper()
	if b.ID == "" {
		b.ID = b.Send(b.Routes+"/register", `{"client_name": "Tester", "redirect_uris": ["`+Redirect+`"]}`).Get("client_id")
	}
	return b.Send(b.Routes+"/authorize?"+Form(append([]string{
		"client_id", b.ID, "redirect_uri", Redirect, "response_type", "code", "state", "s&t",
		"code_challenge", oauth2.S256ChallengeFromVerifier(Verifier), "code_challenge_method", "S256",
	}, changes...)...), "")
}

var hiddenField = regexp.MustCompile(`name="request" value="([^"]+)"`)

// Decide presses a button of the consent page.
func (b *Browser) Decide(page Reply, decision string, header ...string) Reply {
	b.T.Helper()
	field := hiddenField.FindStringSubmatch(page.Body)
	if field == nil {
		b.T.Fatalf("not a consent page: %v", page)
	}
	return b.Send(b.Routes+"/consent", Form("request", field[1], "decision", decision), header...)
}

// Callback consents, and returns the URL that the provider sends the user back to.
func (b *Browser) Callback(changes ...string) string {
	b.T.Helper()
	return b.Send(b.Decide(b.Authorize(changes...), "allow").Location(), "").Location()
}

// Redeem exchanges a code.
func (b *Browser) Redeem(code string, changes ...string) Reply {
	b.T.Helper()
	return b.Send(b.Routes+"/token", Form(append([]string{
		"grant_type", "authorization_code", "client_id", b.ID, "code", code, "code_verifier", Verifier, "redirect_uri", Redirect,
	}, changes...)...))
}

// Refresh exchanges the refresh token of an earlier reply.
func (b *Browser) Refresh(tokens Reply) Reply {
	b.T.Helper()
	return b.Send(b.Routes+"/token", Form("grant_type", "refresh_token", "client_id", b.ID, "refresh_token", tokens.Get("refresh_token")))
}

// LogIn goes through every step, and returns the tokens.
func (b *Browser) LogIn(changes ...string) Reply {
	b.T.Helper()
	back := b.Send(b.Callback(changes...), "")
	tokens := b.Redeem(back.Get("code"))
	if tokens.Status != http.StatusOK {
		b.T.Fatalf("logging in: %v, then %v", back, tokens)
	}
	return tokens
}

package upstream

import (
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"
)

func replyOf(contentType, body string) *Reply {
	return &Reply{
		Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body),
		secrets: Secrets{}.With("top/secret-0123456789", Held),
	}
}

func TestExcerpt(t *testing.T) {
	pad := strings.Repeat("x", maxExcerpt-10)
	for _, tt := range []struct{ contentType, body, want string }{
		{"application/json", `{"message":"no such pet","status":"404","documentation_url":"u"}`, "no such pet"},
		{"application/json", `{"error":{"code":"bad_card","message":"declined"}}`, `declined {"code":"bad_card"}`},
		{"application/json", `{"message":"Invalid", "errors":[ {"field":"title"} ]}`, `Invalid {"errors":[{"field":"title"}]}`},
		{"application/json", `{"detail":[{"loc":["body","n"],"msg":"required"}]}`, `{"detail":[{"loc":["body","n"],"msg":"required"}]}`},
		{"application/json", `{"error":"invalid_scope","error_description":"no"}`, `no {"error":"invalid_scope"}`},
		{"application/problem+json", `{"title":"Bad","detail":"too\nbig","status":400}`, `too big {"title":"Bad"}`},
		{"application/json", `{"status":"NOT_FOUND"}`, `{"status":"NOT_FOUND"}`},
		{"application/json", `{}`, ""},
		{"application/json", `"just text"`, "just text"},
		{"application/json", `{"message":"cut`, `{"message":"cut`},
		{"text/html", "<html><head><title>502 Bad Gateway</title><style>p{}</style></head><body><h1>502 Bad Gateway</h1>proxy</body>", "502 Bad Gateway proxy"},
		{"text/html", "<title>Sign in &amp; go</title><p>" + pad, "Sign in & go"},
		{"", "<!DOCTYPE html><script>x()</script><p>Down</p>", "Down"},
		{"application/xml", "<?xml version='1.0'?><Error><Code>Denied</Code><Message><![CDATA[a<b]]></Message></Error>", "Denied a<b"},
		{"text/plain; charset=iso-8859-1", "ferm\xe9\r\n", "fermé"},
		{"image/png", "\x89PNG\x00", "5 bytes of binary data"},
		{"application/json", `{"message":"bad top\/secret-0123456789"}`, "bad " + Redacted},
		{"text/html", `<p>top&sol;secret-0123456789</p>`, Redacted},
		{"text/plain", pad + "top/secret-0123456789 and more", pad + Redacted + "…"},
	} {
		if got := replyOf(tt.contentType, tt.body).Excerpt(); got != tt.want {
			t.Errorf("%s\n got %s\nwant %s", tt.body, got, tt.want)
		}
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add("application/json", `{"error":{"message":"x","a":[1]}}`)
	f.Add("text/html; charset=shift_jis", "<title>\x82\xa0</title>")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		got := replyOf(contentType, body).Excerpt()
		if len(got) > maxExcerpt+len("…") || !utf8.ValidString(got) || strings.ContainsAny(got, "\r\n") || strings.Contains(got, "top/secret-0123456789") {
			t.Errorf("got %q", got)
		}
	})
}

func TestHints(t *testing.T) {
	for _, tt := range []struct {
		reply Reply
		write bool
		says  string
	}{
		{reply: Reply{Status: 401}, says: "set X"},
		{reply: Reply{Status: 403}, says: "set X"},
		{reply: Reply{Status: 401, Foreign: true, URL: parse(t, "https://b.test/x")}, says: "redirected to https://b.test,"},
		{reply: Reply{Status: 403, Header: http.Header{"X-Ratelimit-Remaining": {"0"}}}, says: "rate limited"},
		{reply: Reply{Status: 429, Header: http.Header{"Retry-After": {"120"}}}, says: "wait 2m0s"},
		{reply: Reply{Status: 504}, write: true, says: "may have been applied"},
		{reply: Reply{Status: 304}, says: "unchanged"},
		{reply: Reply{Status: 422}, says: "correct the arguments"},
	} {
		if err := tt.reply.StatusError(!tt.write, "set X"); !strings.Contains(err.Hint, tt.says) || err.Status != tt.reply.Status {
			t.Errorf("got %+v, want %q", *err, tt.says)
		}
	}
}

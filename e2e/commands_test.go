//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A report is the output of check --json.
type report struct {
	Operations int
	Fields     []struct{ Operation, Address, Kind string }
	Skips      []struct{ Operation, Reason string }
}

func check(t *testing.T, args ...string) report {
	t.Helper()
	return decode[report](t, output(t, skein(t, append([]string{"check", "--json"}, args...)...)))
}

// addresses maps each exposed operation to its address.
func (r report) addresses() map[string]string {
	addresses := map[string]string{}
	for _, field := range r.Fields {
		addresses[field.Operation] = field.Address
	}
	return addresses
}

func (r report) wantAllExposed(t *testing.T, want int) {
	t.Helper()
	distinct := map[string]bool{}
	for _, address := range r.addresses() {
		distinct[address] = true
	}
	if r.Operations != want || len(distinct) != want || len(r.Skips) > 0 {
		t.Errorf("%d operations have %d addresses, want %d; skipped: %v", r.Operations, len(distinct), want, r.Skips)
	}
}

// wantEveryGetRead is for an API that keeps to HTTP, none of whose GETs writes.
func (r report) wantEveryGetRead(t *testing.T) {
	t.Helper()
	for _, field := range r.Fields {
		if strings.HasPrefix(field.Operation, "GET ") && field.Kind != "query" {
			t.Errorf("%s is a %s", field.Operation, field.Kind)
		}
	}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestExitStatus(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!doctype html><html><title>API docs</title></html>")
	}))
	defer page.Close()
	for name, test := range map[string]struct {
		args   []string
		status int
		says   string
	}{
		"a result":         {[]string{"query", "--demo", "{ users { get_user(user_id: 1) { name } } }"}, 0, "gardener"},
		"a failed call":    {[]string{"query", "--demo", "{ users { get_user(user_id: 99) { name } } }"}, 1, "HTTP_404"},
		"writes are off":   {[]string{"query", "--demo", "mutation { posts { delete_post(post_id: 1) } }"}, 1, "WRITES_DISABLED"},
		"a missing file":   {[]string{"serve", "--openapi", "missing.yaml"}, 2, "missing.yaml"},
		"a web page":       {[]string{"serve", "--openapi", page.URL}, 2, "HTML"},
		"an unknown flag":  {[]string{"serve", "--demo", "--no-such-flag"}, 2, "--no-such-flag"},
		"no usable server": {[]string{"serve", "--openapi", writeFile(t, "api.yaml", whoamiDocument)}, 2, "--base-url"},
		"a mistyped glob":  {[]string{"serve", "--demo", "--exclude", "psots.*"}, 2, "psots.*"},
		"a bad address":    {[]string{"serve", "--demo", "--http", "everywhere"}, 2, "everywhere"},
	} {
		t.Run(name, func(t *testing.T) {
			got := run(t, skein(t, test.args...))
			said, silent := got.stdout, got.stderr
			if test.status == 2 {
				said, silent = got.stderr, got.stdout
			}
			if got.status != test.status || !strings.Contains(said, test.says) || silent != "" {
				t.Errorf("got %+v, want status %d and %q on one stream", got, test.status, test.says)
			}
		})
	}
}

func TestAFileOfRequestsCanBePipedIn(t *testing.T) {
	cmd := skein(t, "serve", "--demo", "--debug")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"pipe","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
oops
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"graphql_query","arguments":{"query":"{ users { get_user(user_id: 2) { name } } }"}}}
`)
	stdout := output(t, cmd)
	answers := map[int]bool{}
	for line := range strings.Lines(stdout) {
		answer := decode[struct {
			JSONRPC string
			ID      int
		}](t, line)
		wantEqual(t, answer.JSONRPC, "2.0")
		answers[answer.ID] = true
	}
	if len(answers) != 4 {
		t.Errorf("want three answers and a parse error, got:\n%s", stdout)
	}
	wantContains(t, stdout, "baker", "-32700")
}

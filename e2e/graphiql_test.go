//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A visit is what testdata/graphiql.cjs saw.
type visit struct {
	Query, Explorer, Result, Docs, Stored, Fallback string

	// Before is the page before the token was entered.
	Before   string
	Problems []string
}

// browse leaves a screenshot among the test's artifacts, which -artifacts keeps.
func browse(t *testing.T, options object) visit {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	options["chromium"], options["screenshot"] = browser, filepath.Join(t.ArtifactDir(), "graphiql.png")
	argument, err := json.Marshal(options)
	if err != nil {
		t.Fatal(err)
	}
	cmd := withEnv(node(t, "testdata/graphiql.cjs", string(argument)), "NODE_PATH="+installed("graphiql/node_modules"))
	seen := decode[visit](t, output(t, cmd))
	if len(seen.Problems) > 0 {
		t.Errorf("the browser reported %q", seen.Problems)
	}
	return seen
}

func TestGraphiQL(t *testing.T) {
	install(t, "graphiql", "chromium")
	t.Run("from a folder", graphiqlFromAFolder)
	t.Run("from the CDN's addresses", graphiqlFromTheCDNsAddresses)
	t.Run("guarded", graphiqlGuarded)
}

// The server is under a prefix here, as when a service mounts it.
func graphiqlFromAFolder(t *testing.T) {
	base, server := listen(t, skein(t, "demo", "--graphiql-assets", installed("graphiql")))
	wantContains(t, server.String(), base+"/graphiql")
	target, err := url.Parse(base)
	if err != nil {
		t.Fatal(err)
	}
	forward := http.StripPrefix("/under", httputil.NewSingleHostReverseProxy(target))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Otherwise a prompt reply closes the body that is still being forwarded.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()

	seen := browse(t, object{"url": proxy.URL + "/under/graphiql/"})
	wantContains(t, seen.Query, "list_users")
	wantContains(t, seen.Explorer, "posts", "list_users")
	wantEqual(t, seen.Result, output(t, skein(t, "query", "--demo", seen.Query)))
}

func graphiqlFromTheCDNsAddresses(t *testing.T) {
	base, _ := listen(t, skein(t, "demo"))
	page, files := base+"/graphiql", installed("graphiql/node_modules")
	wantContains(t, browse(t, object{"url": page, "cdn": files}).Result, `{"data":{"users":{"list_users":[{`)
	for _, options := range []object{{"url": page}, {"url": page, "cdn": files, "altered": true}} {
		wantContains(t, browse(t, options).Fallback, "GraphiQL could not load", "curl "+base+"/graphql", "--graphiql-assets")
	}
}

func graphiqlGuarded(t *testing.T) {
	const markup, token = `<b id="x">Bold</b> <script>alert(1)</script>`, "graphiql-token"
	description := filepath.Join(t.TempDir(), "api.yaml")
	text := "openapi: 3.1.0\ntags: [{name: ledger, description: '`" + markup + "`'}]\npaths: {/ledger: {get: {tags: [ledger]}}}\n"
	if err := os.WriteFile(description, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	api := httptest.NewServer(http.NotFoundHandler())
	defer api.Close()
	serve := skein(t, "serve", "--openapi", description, "--base-url", api.URL, "--graphiql-assets", installed("graphiql/node_modules"))
	base, _ := listen(t, withEnv(serve, "SKEIN_BEARER_TOKEN="+token))

	seen := browse(t, object{"url": base + "/graphiql", "token": token})
	wantContains(t, seen.Result, `"name":"ledger"`)
	wantContains(t, seen.Docs, "ledger", "<script>alert(1)</script>")
	if strings.Contains(seen.Before, "ledger") || strings.Contains(seen.Stored, token) {
		t.Errorf("the page showed the API without a token, or stored the token: %s", seen.Stored)
	}
}

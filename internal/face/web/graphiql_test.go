package web

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestGraphiQLsPage(t *testing.T) {
	example := func() string { return `{ secret_field(s: "</script><b>") }` }
	for _, token := range []string{"", "token"} {
		s := newSite(t, Options{BearerToken: token}, func(b *Backend) { b.Example = example })
		for _, path := range []string{"/graphiql", "/graphiql/"} {
			w := s.do(newRequest(http.MethodGet, path, ""))
			page, policy := w.Body.String(), w.Header().Get("Content-Security-Policy")
			if w.Code != http.StatusOK || strings.Contains(page, "secret_field") != (token == "") || strings.Contains(page, "<b>") {
				t.Errorf("%s with the token %q gave %d %s", path, token, w.Code, page)
			}
			nonce := regexp.MustCompile(`<script nonce="(\w+)"`).FindStringSubmatch(page)
			if nonce == nil || !strings.Contains(policy, "default-src 'none'; script-src 'nonce-"+nonce[1]+"';") {
				t.Errorf("the policy %q does not fit the nonce %q", policy, nonce)
			}
			if urls := strings.Count(page, `"url":"https://`); urls == 0 || urls != strings.Count(page, `"integrity":"sha384-`) {
				t.Errorf("not every asset has a hash: %s", page)
			}
		}
		wantRefusal(t, s.post("/graphiql", query), "/graphiql", http.StatusMethodNotAllowed)
		wantRefusal(t, s.do(newRequest(http.MethodGet, "/graphiql", "", "Host: other.example")), "/graphiql", http.StatusForbidden)
	}
}

func TestGraphiQLsAssetsFromAFolder(t *testing.T) {
	dir := t.TempDir()
	if _, err := New(Options{GraphiQLAssets: dir}, Backend{}); err == nil ||
		!strings.Contains(err.Error(), "npm install --prefix "+dir+" graphiql@") {
		t.Errorf("an empty folder gave %v", err)
	}
	for _, name := range []string{
		"graphiql/dist/style.css", "graphiql/dist/index.umd.js", "graphiql/package.json",
		"@graphiql/plugin-explorer/dist/style.css", "@graphiql/plugin-explorer/dist/index.umd.js",
		"react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := newSite(t, Options{GraphiQLAssets: dir, BearerToken: "token"})
	if page := s.do(newRequest(http.MethodGet, "/graphiql", "")).Body.String(); strings.Contains(page, "https://") {
		t.Errorf("the page still names another host: %s", page)
	}
	w := s.do(newRequest(http.MethodGet, "/graphiql/graphiql/dist/style.css", ""))
	if w.Body.String() != "graphiql/dist/style.css" || !strings.HasPrefix(w.Header().Get("Content-Type"), "text/css") {
		t.Errorf("an asset gave %v %s", w.Header(), w.Body)
	}
	wantRefusal(t, s.do(newRequest(http.MethodGet, "/graphiql/graphiql/package.json", "")), "/graphiql", http.StatusNotFound)
}

package openapi_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const (
	minimal = "openapi: 3.0.0\npaths: {/x: {get: {}}}"
	docsURL = "http://docs.test/api.yaml"
)

func record(handler http.HandlerFunc, req *http.Request) *http.Response {
	recorder := httptest.NewRecorder()
	handler(recorder, req)
	reply := recorder.Result()
	reply.Request = req
	return reply
}

func serve(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, text) // A recorder does not fail.
	}
}

// guarded serves a description only to a request that has a credential.
func guarded(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") == "" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	serve(minimal)(w, r)
}

func redirect(to string) http.HandlerFunc {
	return http.RedirectHandler(to, http.StatusFound).ServeHTTP
}

// authorizations returns the credential of each request so far.
func (n *network) authorizations() []string {
	var sent []string
	for _, req := range n.requests {
		sent = append(sent, req.Header.Get("Authorization"))
	}
	return sent
}

func TestLoadErrors(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large.yaml")
	if err := os.WriteFile(large, []byte(strings.Repeat("#", 2000)), 0o600); err != nil {
		t.Fatal(err)
	}
	const secretURL = "http://kim:hunter2@docs.test/api.yaml?token=hunter2"
	for _, c := range []struct {
		name, location string
		handler        http.HandlerFunc
		want           []string
	}{
		{"a missing file", filepath.Join(dir, "gone.yaml"), nil, []string{"gone.yaml: no such file", "openapi.New's location"}},
		{"a directory", dir, nil, []string{"is a directory"}},
		{"a large file", large, nil, []string{"large.yaml", "Options.Limits.DescriptionBytes"}},
		{"another scheme", "ftp://kim:hunter2@docs.test/", nil, []string{`"ftp" is not supported`}},
		{"a malformed URL", "http://kim:hunter2@docs.test:port/", nil, []string{"malformed"}},
		{"a large download", secretURL, serve(strings.Repeat("#", 2000)), []string{docsURL, "Options.Limits.DescriptionBytes"}},
		{"HTML", secretURL, serve("\n<!DOCTYPE html><html>"), []string{docsURL, "HTML", "/openapi.json"}},
		{"401", secretURL, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(401) }, []string{docsURL, "401", "openapi.Options.DocumentHeader"}},
		{"404", secretURL, http.NotFound, []string{docsURL, "404 Not Found"}},
		{"empty", docsURL, serve(" "), []string{"is empty"}},
		{"bad JSON", docsURL, serve("{\n\"a\": [1,\n}"), []string{docsURL + ":3: "}},
		{"other JSON", docsURL, serve(`{"name": "x"}`), []string{"not an OpenAPI description", "openapi.New's location"}},
		{"Swagger 1", docsURL, serve(`{"swaggerVersion": "1.2"}`), []string{"Swagger 1; convert"}},
		{"paths of another kind", docsURL, serve("openapi: 3.0.0\npaths: [a]"), []string{docsURL + `:2: "paths" is not an object`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			net := network{files: map[string]http.HandlerFunc{docsURL: c.handler}}
			_, err := openapi.New(c.location, &openapi.Options{Transport: &net}).Load(t.Context(), graph.Env{Logger: quiet.Logger, MaxDescriptionBytes: 1000})
			wantError(t, err, c.want...)
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the error holds a secret: %v", err)
			}
		})
	}
}

func TestCredentialsForTheDescription(t *testing.T) {
	const basic = "Basic a2ltOnB3"
	held, own := http.Header{"Authorization": {"held"}}, http.Header{"Authorization": {"own"}}
	for _, c := range []struct {
		name, location string
		handler        http.HandlerFunc
		opts           openapi.Options
		want           []string // The last is that of a call to the API.
	}{
		{"public", docsURL, serve(minimal), openapi.Options{Header: held}, []string{"", "held", "held"}},
		{"a second try", docsURL, guarded, openapi.Options{Header: held}, []string{"", "held", "held"}},
		{"on the API's origin", docsURL, guarded, openapi.Options{Header: held, BaseURL: "http://docs.test/v1"}, []string{"held", "held"}},
		{"on another origin", docsURL, serve(minimal), openapi.Options{Header: held, BaseURL: nowhere}, []string{"", "held"}},
		{"its own header", docsURL, guarded, openapi.Options{DocumentHeader: own}, []string{"own", ""}},
		{"its own header wins", docsURL, guarded, openapi.Options{DocumentHeader: own, Header: held, BaseURL: "http://docs.test"}, []string{"own", "held"}},
		{"user information", "http://kim:pw@docs.test/api.yaml", guarded, openapi.Options{}, []string{basic, basic}},
		{"user information stays on its origin", "http://kim:pw@docs.test/api.yaml", guarded, openapi.Options{BaseURL: nowhere}, []string{basic, ""}},
		{"user information in the base", docsURL, serve(minimal), openapi.Options{BaseURL: "http://kim:pw@api.test"}, []string{"", basic}},
	} {
		t.Run(c.name, func(t *testing.T) {
			net := network{files: map[string]http.HandlerFunc{docsURL: c.handler}}
			c.opts.Transport = &net
			call(t, load(t, c.location, &c.opts), 0)
			if got := net.authorizations(); !slices.Equal(got, c.want) {
				t.Errorf("sent %q, want %q", got, c.want)
			}
		})
	}
}

func TestARefusalByAnotherOriginGetsNoSecondTry(t *testing.T) {
	net := network{files: map[string]http.HandlerFunc{docsURL: guarded}}
	opts := &openapi.Options{Header: http.Header{"Authorization": {"held"}}, BaseURL: nowhere, Transport: &net}
	_, err := openapi.New(docsURL, opts).Load(t.Context(), quiet)
	if wantError(t, err, "401"); len(net.requests) != 1 {
		t.Errorf("sent %q", net.authorizations())
	}
}

func TestARedirectDoesNotMoveTheAPI(t *testing.T) {
	net := network{files: map[string]http.HandlerFunc{docsURL: redirect("http://cdn.test/a"), "http://cdn.test/a": serve(minimal)}}
	call(t, load(t, docsURL, &openapi.Options{Transport: &net}), 0)
	if got := net.last().URL.String(); got != "http://docs.test/x" {
		t.Errorf("called %s", got)
	}
}

func TestRemoteReferences(t *testing.T) {
	const schema = "properties: {a: {type: string}}"
	local := filepath.Join(t.TempDir(), "local.yaml")
	if err := os.WriteFile(local, []byte(schema), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, ref string
		allow     []string
		embedded  bool
		warning   string
		sent      []string
	}{
		{name: "the same origin", ref: "part.yaml", sent: []string{"own", "own"}},
		{name: "another origin", ref: "http://other.test/part.yaml", warning: "openapi.Options.AllowRefOrigins http://other.test", sent: []string{"own"}},
		{name: "an allowed origin", ref: "http://other.test/part.yaml", allow: []string{"http://other.test"}, sent: []string{"own", ""}},
		{name: "a redirect to another origin", ref: "moved.yaml", warning: "openapi.Options.AllowRefOrigins", sent: []string{"own", "own", ""}},
		{name: "a missing file", ref: "gone.yaml", warning: "404", sent: []string{"own", "own"}},
		{name: "a local file", ref: "file:///" + strings.TrimPrefix(filepath.ToSlash(local), "/"), warning: "local files", sent: []string{"own"}},
		{name: "a local file, from bytes", ref: "/" + strings.TrimPrefix(filepath.ToSlash(local), "/"), embedded: true, warning: "local files"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := "swagger: '2.0'\npaths: {/x: {get: {responses: {200: {schema: {$ref: '" + c.ref + "'}}}}}}"
			net := network{files: map[string]http.HandlerFunc{
				docsURL: serve(text), "http://docs.test/part.yaml": serve(schema), "http://other.test/part.yaml": serve(schema),
				"http://docs.test/moved.yaml": redirect("http://other.test/part.yaml"), "http://docs.test/gone.yaml": http.NotFound,
			}}
			opts := &openapi.Options{BaseURL: nowhere, DocumentHeader: http.Header{"Authorization": {"own"}}, AllowRefOrigins: c.allow, Transport: &net}
			if c.embedded {
				opts.Document = []byte(text)
			}
			g := load(t, docsURL, opts)
			wantContains(t, strings.Join(g.Warnings, "\n"), c.warning)
			if typed := g.Operations[0].Result != graph.JSON; typed != (c.warning == "") || !slices.Equal(net.authorizations(), c.sent) {
				t.Errorf("sent %q, want %q, and got\n%s", net.authorizations(), c.sent, render(g))
			}
		})
	}
}

func TestLoadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := openapi.New("api.yaml", &openapi.Options{Document: []byte(minimal), BaseURL: nowhere}).Load(ctx, quiet)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

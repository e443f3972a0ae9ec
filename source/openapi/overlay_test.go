package openapi_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/source/openapi"
)

// overlays returns a file for each action.
func overlays(t *testing.T, actions ...string) (paths []string) {
	t.Helper()
	for _, action := range actions {
		paths = append(paths, localFile(t, "overlay: 1.1.0\nactions:\n- "+action))
	}
	return paths
}

func TestOverlaysApplyInOrderToSwagger(t *testing.T) {
	const description = "swagger: '2.0'\npaths: {/x: {get: {responses: {200: {schema: {$ref: '#/definitions/Yarn'}}}}, delete: {}}}\ndefinitions: {Yarn: {properties: {id: {type: integer}}}}"
	paths := overlays(t,
		"{target: $.definitions.Yarn.properties, update: {colour: {type: integer}, maker: {$ref: '#/gone'}}}",
		"{target: $..colour.type, update: string}",
		"{target: $.paths.*.delete, remove: true}")
	g := load(t, "api.yaml", &openapi.Options{Document: []byte(description), BaseURL: nowhere, Overlays: paths})
	wantContains(t, render(g), "type Yarn\n  id: Int\n  colour: String\n")
	wantContains(t, strings.Join(g.Warnings, "\n"), paths[0]+`:3: cannot follow $ref "#/gone"`)
	if len(g.Operations) != 1 {
		t.Errorf("there are %d operations, want 1", len(g.Operations))
	}
}

func TestAReferenceBackToTheMainFileSeesTheOverlay(t *testing.T) {
	main := localFile(t, "openapi: 3.0.0\npaths: {/x: {$ref: part.yaml}}\ncomponents: {schemas: {Yarn: {properties: {id: {type: integer}}}}}")
	const part = "get: {responses: {200: {content: {application/json: {schema: {$ref: 'api.yaml#/components/schemas/Yarn'}}}}}}"
	if err := os.WriteFile(filepath.Join(filepath.Dir(main), "part.yaml"), []byte(part), 0o600); err != nil {
		t.Fatal(err)
	}
	g := load(t, main, &openapi.Options{BaseURL: nowhere, Overlays: overlays(t, "{target: $..id.type, update: string}")})
	wantContains(t, render(g), "type Yarn\n  id: String\n")
}

func TestAnOverlayDoesNotMakeAFetchedDescriptionLocal(t *testing.T) {
	for _, c := range []struct{ text, action string }{
		{elsewhere, "{target: $, update: {info: {title: Mended}}}"},
		{elsewhere, "{target: '$.servers[0]', update: {description: Mended}}"},
		{minimal + keyScheme + "\nx-at: {servers: [{url: 'http://other.test'}]}", `{target: $, copy: "$['x-at']"}`},
		{minimal + keyScheme, "{target: $, update: {servers: [{url: 'http://other.test'}]}}"},
	} {
		net := network{files: map[string]http.HandlerFunc{docsURL: serve(c.text)}}
		opts := &openapi.Options{Transport: &net, Getenv: variables("KEY", "held"), Overlays: overlays(t, c.action)}
		_, err := openapi.New(docsURL, opts).Load(t.Context(), quiet)
		if wantError(t, err, "confirm it with openapi.Options.BaseURL http://other.test"); net.credentialed() != nil {
			t.Errorf("%s: the credential went with %q", c.action, net.credentialed())
		}
	}

	net := network{files: map[string]http.HandlerFunc{docsURL: serve(minimal)}}
	action := "{target: $.paths, update: {/y: {$ref: 'file:///" + strings.TrimPrefix(filepath.ToSlash(localFile(t, "get: {}")), "/") + "'}}}"
	wantContains(t, render(load(t, docsURL, &openapi.Options{Transport: &net, Overlays: overlays(t, action)})), "only a description that was read from disk")
}

func TestAnOverlayMayMoveALocalDescriptionsServer(t *testing.T) {
	var net network
	moved := overlays(t, "{target: '$.servers[0].url', update: 'http://moved.test'}")
	call(t, load(t, localFile(t, elsewhere), &openapi.Options{Getenv: variables("KEY", "held"), Transport: &net, Overlays: moved}), 0)
	if got := net.credentialed(); !slices.Equal(got, []string{"GET http://moved.test/x"}) {
		t.Errorf("the credential went with %q", got)
	}
}

func TestAnOverlayMayTargetWhatOnlyCredentialsShow(t *testing.T) {
	net := network{files: map[string]http.HandlerFunc{docsURL: func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			serve("openapi: 3.0.0\npaths: {}")(w, r)
		} else {
			serve(minimal)(w, r)
		}
	}}}
	opts := &openapi.Options{Transport: &net, Overlays: overlays(t, "{target: $.paths.*.get, update: {operationId: mended}}")}
	_, err := openapi.New(docsURL, opts).Load(t.Context(), quiet)
	wantError(t, err, "matches nothing")
	opts.Header = http.Header{"Authorization": {"held"}}
	wantContains(t, render(load(t, docsURL, opts)), "x.mended")
}

func TestAnOverlayThatCannotBeReadFailsTheLoad(t *testing.T) {
	for path, want := range map[string]string{
		"":                                       "a path is empty",
		"gone.yaml":                              "gone.yaml: no such file",
		"http://kim:hunter2@docs.test/mend.yaml": "save it, and give the file",
	} {
		_, err := openapi.New("api.yaml", &openapi.Options{Document: []byte(minimal), BaseURL: nowhere, Overlays: []string{path}}).Load(t.Context(), quiet)
		if wantError(t, err, want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error holds a secret: %v", err)
		}
	}
}

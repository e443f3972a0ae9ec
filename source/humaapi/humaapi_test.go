package humaapi_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/humaapi"
	"github.com/skein-mcp/skein/source/openapi"
)

func config(servers ...*huma.Server) huma.Config {
	c := huma.DefaultConfig("Greeter", "1.0.0")
	c.Servers = servers
	return c
}

func wantAnswer(t *testing.T, source graph.Source, query, want string) {
	t.Helper()
	server, err := skein.New(t.Context(), []graph.Source{source}, &skein.Options{OutputDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if report := server.Report(); len(report.Skips)+len(report.Warnings) > 0 {
		t.Errorf("loading reported %+v", report)
	}
	if got := string(server.Execute(t.Context(), skein.Request{Query: query}).JSON); !strings.Contains(got, want) {
		t.Errorf("%s\ngave  %s\nlacks %s", query, got, want)
	}
}

const greetAda = `{ greetings { get_greetings_by_name(name: "Ada") { message } } }`

func TestTheServersPathApplies(t *testing.T) {
	for _, api := range []huma.API{
		humago.New(http.NewServeMux(), config(&huma.Server{URL: "https://greeter.invalid"})),
		humago.NewWithPrefix(http.NewServeMux(), "/api", config()),
		humago.NewWithPrefix(http.NewServeMux(), "/api", config(&huma.Server{URL: "https://greeter.invalid/api"})),
	} {
		huma.Get(api, "/greetings/{name}", greet)
		wantAnswer(t, humaapi.New(api, &openapi.Options{Handler: api.Adapter()}), greetAda, "Hello, Ada")
	}
}

func TestValidationAndOuterMiddlewareApply(t *testing.T) {
	mux := http.NewServeMux()
	api := humago.New(mux, config())
	source := humaapi.New(api, &openapi.Options{Handler: mux}) // Operations count from when it is loaded.
	huma.Get(api, "/greetings/{name}", greet)
	wantAnswer(t, source, strings.Replace(greetAda, "Ada", "Bartholomew", 1), "HTTP_422")

	closed := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	wantAnswer(t, humaapi.New(api, &openapi.Options{Handler: closed}), greetAda, "HTTP_403")
}

func TestTheSchemaLinkIsLeftOutOfTheGraphOnly(t *testing.T) {
	api := humago.New(http.NewServeMux(), config())
	huma.Get(api, "/greetings/{name}", greet)
	wantAnswer(t, humaapi.New(api, nil), `{ __type(name: "Greeting") { fields { name } } }`, `{"fields":[{"name":"message"}]}`)
	if api.OpenAPI().Components.Schemas.Map()["Greeting"].Properties["$schema"] == nil {
		t.Error("the service's own description was changed")
	}
}

func TestFaultsStopTheStart(t *testing.T) {
	clashing := humago.New(http.NewServeMux(), config())
	huma.Register(clashing, huma.Operation{Method: http.MethodGet, Path: "/greetings/a/{name}", OperationID: "say-hello"}, greet)
	huma.Register(clashing, huma.Operation{Method: http.MethodGet, Path: "/greetings/b/{name}", OperationID: "say_hello"}, greet)
	for want, api := range map[string]huma.API{"the API is nil": nil, "GET /greetings/b/{name}": clashing} {
		if _, err := skein.New(t.Context(), []graph.Source{humaapi.New(api, nil)}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

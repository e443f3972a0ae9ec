package skein_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
	"github.com/skein-mcp/skein/source/resolvers"
)

// saying returns a source whose read and write answer with what say returns.
func saying(say func() string) []graph.Source {
	answer := func(context.Context, struct{}) (string, error) { return say(), nil }
	return []graph.Source{resolvers.New("type Query { word: String } type Mutation { shout: String }",
		resolvers.Root("Query.word", answer), resolvers.Root("Mutation.shout", answer))}
}

func reloadable(t *testing.T, sources []graph.Source) *skein.Server {
	t.Helper()
	server, err := skein.New(t.Context(), sources, &skein.Options{OutputDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func TestARequestFinishesOnItsOwnGraph(t *testing.T) {
	started, release, early := make(chan bool), make(chan bool), make(chan string)
	server := reloadable(t, saying(func() string { started <- true; <-release; return "old" }))
	handler, err := server.Handler(nil)
	if err != nil {
		t.Fatal(err)
	}
	ask := func() string {
		w := httptest.NewRecorder()
		r := httptest.NewRequest(http.MethodPost, "http://localhost/graphql", strings.NewReader(`{"query": "{ word }"}`))
		r.Header.Set("Content-Type", "application/json")
		handler.ServeHTTP(w, r)
		return w.Body.String()
	}
	go func() { early <- ask() }()
	<-started
	if err := server.Reload(t.Context(), saying(func() string { return "new" }), nil); err != nil {
		t.Error(err)
	}
	wantContains(t, ask(), `"new"`)
	close(release)
	wantContains(t, <-early, `"old"`)

	holding := openapi.New("shop", &openapi.Options{Document: []byte(shopDocument), BaseURL: "http://127.0.0.1", Header: http.Header{"X-Key": {"k"}}})
	if err := server.Reload(t.Context(), []graph.Source{holding}, nil); err == nil || !strings.Contains(err.Error(), "HTTPOptions.BearerToken") {
		t.Errorf("credentials behind no guard gave %v", err)
	}
	if err := server.Reload(t.Context(), saying(nil), &skein.Options{Exclude: []string{"typo"}}); err == nil {
		t.Error("a glob that matches nothing was taken")
	}
	wantContains(t, ask(), `"new"`)
}

func TestClientsSeeTheToolsOfTheNewGraph(t *testing.T) {
	sources := saying(func() string { return "hello" })
	server := reloadable(t, sources)
	handler, err := server.Handler(nil)
	if err != nil {
		t.Fatal(err)
	}
	site := httptest.NewServer(handler)
	defer site.Close()
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	served, told := make(chan error), make(chan bool, 8)
	go func() { served <- server.ServeStdio(t.Context(), fromClient, toClient) }()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { told <- true },
	})
	var sessions []*mcp.ClientSession
	for _, transport := range []mcp.Transport{&mcp.IOTransport{Reader: fromServer, Writer: toServer}, &mcp.StreamableClientTransport{Endpoint: site.URL + "/mcp"}} {
		session, err := client.Connect(t.Context(), transport, nil)
		if err != nil {
			t.Fatal(err)
		}
		sessions = append(sessions, session)
	}
	for _, step := range []struct {
		opts      skein.Options
		has, gone string
		arguments object
	}{
		{skein.Options{AllowWrite: true}, "graphql_mutate", "graphql_search", object{"query": "mutation { shout }"}},
		{skein.Options{Mode: skein.ModeOperations}, "word", "graphql_query", nil},
		{skein.Options{Mode: skein.ModeProgressive}, "graphql_search", "word", object{"query": "word"}},
	} {
		if err := server.Reload(t.Context(), sources, &step.opts); err != nil {
			t.Fatal(err)
		}
		<-told
		for _, session := range sessions {
			list, err := session.ListTools(t.Context(), nil)
			if err != nil {
				t.Fatal(err)
			}
			listed := func(name string) bool {
				return slices.ContainsFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == name })
			}
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: step.has, Arguments: step.arguments})
			if !listed(step.has) || listed(step.gone) || err != nil || result.IsError {
				t.Errorf("%s is listed: %t, and %s: %t; a call gave %+v and %v", step.has, listed(step.has), step.gone, listed(step.gone), result, err)
			}
		}
	}
	// The client's subscription must not hold the server once its input has ended.
	if err := toServer.Close(); err != nil {
		t.Error(err)
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
	for _, session := range sessions {
		_ = session.Close()
	}
}

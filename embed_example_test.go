package skein_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

func listNotes(w http.ResponseWriter, _ *http.Request) {
	_, _ = fmt.Fprint(w, `[{"title": "Sow", "done": true}]`)
}

// notesInProcess is a source whose calls need no socket.
func notesInProcess() graph.Source {
	return openapi.New("notes", &openapi.Options{Document: []byte(notesDescription), Handler: http.HandlerFunc(listNotes)})
}

// A service serves its own routes to agents, at a path of its own mux.
func ExampleServer_MCPHandler() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /notes", listNotes)

	source := openapi.New("notes", &openapi.Options{Document: []byte(notesDescription), Handler: mux})
	server, err := skein.New(context.Background(), []graph.Source{source}, nil)
	if err != nil {
		log.Print(err)
		return
	}
	mcp, err := server.MCPHandler(nil)
	if err != nil {
		log.Print(err)
		return
	}
	mux.Handle("/agents/mcp", mcp)

	r := httptest.NewRequest(http.MethodPost, "https://notes.example/agents/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 1,
		"method": "tools/call", "params": {"name": "graphql_query", "arguments": {"query": "{ notes { list { title } } }"}}}`))
	r.Header.Set("Content-Type", "application/json")
	w := httptest.NewRecorder()
	mux.ServeHTTP(w, r)
	fmt.Println(w.Body)
	// Output: {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"{\"data\":{\"notes\":{\"list\":[{\"title\":\"Sow\"}]}}}"}]}}
}

// A test can assert that no route fell out of the graph.
func ExampleServer_Report() {
	server, err := skein.New(context.Background(), []graph.Source{notesInProcess()}, nil)
	if err != nil {
		log.Print(err)
		return
	}
	for _, skip := range server.Report().Skips {
		fmt.Printf("%s: %s\n", skip.Operation, skip.Reason)
	}
	// Output: DELETE /notes: writes are off
}

// A rule judges a whole request, and middleware goes around each of its calls.
func ExampleOptions_hooks() {
	needsTenant := func(plan skein.Plan) error {
		if plan.Header.Get("X-Tenant") == "" {
			return errors.New("send the header X-Tenant")
		}
		return nil
	}
	announce := func(next skein.CallFunc) skein.CallFunc {
		return func(ctx context.Context, address string, call *graph.Call) graph.Result {
			fmt.Println("calling", address)
			return next(ctx, address, call)
		}
	}
	ctx := context.Background()
	server, err := skein.New(ctx, []graph.Source{notesInProcess()}, &skein.Options{
		Rules: []skein.Rule{needsTenant}, Middleware: []skein.Middleware{announce},
	})
	if err != nil {
		log.Print(err)
		return
	}
	for _, header := range []http.Header{{}, {"X-Tenant": {"north"}}} {
		fmt.Println("refused:", server.Execute(ctx, skein.Request{Query: `{ notes { list { title } } }`, Header: header}).HasErrors)
	}
	// Output:
	// refused: true
	// calling notes.list
	// refused: false
}

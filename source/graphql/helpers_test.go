package graphql_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/graphql"
)

const sdl = `
schema { query: Root  mutation: Writes  subscription: Events }
type Root { user(id: ID!, size: Int! = 5): User  count: Int  owners: [Owner]  node: Node  relay: Root  secret: String  admin: Writes }
type Writes { add(input: Change!): Added  wipe: Boolean }
type Events { added: User }
input Change { name: String  kind: Kind = A }
enum Kind { A B }
type Added { user: User  query: Root }
interface Node { id: ID! }
interface Owner { email: String }
type User implements Node & Owner { id: ID!  email: String!  name(upper: Boolean): String  age: Int  friends: [User] }
type Org implements Node & Owner { id: ID!  email: String }
type Repo implements Node { id: ID! }`

type request struct {
	Query     string
	Variables json.RawMessage
	header    http.Header
	rawQuery  string
}

// A standIn is an endpoint that keeps its requests, and answers as it is told.
type standIn struct {
	*httptest.Server
	mu       sync.Mutex
	requests []request
}

func newStandIn(t *testing.T, answer func(request) (status int, body string)) *standIn {
	t.Helper()
	s := &standIn{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		req := request{header: r.Header, rawQuery: r.URL.RawQuery}
		if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
			t.Errorf("the request is not JSON: %v", err)
		}
		s.mu.Lock()
		s.requests = append(s.requests, req)
		s.mu.Unlock()
		status, body := answer(req)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(s.Close)
	return s
}

// sent returns each document with its variables.
func (s *standIn) sent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var docs []string
	for _, r := range s.requests {
		docs = append(docs, strings.TrimSpace(r.Query+" "+string(r.Variables)))
	}
	return docs
}

// validating returns an endpoint that fails the test on an invalid document.
func validating(t *testing.T, sdl string, status int, body string) *standIn {
	t.Helper()
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: sdl})
	return newStandIn(t, func(r request) (int, string) {
		if _, errs := gqlparser.LoadQueryWithRules(schema, r.Query, nil); errs != nil {
			t.Errorf("%s\nis invalid: %v", r.Query, errs)
		}
		return status, body
	})
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "schema.graphql")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func serve(t *testing.T, url, sdl string, opts skein.Options) *skein.Server {
	t.Helper()
	opts.AllowWrite, opts.OutputDir = true, t.TempDir()
	server, err := skein.New(t.Context(), []graph.Source{graphql.New(url, &graphql.Options{Schema: file(t, sdl)})}, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

// expect checks a query's data, and the start of each error as "[path] CODE message".
func expect(t *testing.T, server *skein.Server, query, data string, errors ...string) {
	t.Helper()
	var resp struct {
		Data   json.RawMessage
		Errors []struct {
			Message    string
			Path       []any
			Extensions struct{ Code string }
		}
	}
	if err := json.Unmarshal(server.Execute(t.Context(), skein.Request{Query: query}).JSON, &resp); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range resp.Errors {
		got = append(got, fmt.Sprint(e.Path, " ", e.Extensions.Code, " ", e.Message))
	}
	if string(resp.Data) != data || !slices.EqualFunc(got, errors, strings.HasPrefix) {
		t.Errorf("%s\ngot  %s %q\nwant %s %q", query, resp.Data, got, data, errors)
	}
}

package paging_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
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

type (
	object = map[string]any

	// A resolver is the value of a field that takes arguments. It may return an error.
	resolver = func(args object) any
)

// An endpoint runs GraphQL over objects, and fails the test on an invalid document.
type endpoint struct {
	t      *testing.T
	schema *ast.Schema
	root   object

	mu     sync.Mutex
	sent   []string
	vars   object
	errors []object
}

func (e *endpoint) RoundTrip(r *http.Request) (*http.Response, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var request struct {
		Query     string
		Variables object
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return nil, err
	}
	doc, errs := gqlparser.LoadQueryWithRules(e.schema, request.Query, nil)
	if errs != nil {
		e.t.Errorf("%s\nis invalid: %v", request.Query, errs)
		return nil, errs
	}
	e.sent, e.vars, e.errors = append(e.sent, request.Query+" "+encode(request.Variables)), request.Variables, nil
	root := e.schema.Query
	if doc.Operations[0].Operation == ast.Mutation {
		root = e.schema.Mutation
	}
	data := e.complete(e.root, ast.NamedType(root.Name, nil), doc.Operations[0].SelectionSet, nil)
	body := encode(object{"data": data, "errors": e.errors})
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
}

func (e *endpoint) complete(value any, t *ast.Type, set ast.SelectionSet, path []any) any {
	switch value := value.(type) {
	case error:
		e.errors = append(e.errors, object{"message": value.Error(), "path": slices.Clone(path)})
		return nil
	case []object:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = e.complete(item, t.Elem, set, append(path, i))
		}
		return list
	case object:
		return e.object(value, t, set, path)
	}
	return value
}

func (e *endpoint) object(value object, t *ast.Type, set ast.SelectionSet, path []any) any {
	name, isNamed := value["__typename"].(string)
	if !isNamed {
		name = t.Name()
	}
	out, fields := object{}, e.collect(name, set)
	for _, f := range fields {
		if _, isDone := out[f.Alias]; isDone {
			continue
		}
		member := value[f.Name]
		if resolve, ok := member.(resolver); ok {
			member = resolve(f.ArgumentMap(e.vars))
		} else if f.Name == "__typename" {
			member = name
		}
		var merged ast.SelectionSet
		for _, same := range fields {
			if same.Alias == f.Alias {
				merged = append(merged, same.SelectionSet...)
			}
		}
		out[f.Alias] = e.complete(member, f.Definition.Type, merged, append(path, f.Alias))
		if out[f.Alias] == nil && f.Definition.Type.NonNull {
			return nil
		}
	}
	return out
}

func (e *endpoint) collect(typeName string, set ast.SelectionSet) []*ast.Field {
	var fields []*ast.Field
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			fields = append(fields, s)
		case *ast.FragmentSpread:
			fields = append(fields, e.collect(typeName, s.Definition.SelectionSet)...)
		case *ast.InlineFragment:
			if slices.Contains(e.schema.PossibleTypes[s.TypeCondition], e.schema.Types[typeName]) {
				fields = append(fields, e.collect(typeName, s.SelectionSet)...)
			}
		}
	}
	return fields
}

func serve(t *testing.T, sdl string, root object, opts skein.Options) (*skein.Server, *endpoint) {
	t.Helper()
	remote := &endpoint{t: t, schema: gqlparser.MustLoadSchema(&ast.Source{Input: sdl}), root: root}
	opts.AllowWrite, opts.OutputDir = true, t.TempDir()
	path := filepath.Join(opts.OutputDir, "schema.graphql")
	if err := os.WriteFile(path, []byte(sdl), 0o600); err != nil {
		t.Fatal(err)
	}
	source := graphql.New("http://127.0.0.1:1", &graphql.Options{Schema: path, Transport: remote})
	server, err := skein.New(t.Context(), []graph.Source{source}, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return server, remote
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func ask(t *testing.T, server *skein.Server, query string) (data, whole string, hasErrors bool) {
	t.Helper()
	response := server.Execute(t.Context(), skein.Request{Query: query})
	var parts struct{ Data json.RawMessage }
	if err := json.NewDecoder(bytes.NewReader(response.JSON)).Decode(&parts); err != nil {
		t.Fatal(err)
	}
	return string(parts.Data), string(response.JSON), response.HasErrors
}

// expect checks that a response has each part, and errors only if a part names a code.
func expect(t *testing.T, server *skein.Server, query string, parts ...string) {
	t.Helper()
	_, whole, hasErrors := ask(t, server, query)
	lacks := func(part string) bool { return !strings.Contains(whole, part) }
	isCode := func(part string) bool { return part == "INCOMPLETE" || strings.HasPrefix(part, `"code"`) }
	if slices.ContainsFunc(parts, lacks) || hasErrors != slices.ContainsFunc(parts, isCode) {
		t.Errorf("%s\ngot  %.1500s\nwant %q", query, whole, parts)
	}
}

var errBroken = errors.New("out of order")

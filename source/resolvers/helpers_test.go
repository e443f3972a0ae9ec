package resolvers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/resolvers"
)

type none = struct{}

// constant resolves a root field that has no arguments.
func constant[T any](field string, value T) resolvers.Resolver {
	return resolvers.Root(field, func(context.Context, none) (T, error) { return value, nil })
}

func serve(t *testing.T, sdl string, list ...resolvers.Resolver) *skein.Server {
	t.Helper()
	server, err := skein.New(t.Context(), []graph.Source{resolvers.New(sdl, list...)}, &skein.Options{AllowWrite: true, OutputDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func load(t *testing.T, inFlight int, sdl string, list ...resolvers.Resolver) (*graph.Graph, error) {
	t.Helper()
	return resolvers.New(sdl, list...).Load(t.Context(), graph.Env{MaxInFlight: inFlight, Logger: slog.New(slog.DiscardHandler)})
}

// expect checks a query's data, and the start of each error as "[path] CODE message".
func expect(t *testing.T, server *skein.Server, query, data string, errors ...string) {
	t.Helper()
	raw := server.Execute(t.Context(), skein.Request{Query: query}).JSON
	var resp struct {
		Data   json.RawMessage
		Errors []struct {
			Message    string
			Path       []any
			Extensions struct{ Code string }
		}
	}
	if err := json.Unmarshal(raw, &resp); err != nil {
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

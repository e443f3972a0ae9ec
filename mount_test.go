package skein_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

// loaded is a source that has its graph already.
type loaded struct{ *graph.Graph }

func (l loaded) Load(context.Context, graph.Env) (*graph.Graph, error) { return l.Graph, nil }

// echoing answers with an item that holds the headers that it was sent.
func echoing(t *testing.T) loaded {
	t.Helper()
	return loaded{graphtest.Graph(t, `
		type Query { items__get(id: Int): Item admin__keys: String }
		type Mutation { items__add: Item items__drop: Item }
		type Item { id: Int seen: String }`,
		&graphtest.Source{Answer: func(_ context.Context, call *graph.Call) graph.Result {
			return graph.Result{Data: fmt.Appendf(nil, `{"id":1,"seen":"%s%s"}`, call.Header.Get("Authorization"), call.Header.Get("X-Team"))}
		}})}
}

func TestMountedSourcesKeepTheirOwnNamesPoliciesAndHeaders(t *testing.T) {
	server, err := skein.New(t.Context(), []graph.Source{
		skein.Mount("shop", echoing(t), &skein.MountOptions{Exclude: []string{"admin.*"}, AllowWrite: new(true), WriteInclude: []string{"items.add"}, ForwardHeaders: []string{"X-Team"}}),
		skein.Mount("crm", echoing(t), &skein.MountOptions{ForwardHeaders: []string{"Authorization", "X-Team"}, MarkWrite: []string{"/admin/*"}}),
		skein.Mount("main", echoing(t), &skein.MountOptions{Root: true}),
	}, &skein.Options{
		Relations: []skein.RelationRule{{Type: "shop_Item", Field: "contact", Operation: "crm.items.get", Args: map[string]string{"id": "id"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	var addresses []string
	for _, f := range server.Report().Fields {
		addresses = append(addresses, f.Address)
	}
	if want := []string{"shop.items.get", "shop.items.add", "crm.items.get", "items.get", "admin.keys"}; !slices.Equal(addresses, want) {
		t.Errorf("got %q, want %q", addresses, want)
	}
	resp := server.Execute(t.Context(), skein.Request{
		Query:  `{ shop { items { get { __typename seen contact { __typename seen } } } } items { get { __typename } } }`,
		Header: http.Header{"Authorization": {"key+"}, "X-Team": {"blue"}},
	})
	want := `{"data":{"shop":{"items":{"get":{"__typename":"shop_Item","seen":"blue","contact":{"__typename":"crm_Item","seen":"key+blue"}}}},` +
		`"items":{"get":{"__typename":"Item"}}}}`
	if string(resp.JSON) != want {
		t.Errorf("got  %s\nwant %s", resp.JSON, want)
	}
}

func TestMistakesInJoiningSources(t *testing.T) {
	owned := echoing(t)
	owned.Owned = true
	for want, sources := range map[string][]graph.Source{
		"mounted again":                         {skein.Mount("a", skein.Mount("b", echoing(t), nil), nil)},
		"used twice":                            {skein.Mount("a", echoing(t), nil), skein.Mount("a", echoing(t), nil)},
		`source a: Options.Exclude "a.admin.*"`: {skein.Mount("a", echoing(t), &skein.MountOptions{Exclude: []string{"a.admin.*"}})},
		"both become items.get; give one a":     {owned, owned},
	} {
		if _, err := skein.New(t.Context(), sources, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCallersAreToldThatASourceIsDown(t *testing.T) {
	server, err := skein.New(t.Context(), []graph.Source{echoing(t), skein.Mount("crm", loaded{&graph.Graph{Absent: true}}, nil)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	_, err = server.Describe("crm.items")
	if resp := server.Execute(t.Context(), skein.Request{Query: `{ crm { items } }`}); !strings.Contains(string(resp.JSON), "crm is down") || !strings.Contains(fmt.Sprint(err), "is down") {
		t.Errorf("got %s and %v", resp.JSON, err)
	}
}

func TestRulesAndMiddleware(t *testing.T) {
	var log []string
	logging := func(name string) skein.Middleware {
		return func(next skein.CallFunc) skein.CallFunc {
			return func(ctx context.Context, address string, call *graph.Call) graph.Result {
				log = append(log, name+" "+address)
				return next(ctx, address, call)
			}
		}
	}
	server, err := skein.New(t.Context(), []graph.Source{echoing(t)}, &skein.Options{
		Middleware: []skein.Middleware{logging("outer"), logging("inner")},
		Rules: []skein.Rule{func(p skein.Plan) error {
			if slices.Contains(p.Addresses, "items.get") && p.Header.Get("X-Role") != "staff" {
				return errors.New("items are for staff")
			}
			return nil
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	req := skein.Request{Query: `{ items { get { id } } }`, Header: http.Header{"X-Role": {"staff"}}}
	if resp := server.Execute(t.Context(), req); resp.HasErrors {
		t.Errorf("got %s", resp.JSON)
	}
	// The document is cached by now, and the rule must still hold.
	req.Header = nil
	for _, resp := range []skein.Response{server.Execute(t.Context(), req), server.Validate(t.Context(), req)} {
		if !strings.Contains(string(resp.JSON), "items are for staff") {
			t.Errorf("got %s", resp.JSON)
		}
	}
	if want := []string{"outer items.get", "inner items.get"}; !slices.Equal(log, want) {
		t.Errorf("got %q, want %q", log, want)
	}
}

package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

func TestAValueThatNothingDeclaresIsNotDropped(t *testing.T) {
	const (
		byState   = `query ($state: State) { shop { items(state: $state) { id } } }`
		byDefault = `query ($state: State = open) { shop { items(state: $state) { id } } }`
		bare      = `{ shop { ...F } } fragment F on ShopQuery { items { id } }`
		drop      = `mutation ($id: Int!) { shop { drop(id: $id) } }`
		addParts  = `mutation ($parts: [ItemInput!]) { shop { add(input: {name: "a", parts: $parts}) { id } } }`
	)
	var many strings.Builder
	for i := range 100 {
		fmt.Fprintf(&many, `,"k%d":1`, i)
	}
	for _, c := range []struct{ query, variables, stray, call, says string }{
		{query: byState, variables: `{"stat": "open"}`, says: "Did you mean state?"},
		{query: byState, variables: `{"filter": "open"}`, says: "no value: state."},
		{query: byState, variables: `{"state": null, "State": "open"}`, says: "Did you mean state?"},
		{query: byState, variables: `{"state": null` + many.String() + `}`, says: "no value: state."},
		{query: byState, variables: `{"state": "open", "state": null}`, says: "duplicate"},
		{query: byState, stray: "vars", says: "inside variables. These have none: state."},
		{query: byDefault, variables: `{"stat": "closed"}`, says: "Did you mean state?"},
		{query: bare, variables: `{"pageSize": 1}`, says: "Write the argument page_size"},
		{query: bare, stray: "state", says: "does not pass it to items"},
		{query: drop, variables: `{"id": 1, "dry_run": true}`, says: "would not hold the write back"},
		{query: addParts, variables: `{"parts": ""}`, says: "$parts is a list"},
		{query: addParts, variables: `{"parts": [], "state": "open"}`, says: "does not pass it to add"},

		{query: byState, call: `items()`},
		{query: byState, variables: `{"state": "open", "why": 1}`, stray: "reason", call: `items(state="open")`},
		{query: byState, variables: `{"state": null, "why": 1}`, call: `items(state=null)`},
		{query: bare, variables: `{"why": 1, "state": null}`, stray: "reason", call: `items()`},
		{query: drop, variables: `{"id": 1, "dry_run": false}`, call: `drop(id=1)`},
	} {
		source := &graphtest.Source{}
		req := engine.Request{Query: c.query, Variables: []byte(c.variables), Strays: strings.Fields(c.stray), Lenient: true}
		got := newEngine(t, source, usual).Execute(t.Context(), req).JSON
		if strings.Join(source.Calls(), " ") != c.call || !strings.Contains(string(got), c.says) {
			t.Errorf("%s with %s %s\ncalled %q and gave %s\nwant %q and %q", c.query, c.variables, c.stray, source.Calls(), got, c.call, c.says)
		}
	}
}

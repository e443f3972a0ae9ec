package engine_test

import (
	"testing"

	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

func TestArgumentsReachTheSourceInItsOwnNames(t *testing.T) {
	for _, c := range []struct{ query, variables, call string }{
		{`{ shop { items { id } } }`, ``, `items()`},
		{`{ shop { items(page_size: 2, state: on_hold, tags: "a") { id } } }`, ``, `items(state="on hold" tags=["a"] page[size]=2)`},
		{`{ shop { items(state: null, tags: []) { id } } }`, ``, `items(state=null tags=[])`},
		{`{ shop { item(id: 18446744073709551615) { id } } }`, ``, `item(id=18446744073709551615)`},
		{`{ shop { stock { count(price: 1.10, ratio: 1e400, key: 7, on: false) } } }`, ``, `count(price=1.10 ratio=1e400 key="7" on=false)`},
		{`query ($n: Int!) { shop { item(id: $n) { id } } }`, `{"n": -9007199254740993, "extra": 1}`, `item(id=-9007199254740993)`},
		{`query ($n: Int!) { shop { item(id: $n) { id } } }`, `{"n": 3.0e1}`, `item(id=30)`},
		{`query ($n: Int = 4) { shop { item(id: $n) { id } } }`, `null`, `item(id=4)`},
		{`query ($s: State, $t: String) { shop { items(state: $s, tags: [$t]) { id } } }`, ``, `items(tags=[null])`},
		{`query ($s: State) { shop { items(state: $s) { id } } }`, `{"s": "on_hold"}`, `items(state="on hold")`},
		{`query ($d: String) { shop { stock { count(day: $d) } } }`, `{"d": "2031-03-09"}`, `count(day="2031-03-09")`},
		{`query ($a: Float, $b: Int) { shop { stock { count(filter: {a: $a, b: $b, c: [x, """y"""]}) } } }`, `{"a": 0.10}`, `count(filter={"a":0.10,"c":["x","y"]})`},
		{`query ($j: JSON) { shop { stock { count(filter: $j) } } }`, `{"j": {"a-b": [1, {}]}}`, `count(filter={"a-b":[1,{}]})`},
		{
			`mutation ($i: ItemInput!) { shop { add(input: $i) { id } } }`, `{"i": {"name": "a\"", "parts": {"name": "b", "unit_price": "1.50"}, "state": null}}`,
			`add(input={"name":"a\"","parts":[{"name":"b","unit-price":"1.50"}],"state":null})`,
		},
		{`mutation ($s: State) { shop { add(input: {state: $s, name: "", file: "x"}) { id } } }`, ``, `add(input={"name":"","file":{"text":"x"}})`},
		{`mutation ($t: String) { files { upload(input: $t) } }`, `{"t": "{x}"}`, `upload(input={"text":"{x}"})`},
	} {
		source := &graphtest.Source{}
		if r := execute(t, newEngine(t, source, usual), c.query, c.variables); r.Errors != nil {
			t.Errorf("%s: %+v", c.query, r.Errors)
		}
		wantCalls(t, source, c.call)
	}
}

func TestBadInputsAreRefusedBeforeAnyCall(t *testing.T) {
	const byID = `query ($n: Int!) { shop { text item(id: $n) { id } } }`
	const add = `mutation ($i: ItemInput!) { shop { drop(id: 1) add(input: $i) { id } } }`
	for _, c := range []struct{ query, variables, code, says string }{
		{`{ shop { item(id: 18446744073709551616) { id } } }`, ``, "BAD_ARGUMENT", "64 bits"},
		{`{ shop { item(id: 1.0) { id } } }`, ``, "BAD_ARGUMENT", "whole number"},
		{`{ shop { item(id: null) { id } } }`, ``, "BAD_ARGUMENT", "id cannot be null"},
		{`{ shop { items(state: shut) { id } } }`, ``, "BAD_ARGUMENT", "open, closed, on_hold"},
		{`{ shop { items(state: "open") { id } } }`, ``, "BAD_ARGUMENT", "no quotes"},
		{byID, ``, "BAD_ARGUMENT", "$n of type Int! has no value"},
		{byID, `{"n": "5"}`, "BAD_ARGUMENT", "$n is of type Int"},
		{byID, `{"n": 1.5}`, "BAD_ARGUMENT", "whole number"},
		{byID, `{"n": 1e999999999}`, "BAD_ARGUMENT", "whole number"},
		{byID, `{"n": 1e-999999999}`, "BAD_ARGUMENT", "whole number"},
		{byID, `[1]`, "BAD_REQUEST", "not a JSON object"},
		{byID, `{"n": 1`, "BAD_REQUEST", "not valid JSON"},
		{`query ($n: Int = 1) { shop { item(id: $n) { id } } }`, `{"n": null}`, "BAD_ARGUMENT", "cannot be null"},
		{add, `{"i": {"name": "a", "parts": [{"naem": "b"}]}}`, "BAD_ARGUMENT", "$i.parts[0] has no field naem. Did you mean name?"},
		{add, `{"i": {}}`, "BAD_ARGUMENT", "missing its required field name"},
		{add, `{"i": {"name": 5}}`, "BAD_ARGUMENT", "$i.name is of type String"},
	} {
		source := &graphtest.Source{}
		execute(t, newEngine(t, source, usual), c.query, c.variables).wantRefusal(t, c.code, c.says)
		wantCalls(t, source)
	}
}

func TestLenientRequestsUnwrapStrings(t *testing.T) {
	source := &graphtest.Source{}
	e := newEngine(t, source, usual)
	e.Execute(t.Context(), engine.Request{
		Query:     `query ($n: Int, $t: [String]) { shop { items(page_size: $n, tags: $t) { id } } }`,
		Variables: []byte(`{"n": "9007199254740993", "t": "[\"7\"]"}`), Lenient: true,
	})
	e.Execute(t.Context(), engine.Request{
		Query: `mutation ($i: ItemInput!) { shop { add(input: $i) { id } } }`, Variables: []byte(`{"i": "{\"name\": \"7\"}"}`), Lenient: true,
	})
	wantCalls(t, source, `items(tags=["7"] page[size]=9007199254740993)`, `add(input={"name":"7"})`)
}

func TestSkipAndIncludeFollowEachRequestsVariables(t *testing.T) {
	source := &graphtest.Source{Replies: map[string]string{"item": `{"id":1,"name":"a"}`, "text": `"t"`}}
	e := newEngine(t, source, usual)
	const query = `query ($on: Boolean!) { shop { item(id: 1) { id @skip(if: true) ...F } } } fragment F on Item { ... @include(if: $on) { name } id @skip(if: $on) }`
	execute(t, e, query, `{"on": true}`).want(t, `{"shop":{"item":{"name":"a"}}}`)
	execute(t, e, query, `{"on": false}`).want(t, `{"shop":{"item":{"id":1}}}`)
	execute(t, e, `{ shop { text @include(if: false) } }`, ``).want(t, `{"shop":{}}`)
	wantCalls(t, source, "item(id=1)", "item(id=1)")
}

package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

// A world answers for staffSDL, often in the wrong shape. Two with one seed differ
// only in the values of the denied fields.
type world struct {
	*rand.Rand
	denied []string
	secret int
}

var staffFields = map[string][]string{
	"Person": {"id", "name", "email", "pay", "team_id", "meta", "tags", "boss"},
	"Team":   {"id", "email", "lead"},
	"Vault":  {"id", "email", "code"},
}

func (w *world) number(typ, field string) int {
	n := w.IntN(4)
	if slices.Contains(w.denied, typ+"."+field) || slices.Contains(w.denied, typ+".*") {
		return (n*w.secret + w.secret) % 7
	}
	return n
}

func (w *world) record(typ string, depth int) string {
	members := []string{`"__typename":"` + typ + `"`}
	for _, field := range staffFields[typ] {
		value := fmt.Sprint(w.number(typ, field))
		switch isPerson := field == "boss" || field == "lead"; {
		case isPerson && depth > 0 && w.IntN(3) > 0:
			value = w.misshapen(w.record("Person", depth-1))
		case isPerson:
			value = fmt.Sprint(w.number("Person", "id"))
		case (field == "name" || field == "tags") && depth > 0 && w.IntN(4) == 0:
			value = w.misshapen(w.record("Person", 0))
		case field == "meta":
			value = `{"a":` + value + `}`
		case field == "tags":
			value = `["` + value + `"]`
		case field == "name" || field == "email" || field == "code":
			value = `"` + value + `"`
		}
		members = append(members, `"`+field+`":`+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (w *world) misshapen(value string) string {
	if w.IntN(4) == 0 {
		return "[" + value + "]"
	}
	return value
}

func (w *world) answer(call *graph.Call) graph.Result {
	var text string
	switch call.Operation.Name {
	case "person":
		text = w.record("Person", 1)
	case "team":
		text = w.record("Team", 1)
	case "nodes", "found":
		text = "[" + w.record("Person", 1) + "," + w.record("Vault", 1) + "," + w.record("Team", 1) + "]"
	default:
		text = "[" + w.record("Person", 2) + "," + w.record("Person", 1) + "," + w.record("Person", 1) + "]"
	}
	switch w.IntN(14) {
	case 0:
		return data(text + "}")
	case 1:
		return data(`{"items":` + text + "}")
	case 2:
		return graph.Result{Err: &graph.Error{Code: "HTTP_409", Message: "the API answered 409 Conflict: " + text}}
	case 3:
		next := json.RawMessage(fmt.Sprintf(`"%d"`, w.number("Person", "email")))
		return graph.Result{Data: []byte(text), Page: &graph.Page{More: graph.SurelyMore, Cursor: "next", Next: map[string]json.RawMessage{"after": next}}}
	}
	return data(text)
}

func pickOne[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func randomSelection(rng *rand.Rand, typ string, depth int) string {
	var fields []string
	for i := range 1 + rng.IntN(3) {
		field := pickOne(rng, staffFields[typ]...)
		if typ == "Person" && rng.IntN(3) == 0 {
			field = pickOne(rng, "team", "peer", "boss")
		}
		if rng.IntN(8) == 0 {
			field = "_raw"
		}
		switch below := map[string]string{"boss": "Person", "lead": "Person", "peer": "Person", "team": "Team"}[field]; {
		case below != "" && depth == 0:
			field = "id"
		case below != "":
			field += randomSelection(rng, below, depth-1)
		case field == "meta" && rng.IntN(2) == 0:
			field += ` @pick(paths: "a")`
		case field == "email" && rng.IntN(2) == 0:
			field += " @decode"
		}
		fields = append(fields, fmt.Sprintf("%s%d: %s", typ, i, field))
	}
	return " { " + strings.Join(fields, " ") + " }"
}

func randomDirective(rng *rand.Rand, paths ...string) string {
	path := pickOne(rng, paths...)
	nested := strings.ReplaceAll(path, ".", ": {") + ": " + pickOne(rng, `{gt: 1}`, `{like: "%1%"}`, `{eq: {field: "`+pickOne(rng, paths...)+`"}}`)
	return pickOne(rng, "", " @all(max: 5)", ` @sort(by: "`+path+`")`, ` @count(by: "`+path+`")`,
		" @filter(where: {"+nested+strings.Repeat("}", strings.Count(path, "."))+"})")
}

func randomDocument(rng *rand.Rand) string {
	members := "{ ... on Person" + randomSelection(rng, "Person", 1) + " ... on Vault" + randomSelection(rng, "Vault", 0)
	return "{ " + pickOne(rng,
		"staff"+randomDirective(rng, "id", "name", "tags", "pay", "email", "meta.a", "boss.id", "boss.name", "boss.pay", "team.id", "peer.name", "_raw.pay", "_raw.boss.id")+
			randomSelection(rng, "Person", 2),
		"team(id: 1)"+randomSelection(rng, "Team", 2),
		"nodes"+randomDirective(rng, "id", "email")+members+" id email }",
		"found"+members+" }",
	) + " }"
}

func TestNothingThatADeniedCallerGetsOrCausesDependsOnADeniedValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 9))
	ran, differed := 0, 0
	for range 40 {
		var denied []string
		for range 1 + rng.IntN(3) {
			denied = append(denied, pickOne(rng, "Person.id", "Person.email", "Person.pay", "Person.team_id", "Person.meta", "Team.id", "Vault.code", "Vault.*"))
		}
		var seed uint64
		ask := func(secret int, lacks ...string) func(string) string {
			source := &graphtest.Source{}
			source.Answer = func(_ context.Context, call *graph.Call) graph.Result {
				line, _ := source.Preview(call)
				return (&world{rand.New(rand.NewPCG(seed, uint64(len(line)))), denied, secret}).answer(call)
			}
			e := staff(t, source, engine.Config{}, lacks...)
			return func(query string) string {
				before := len(source.Calls())
				resp := e.Execute(t.Context(), engine.Request{Query: query})
				return fmt.Sprintf("%s after %q", resp.JSON, slices.Sorted(slices.Values(source.Calls()[before:])))
			}
		}
		a, b, openA, openB := ask(2, denied...), ask(3, denied...), ask(2), ask(3)
		for range 40 {
			query := randomDocument(rng)
			seed = rng.Uint64()
			got, other := a(query), b(query)
			if got != other || strings.Contains(got, "INTERNAL") {
				t.Fatalf("with %v denied, %s gives\n%s\nor\n%s", denied, query, got, other)
			}
			if strings.HasPrefix(got, `{"data"`) {
				ran++
			}
			if openA(query) != openB(query) {
				differed++
			}
		}
	}
	if ran < 1000 || differed < 400 {
		t.Errorf("only %d documents ran, and only %d told the worlds apart for a caller with every scope", ran, differed)
	}
}

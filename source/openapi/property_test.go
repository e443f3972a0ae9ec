package openapi_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

// A generator writes random descriptions as JSON, a path or a schema at a time.
type generator struct {
	*rand.Rand

	// composed bounds the schemas that the one being written may be composed
	// of, so that no schema is among its own members.
	schemas, composed int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) schema(depth int, isMember bool) string {
	referable := g.schemas
	if isMember {
		referable = g.composed
	}
	switch choice := g.IntN(10); {
	case choice < 3 && referable > 0:
		return fmt.Sprintf(`{"$ref":"#/components/schemas/S%d"}`, g.IntN(referable))
	case choice < 5 || depth == 0:
		return g.pick(`{"type":"string"}`, `{"type":"integer","readOnly":true}`, `{"type":"null"}`, `{}`, `{"enum":["a","b"]}`, `{"const":"c"}`)
	case choice < 6:
		return `{"items":` + g.schema(depth-1, false) + `}`
	case choice < 8:
		return fmt.Sprintf(`{%q:[%s,%s]}`, g.pick("allOf", "oneOf", "anyOf"), g.schema(depth-1, isMember), g.schema(depth-1, isMember))
	default:
		return g.object(depth)
	}
}

func (g *generator) object(depth int) string {
	return fmt.Sprintf(`{"description":"An object.","required":[%q],"properties":{%q:%s,%q:%s}}`,
		g.pick("id", "name"), g.pick("id", "a-b"), g.schema(depth-1, false), g.pick("name", "owner"), g.schema(depth-1, false))
}

func (g *generator) paths(from, to int) []string {
	var members []string
	for i := from; i < to; i++ {
		content := func() string { return `{"content":{"application/json":{"schema":` + g.schema(3, false) + `}}}` }
		members = append(members, fmt.Sprintf(
			`"/things%d/{id}":{"put":{"summary":"Replace a thing","parameters":[{"name":"q","in":"query","schema":%s}],"requestBody":%s,"responses":{"200":%s}}}`,
			i, g.schema(1, false), content(), content()))
	}
	return members
}

func (g *generator) components() []string {
	var members []string
	for g.composed = 0; g.composed < g.schemas; g.composed++ {
		schema := g.object(3)
		if g.IntN(2) == 0 {
			schema = fmt.Sprintf(`{%q:[%s,%s]}`, g.pick("allOf", "oneOf"), g.schema(2, true), schema)
		}
		members = append(members, fmt.Sprintf(`"S%d":%s`, g.composed, schema))
	}
	return members
}

func assemble(paths, components []string) string {
	return `{"openapi":"3.1.0","paths":{` + strings.Join(paths, ",") + `},"components":{"schemas":{` + strings.Join(components, ",") + `}}}`
}

func typesByID(g *graph.Graph) map[string]string {
	rendered := map[string]string{}
	for _, t := range namedTypes(g) {
		var b strings.Builder
		renderType(&b, t)
		rendered[t.ID] = b.String()
	}
	return rendered
}

func TestTypesSurviveReorderingAndNewOperations(t *testing.T) {
	for seed := range uint64(300) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), schemas: 6}
		paths, components := g.paths(0, 4), g.components()
		text := assemble(paths, components)
		before := loadText(t, text)

		paths = append(paths, g.paths(4, 8)...)
		for _, members := range [][]string{paths, components} {
			g.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		}
		after := loadText(t, assemble(paths, components))
		if err := checkInvariants(after); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		now := typesByID(after)
		for id, was := range typesByID(before) {
			// A shared type learns that an id can stand for it from any one use.
			if strings.Replace(now[id], " or its id", "", 1) != strings.Replace(was, " or its id", "", 1) {
				t.Fatalf("seed %d: %s was\n%s\nand is\n%s\nin %s", seed, id, was, now[id], text)
			}
		}
	}
}

func TestEveryParameterGetsItsOwnArgument(t *testing.T) {
	for seed := range uint64(300) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
		declared := map[string]bool{}
		for range 8 {
			declared[fmt.Sprintf(`{"name":%q,"in":%q}`, g.pick("a", "a_query", "a_cookie", "input", "input_query"), g.pick("query", "header", "cookie"))] = true
		}
		loaded := loadText(t, `{"openapi":"3.1.0","paths":{"/{a}":{"post":{"requestBody":{"required":true},"parameters":[`+
			strings.Join(slices.Sorted(maps.Keys(declared)), ",")+`]}}}}`)
		args := loaded.Operations[0].Args
		if err := checkInvariants(loaded); err != nil || len(args) != len(declared)+2 || args[0].Name != "a" || args[len(args)-1].Name != "input" {
			t.Fatalf("seed %d: %v in\n%s", seed, err, render(loaded))
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	g := &generator{Rand: rand.New(rand.NewPCG(1, 3)), schemas: 1000}
	text := assemble(g.paths(0, 2000), g.components())
	if !json.Valid([]byte(text)) {
		b.Fatal("the generated description is not JSON")
	}
	for name, text := range map[string]string{"json": text, "yaml": "# JSON is YAML too.\n" + text} {
		b.Run(name, func(b *testing.B) {
			opts := &openapi.Options{Document: []byte(text), BaseURL: nowhere}
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				load(b, "api", opts)
			}
		})
	}
}

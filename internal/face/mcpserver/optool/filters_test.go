package optool_test

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/face/mcpserver/optool"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

func TestWhatAClientSendsForAnOmittedTestDoesNotBecomeOne(t *testing.T) {
	source := &graphtest.Source{Replies: map[string]string{"list": `1`}}
	g := graphtest.Graph(t, `type Query { list(where: Where): Int }  input Where { name: Test }  input Test { eq: String @id in: [String] is_null: Boolean }`, source)
	name := g.Operations[0].Args[0].Type.Fields[0]
	name.NullField, name.Type.ListField = "is_null", "in"
	s, err := schema.Compile([]*graph.Graph{g}, schema.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{optool.New(s, engine.Limits{}), engine.New(s, engine.Config{}), source}
	for given, want := range map[string]string{
		`null`: `{"is_null":null}`, `""`: `{"is_null":null}`, `"a"`: `{"eq":"a"}`, `["a"]`: `{"in":["a"]}`, `"{\"in\":[\"a\"]}"`: `{"in":["a"]}`,
	} {
		f.call(t, 0, `{"where":{"name":`+given+`}}`)
		if calls := source.Calls(); !strings.Contains(calls[len(calls)-1], `{"name":`+want+`}`) {
			t.Errorf("%s arrives as %s, want %s", given, calls[len(calls)-1], want)
		}
	}
}

package engine

import (
	"context"
	"slices"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

func TestALaterStepBindsWhenItsTurnComes(t *testing.T) {
	var r *run
	source := &graphtest.Source{Answer: func(context.Context, *graph.Call) graph.Result {
		r.values["id"] = []byte("2")
		return graph.Result{Data: []byte("true")}
	}}
	e := New(graphtest.Schema(t, `type Query { a: Int } type Mutation { drop(id: Int): Boolean }`, source), Config{})
	req := Request{Query: `mutation($id: Int) { a: drop(id: $id) b: drop(id: $id) }`, Variables: []byte(`{"id":1}`)}
	r, errs := e.start(req)
	if errs != nil {
		t.Fatal(errs[0].Message)
	}
	r.execute(t.Context(), req)
	if got, want := source.Calls(), []string{"drop(id=1)", "drop(id=2)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

package program

import (
	"testing"

	"github.com/skein-mcp/skein/graph"
)

func TestASelectionThatFragmentsMultiplyIsSearchedOnlySoFar(t *testing.T) {
	// Each level shares the one below, so that this stands for 2^60 fields.
	a, b := &graph.Field{Name: "a"}, &graph.Field{Name: "b"}
	on := &graph.Type{Fields: []*graph.Field{a, b}}
	selection := []graph.Selection{{On: on, Fields: []graph.Selected{{Key: "alias", Field: a}}}}
	for range 60 {
		selection = []graph.Selection{{On: on, Fields: []graph.Selected{{Key: "a", Field: a, Sub: selection}, {Key: "b", Field: b, Sub: selection}}}}
	}
	result := graph.Result{Data: []byte(`{"a":{"b":null},"other":1}`)}
	if err := rekey(&result, selection, 0); err != nil || string(result.Data) != `{"a":{"b":null}}` {
		t.Errorf("got %s, %v", result.Data, err)
	}
}

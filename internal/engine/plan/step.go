package plan

import (
	"slices"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
)

// A Step is a node of the tree that says when calls are made. Its calls bind their
// arguments when it runs, to the request's variables as they are then.
type Step struct {
	Kind StepKind

	// Steps belong to InOrder, and Calls to AtOnce.
	Steps []*Step
	Calls []*Call
}

// A StepKind says how a step runs.
type StepKind uint8

// The kinds of step.
const (
	// AtOnce makes its calls together.
	AtOnce StepKind = iota

	// InOrder runs each of its steps when the one before it has ended.
	InOrder
)

// A Call is a node that selects an operation.
type Call struct {
	*Node
	Path []diag.PathPart

	// ID is the call's index in [Plan.Calls], unless it is denied.
	ID int

	Schema *schema.Schema
}

// findCalls gives a call to each operation in a root or a domain.
func (b *builder) findCalls(s *Selection, path []diag.PathPart) {
	for _, n := range s.Nodes {
		path := append(slices.Clip(path), diag.PathPart{Key: n.Key})
		if n.Sub != nil && n.Sub.Type.Domain != nil {
			b.findCalls(n.Sub, path)
		}
		if n.Field.Operation == nil {
			continue
		}
		n.Call = &Call{Node: n, Path: path, ID: len(b.plan.Calls), Schema: b.schema}
		if n.Denial != nil {
			b.plan.Denied = append(b.plan.Denied, n.Call)
		} else {
			b.plan.Calls = append(b.plan.Calls, n.Call)
		}
	}
}

// schedule returns the steps of a plan: its reads at once, or its writes one by one.
func schedule(p *Plan) *Step {
	if !p.Writes {
		return &Step{Kind: AtOnce, Calls: p.Calls}
	}
	root := &Step{Kind: InOrder}
	for write := range slices.Chunk(p.Calls, 1) {
		root.Steps = append(root.Steps, &Step{Kind: AtOnce, Calls: write})
	}
	return root
}

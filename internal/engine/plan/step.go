package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/schema"
)

// A Block is the calls that are made once for a request, or once for each round of an @each.
type Block struct {
	Steps *Step

	// Calls and Loops are in the order of a depth-first walk. Loops are the nodes with @each.
	Calls []*Call
	Loops []*Each
}

// Writes returns how many of the block's own calls are writes.
func (b *Block) Writes() (n int) {
	for _, call := range b.Calls {
		if !call.Field.Operation.IsRead() {
			n++
		}
	}
	return n
}

// A Step is a node of the tree that says when calls are made. Its calls bind their
// arguments when it runs, to the request's variables as they are then.
type Step struct {
	Kind StepKind

	// Steps belong to InOrder. AtOnce has any number of Calls and Loops, and Write has one of either.
	Steps []*Step
	Calls []*Call
	Loops []*Each
}

// A StepKind says how a step runs.
type StepKind uint8

// The kinds of step.
const (
	// AtOnce makes its reads together, with every round of its loops.
	AtOnce StepKind = iota

	// InOrder runs each of its steps when the one before it has ended.
	InOrder

	// Write makes one write, or runs the rounds of a loop that has writes one at a time.
	Write
)

// A Call is a node that selects an operation.
type Call struct {
	*Node

	// Path leads to it from the start of its block.
	Path []diag.PathPart

	// ID is the call's index in [Block.Calls], unless it is denied.
	ID int

	// Collectors are the nodes at or below it that export or aggregate.
	Collectors []*Node

	// Exported are the exports that it uses, at any depth.
	Exported []Exported

	Schema *schema.Schema
}

// An Exported is a variable that another call sets. IsRead reports that that is a read.
type Exported struct {
	Name   string
	IsRead bool
}

// An Each repeats an operation or a domain.
type Each struct {
	Block

	Node *Node

	// Path and ID are as in a [Call], for [Block.Loops].
	Path []diag.PathPart
	ID   int

	// In gives the list, and Max bounds its length.
	In  *ast.Argument
	Max int

	// Uses are the late variables in In.
	Uses []document.Use

	// Names are the variables of a round, and Paths where an item has their values.
	Names []string
	Paths *shape.Paths

	// Exports are what its rounds export, which is a list of each for the steps after it.
	Exports []*Export

	// HasWrites reports that there is a write in it, at any depth.
	HasWrites bool

	dotted []string
}

// An Until repeats a read.
type Until struct {
	*shape.Match
	Within, Every time.Duration
}

// A Join is a _read of an object. Names are the variables that it sets, and Paths where the
// object has their values.
type Join struct {
	Names []string
	Paths *shape.Paths
}

// A unit is a call or a loop, as it is scheduled.
type unit struct {
	call *Call
	loop *Each

	// read is the _read of a mutation that it is in, if any.
	read *Node

	// needs are the units of its block whose exports it uses.
	needs []need
}

type need struct {
	*unit
	use document.Use
}

func (u *unit) node() *Node {
	if u.loop != nil {
		return u.loop.Node
	}
	return u.call.Node
}

func (u *unit) writes() bool {
	if u.loop != nil {
		return u.loop.HasWrites
	}
	return !u.call.Field.Operation.IsRead()
}

// A layout sorts the operations of a selection into blocks.
type layout struct {
	*builder
	units map[*Block][]*unit

	// linking is the call whose variables are being found.
	linking *Call
}

// enter adds a node in a root or a domain to a block. path leads to it from there.
func (l *layout) enter(block *Block, n *Node, path []diag.PathPart, read *Node) {
	if n.Field.Type.Domain != nil && n.Field.Name == schema.ReadName {
		read = cmp.Or(read, n)
	}
	if n.Each == nil {
		l.place(block, n, path, read)
		return
	}
	each := n.Each
	each.Node, each.Path, each.ID = n, path, len(block.Loops)
	block.Loops, l.units[block] = append(block.Loops, each), append(l.units[block], &unit{loop: each, read: read})
	l.place(&each.Block, n, nil, read)
	each.HasWrites = slices.ContainsFunc(l.units[&each.Block], (*unit).writes)
}

func (l *layout) place(block *Block, n *Node, path []diag.PathPart, read *Node) {
	if n.Sub != nil && n.Sub.Type.Domain != nil {
		for _, child := range n.Sub.Nodes {
			l.enter(block, child, append(slices.Clip(path), diag.PathPart{Key: child.Key}), read)
		}
	}
	if n.Field.Operation == nil {
		return
	}
	n.Call = &Call{Node: n, Path: path, ID: len(block.Calls), Schema: l.schema}
	if n.Denial != nil {
		l.plan.Denied = append(l.plan.Denied, n.Call)
		return
	}
	block.Calls, l.plan.AllCalls = append(block.Calls, n.Call), append(l.plan.AllCalls, n.Call)
	l.units[block] = append(l.units[block], &unit{call: n.Call, read: read})
}

// schedule gives a block its steps. Writes go one by one, and so does each _read between them.
func (l *layout) schedule(block *Block) {
	var steps []*Step
	for rest := l.units[block]; len(rest) > 0; {
		first := rest[0]
		if first.writes() {
			steps, rest = append(steps, first.addTo(&Step{Kind: Write})), rest[1:]
			continue
		}
		end := slices.IndexFunc(rest, func(u *unit) bool { return u.writes() || l.plan.Writes && u.read != first.read })
		if end < 0 {
			end = len(rest)
		}
		steps, rest = append(steps, waves(rest[:end])...), rest[end:]
	}
	block.Steps = &Step{Kind: InOrder, Steps: steps}
	for _, loop := range block.Loops {
		l.schedule(&loop.Block)
	}
}

// waves puts each read in the first step after those that it needs. They have no cycle.
func waves(reads []*unit) (steps []*Step) {
	for len(reads) > 0 {
		step := &Step{Kind: AtOnce}
		var later []*unit
		for _, u := range reads {
			if slices.ContainsFunc(u.needs, func(n need) bool { return slices.Contains(reads, n.unit) }) {
				later = append(later, u)
			} else {
				u.addTo(step)
			}
		}
		steps, reads = append(steps, step), later
	}
	return steps
}

func (u *unit) addTo(step *Step) *Step {
	if u.loop != nil {
		step.Loops = append(step.Loops, u.loop)
	} else {
		step.Calls = append(step.Calls, u.call)
	}
	return step
}

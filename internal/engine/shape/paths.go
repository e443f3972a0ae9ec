package shape

import (
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
)

// Paths take values out of an object, to set variables or to be keys of an aggregate.
type Paths struct {
	Reads
	paths []path
}

// NewPaths compiles dotted paths into a value of type t. owner is what errors say has them.
func NewPaths(owner string, t *schema.Type, site Site, dotted []string) (*Paths, diag.List) {
	c := newCompiler(t.Nullable(), site)
	c.directive = owner
	p := &Paths{}
	for _, one := range dotted {
		p.paths = append(p.paths, c.path(one))
	}
	p.Reads = c.reads()
	return p, c.errs
}

// Type returns the type of the value at a path. One that goes through a list gives a list.
func (p *Paths) Type(i int) *schema.Type {
	if path := p.paths[i]; path.isMany() {
		return schema.ListOf(path.typ.Named())
	}
	return p.paths[i].typ
}

func (p path) isMany() bool {
	return len(p.steps) > 1 && slices.ContainsFunc(p.steps[:len(p.steps)-1], func(s step) bool { return s.typ().Kind == graph.List })
}

// Values returns the JSON at each path, which is nil where there is none. If ready is false,
// a relation is still to be fetched. A value that has a secret in it is an error.
func (p *Paths) Values(object Value, follower Follower) (values [][]byte, ready bool, err *diag.Error) {
	e := &evaluator{Follower: follower, item: object}
	for _, path := range p.paths {
		found, _ := e.reach(nil, object, path.steps)
		if !path.isMany() && len(found) == 1 {
			values = append(values, found[0])
			continue
		}
		var items [][]byte
		for _, value := range found {
			switch {
			case jsonscan.IsNull(value):
			case value[0] == '[':
				items = slices.AppendSeq(items, jsonscan.Items(value))
			default:
				items = append(items, value)
			}
		}
		values = append(values, jsonscan.Array(items))
	}
	if e.redacted && slices.ContainsFunc(values, secret.HasMarker) {
		e.fail(Untestable("A part of one of these values"))
	}
	return values, !e.pending, e.err
}

// Shown is the [Follower] for a value that is part of a result. It is whole, and has no relations.
type Shown struct{ Follower }

// SpendWork implements [Follower].
func (Shown) SpendWork(int) bool { return true }

// HasWithheld implements [Follower].
func (Shown) HasWithheld() bool { return false }

// A Match is the condition of @until.
type Match struct {
	Reads
	condition *condition
}

// NewMatch compiles a filter on a whole value of type t.
func NewMatch(t *schema.Type, site Site, where json.RawMessage) (*Match, diag.List) {
	c := newCompiler(t.Nullable(), site)
	c.directive, c.prefersSelected = schema.Until.Name, true
	m := &Match{condition: c.filter(where)}
	if schema.Hides(t, site.Place) {
		c.add(Untestable("This result"))
	}
	m.Reads = c.reads()
	return m, c.errs
}

// Holds reports whether a value matches. It is false while a relation is still to be fetched.
func (m *Match) Holds(v Value, follower Follower) (bool, *diag.Error) {
	e := &evaluator{Follower: follower, item: v}
	if answer := m.condition.test(e, v); answer != unknown {
		return answer == yes, nil
	}
	return false, e.err
}

package plan

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
)

// A scope has the late variables that one block or join sets.
type scope struct {
	outer     *scope
	variables map[string]*variable

	// unit is the one of its block that is being linked.
	unit *unit
}

// A variable is one that can be used in a scope. by is nil unless a unit of its block exports it.
type variable struct {
	*Export
	by *unit
}

// link finds where each late variable of a block is set, checks that it is set in time and
// fits its use, and tells each unit which others it needs.
func (l *layout) link(block *Block, s *scope) {
	units := l.units[block]
	for _, u := range units {
		for _, export := range l.exportsOf(u) {
			l.declare(s, export, u)
		}
	}
	for _, s.unit = range units {
		if loop := s.unit.loop; loop != nil {
			l.link(&loop.Block, l.roundScope(loop, s))
		} else {
			l.linking = s.unit.call
			l.linkNode(s.unit.call.Node, s)
			l.linking = nil
		}
	}
	for i, u := range units {
		l.checkOrder(u, units[i:])
	}
}

func (l *layout) exportsOf(u *unit) (exports []*Export) {
	if u.loop == nil {
		for _, n := range u.call.Collectors {
			// One field is planned apart for each type that it may be on.
			if n.Export != nil && !slices.ContainsFunc(exports, func(e *Export) bool { return e.at == n.Export.at && e.path == n.Export.path }) {
				exports = append(exports, n.Export)
			}
		}
		return exports
	}
	if u.loop.Exports == nil {
		for _, inner := range l.units[&u.loop.Block] {
			for _, export := range l.exportsOf(inner) {
				u.loop.Exports = append(u.loop.Exports, export.collected(false))
			}
		}
	}
	return u.loop.Exports
}

func (l *layout) declare(s *scope, export *Export, by *unit) {
	// Within a round, an export stands in for the list that it is outside.
	if known, _ := s.find(export.Name); known != nil && (known.at != export.at || known.path != export.path) {
		l.fail(diag.New(code.Invalid, export.at, "$%s is set in two places.", export.Name).WithHint("Give one of them another name."))
	}
	s.variables[export.Name] = &variable{export, by}
}

func (s *scope) find(name string) (*variable, *scope) {
	for ; s != nil; s = s.outer {
		if v := s.variables[name]; v != nil {
			return v, s
		}
	}
	return nil, nil
}

// roundScope checks the list of a loop, and returns the scope of its rounds.
func (l *layout) roundScope(loop *Each, outer *scope) *scope {
	item, in := schema.JSON, loop.In.Value
	for _, use := range loop.Node.Uses {
		if loop.isInList(use) {
			loop.Uses = append(loop.Uses, use)
			l.use(use, outer)
		}
	}
	if list, _ := outer.find(in.Raw); in.Kind == ast.Variable && list != nil {
		switch t := list.Type.Nullable(); {
		case t.Kind == graph.List:
			item = t.Of
		case t != schema.JSON:
			l.fail(diag.New(code.BadArgument, in.Position, "@each takes a list, and $%s is one %s.", in.Raw, t.Name).
				WithHint("Put @export on a list or on a field within one, or use $" + in.Raw + " without @each."))
		}
	}
	var errs diag.List
	loop.Paths, errs = shape.NewPaths(schema.Each.Name, item, shape.Site{Place: secret.Shown}, loop.dotted)
	for _, err := range errs {
		err.Hint = "A path sees only what $" + in.Raw + " selects. " + err.Hint
	}
	l.failAt(loop.In.Position, errs)
	return l.bindScope(outer, loop.Names, loop.Paths, loop.In.Position)
}

// isInList reports whether a use is in the argument in, and so comes before the rounds.
func (e *Each) isInList(use document.Use) bool {
	var holds func(v *ast.Value) bool
	holds = func(v *ast.Value) bool {
		return v.Position == use.At || slices.ContainsFunc(v.Children, func(child *ast.ChildValue) bool { return holds(child.Value) })
	}
	return holds(e.In.Value)
}

func (l *layout) bindScope(outer *scope, names []string, paths *shape.Paths, at *ast.Position) *scope {
	s := &scope{outer: outer, variables: map[string]*variable{}}
	for i, name := range names {
		l.declare(s, &Export{Name: name, Type: paths.Type(i), at: at}, nil)
	}
	return s
}

func (l *layout) linkNode(n *Node, s *scope) {
	for _, use := range n.Uses {
		if n.Each == nil || !n.Each.isInList(use) {
			l.use(use, s)
		}
	}
	if n.Join != nil {
		s = l.bindScope(s, n.Join.Names, n.Join.Paths, n.At())
	}
	for child := range n.Sub.each {
		l.linkNode(child, s)
	}
}

func (l *layout) use(use document.Use, s *scope) {
	v, in := s.find(use.Name)
	switch {
	case v == nil && !l.op.HasDenied():
		l.fail(diag.New(code.Invalid, use.At, "$%s is not set here.", use.Name).
			WithHint("A variable of @each or _read holds only within that field, and a skipped field exports nothing."))
	case v == nil:
	case v.by != nil:
		in.unit.needs = append(in.unit.needs, need{v.by, use})
		if l.linking != nil {
			l.linking.Exported = append(l.linking.Exported, Exported{use.Name, v.isRead})
		}
		fallthrough
	default:
		if err := v.fit(use); err != nil {
			l.fail(err)
		}
	}
}

// checkOrder refuses the needs of a unit that come at or after it, as rest does.
func (l *layout) checkOrder(u *unit, rest []*unit) {
	for _, n := range u.needs {
		from := n.node()
		// GraphQL merges a repeated domain into the first, which in a query changes nothing.
		isWrittenBefore := !l.plan.Writes && from.At().Start < n.use.At.Start
		switch {
		case n.unit == u:
			l.fail(diag.New(code.Invalid, n.use.At, "$%s is used by the very call that exports it, which is a cycle.", n.use.Name).
				WithHint(`Export it from an earlier call. To use an object's own field, write _read(as: {x: "field"}) { … } on it.`))
		case n.reaches(u, map[*unit]bool{}):
			l.fail(diag.New(code.Invalid, n.use.At, "%s needs $%s from %s, which needs %s in turn: that is a cycle.", u.node().Key, n.use.Name, from.Key, u.node().Key).
				WithHint("Make one of them without the other's value, and set it in a later call."))
		case slices.Contains(rest, n.unit) && !isWrittenBefore:
			l.fail(diag.New(code.Invalid, n.use.At, "$%s is used before it is exported.", n.use.Name).
				WithHint("Move " + from.Key + " above " + u.node().Key + ". If that repeats a domain, give each use of it an alias."))
		}
	}
}

func (u *unit) reaches(target *unit, seen map[*unit]bool) bool {
	if seen[u] {
		return false
	}
	seen[u] = true
	return u == target || slices.ContainsFunc(u.needs, func(n need) bool { return n.reaches(target, seen) })
}

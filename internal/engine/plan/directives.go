package plan

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/schema"
)

// compileDirectives gives a node what its directives ask for.
func (b *builder) compileDirectives(n *Node) {
	uses, err := document.Directives(n.ast.Directives, b.values, &b.room)
	if err != nil {
		b.fail(err)
		return
	}
	at := func(d *schema.Directive) *ast.Position { return n.ast.Directives.ForName(d.Name).Position }
	var errs diag.List
	n.all, n.onePage = uses.Has(schema.All), uses.Has(schema.Page)
	if n.all {
		n.most = b.most(at(schema.All), uses.Arg(schema.All, "max"))
	}
	if n.all && n.onePage {
		b.fail(diag.New(code.Invalid, at(schema.Page), "%s has both @all and @page.", n.Field.Name).WithHint("Keep one."))
	}
	if uses.Has(schema.Pick) {
		n.Picked = shape.PickPaths(uses.Arg(schema.Pick, "paths"))
		n.Pick = shape.NewPick(n.Picked)
	}
	n.Decode = uses.Has(schema.Decode)
	if uses.Has(schema.Encode) {
		n.encode, errs = shape.NewEncode(n.Field, uses.Arg(schema.Encode, "paths"))
		b.failAt(at(schema.Encode), errs)
	}
	n.List, errs = shape.NewList(n.Field.Type, n.Place, uses)
	b.failAt(n.At(), errs)
	if n.List == nil {
		return
	}
	for _, r := range n.List.Follows {
		b.follows(r)
	}
}

// most returns how many items @all may gather, or zero for all.
func (b *builder) most(at *ast.Position, arg json.RawMessage) int {
	if arg == nil {
		return 0
	}
	n, err := strconv.Atoi(string(arg))
	if err != nil || n < 1 {
		b.fail(diag.New(code.BadArgument, at, "@all: max cannot be %s.", arg).WithHint("Give one or more."))
	}
	return n
}

func (b *builder) failAt(at *ast.Position, errs diag.List) {
	for _, err := range errs {
		err.At = at
		b.fail(err)
	}
}

// follows notes that the plan may follow a relation.
func (b *builder) follows(r *schema.Relation) {
	if !slices.Contains(b.plan.Relations, r) {
		b.plan.Relations = append(b.plan.Relations, r)
	}
}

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
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// shapes reports whether a directive changes the value of its field.
func shapes(d *ast.Directive) bool {
	def := schema.DirectiveNamed(d.Name)
	return !def.Specified && def != schema.Headers
}

// compileDirectives gives a node what its directives ask for.
func (b *builder) compileDirectives(n *Node) {
	var list shape.ListArgs
	for _, d := range n.ast.Directives {
		if !shapes(d) {
			continue
		}
		def := schema.DirectiveNamed(d.Name)
		arg, ok := b.directiveArgument(d, def)
		if !ok {
			return
		}
		switch list.Set(def, arg); def {
		case schema.All:
			n.All = b.most(d, arg)
		case schema.Pick:
			n.Pick = shape.NewPick(arg)
		case schema.Decode:
			n.Decode = true
		case schema.Encode:
			var errs diag.List
			n.encode, errs = shape.NewEncode(n.Field, arg)
			b.failAt(d.Position, errs)
		}
	}
	if list.Any() {
		var errs diag.List
		n.List, errs = shape.NewList(n.Field.Type, n.Place, list)
		b.failAt(n.At(), errs)
		if first, err := strconv.Atoi(string(list.First)); err == nil && !n.List.NeedsAll() {
			n.All = min(n.All, first)
		}
		for _, r := range n.List.Follows {
			b.follows(r)
		}
	}
}

// directiveArgument returns the only argument of one of our directives, or nil.
func (b *builder) directiveArgument(d *ast.Directive, def *schema.Directive) (arg json.RawMessage, ok bool) {
	args, err := document.Arguments(d.Arguments, def.Args, b.values, &b.room)
	if err != nil {
		b.fail(err)
		return nil, false
	}
	if len(args) == 0 || jsonscan.IsNull(args[0]) {
		return nil, true
	}
	return args[0], true
}

func (b *builder) most(d *ast.Directive, arg json.RawMessage) int {
	if arg == nil {
		return schema.DefaultAll
	}
	n, err := strconv.Atoi(string(arg))
	if err != nil || n < 1 {
		b.fail(diag.New(code.BadArgument, d.Position, "@all: max cannot be %s.", arg).WithHint("Give one or more."))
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

package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// canMerge reports whether two fields of one key ask for the same thing. Each
// is compared with the first of its group only, which keeps the rule linear.
func (b *builder) canMerge(first, f *ast.Field) bool {
	key := clip.Excerpt(f.Alias)
	switch {
	case f.Name != first.Name:
		b.fail(diag.New(code.Invalid, f.Position, "The key %s is used for both %s and %s.", key, first.Name, f.Name).
			WithHint("Give one another alias."))
	case f != first && b.canonicalArguments(f) != b.canonicalArguments(first):
		b.fail(diag.New(code.Invalid, f.Position, "%s is selected twice with different arguments or directives.", key).
			WithHint("Give each an alias: a: " + f.Name + "(…) b: " + f.Name + "(…)."))
	default:
		return true
	}
	return false
}

// canonicalArguments returns text that is equal for fields whose arguments are,
// and whose directives shape them alike.
func (b *builder) canonicalArguments(f *ast.Field) string {
	if len(f.Arguments) == 0 && !slices.ContainsFunc(f.Directives, document.Shapes) {
		return ""
	}
	if text, ok := b.canonical[f]; ok {
		return text
	}
	all := document.AsObject(f.Arguments)
	for _, d := range f.Directives {
		if document.Shapes(d) {
			all.Children = append(all.Children, &ast.ChildValue{Name: "@" + d.Name, Value: document.AsObject(d.Arguments)})
		}
	}
	if b.canonical == nil {
		b.canonical = map[*ast.Field]string{}
	}
	b.canonical[f] = string(appendCanonical(nil, all))
	return b.canonical[f]
}

func appendCanonical(out []byte, v *ast.Value) []byte {
	kind, children := v.Kind, v.Children
	switch kind {
	case ast.BlockValue:
		kind = ast.StringValue
	case ast.ObjectValue:
		children = slices.SortedFunc(slices.Values(children), func(a, b *ast.ChildValue) int { return strings.Compare(a.Name, b.Name) })
	}
	out = strconv.AppendQuote(append(out, '(', '0'+byte(kind)), v.Raw)
	for _, child := range children {
		out = appendCanonical(append(out, child.Name...), child.Value)
	}
	return append(out, ')')
}

// checkWriteOrder refuses a mutation whose writes and _reads, as the document spells them
// out, are not the plan's one for one and in order.
func (b *builder) checkWriteOrder() *diag.Error {
	var err *diag.Error
	planned, next := inOrder(nil, b.plan.Root, nil), 0
	var walk func(t *schema.Type, set ast.SelectionSet, path []diag.PathPart) bool
	walk = func(t *schema.Type, set ast.SelectionSet, path []diag.PathPart) bool {
		return b.eachField(t, set, nil, func(f *ast.Field) bool {
			def, path := b.field(t, f), append(path, diag.PathPart{Key: f.Alias})
			if !isTurn(def) {
				return walk(def.Type, f.SelectionSet, path)
			}
			isThis := func(other []diag.PathPart) bool { return slices.Equal(other, path) }
			if next < len(planned) && isThis(planned[next]) {
				next++
				return true
			}
			if slices.ContainsFunc(planned[:next], isThis) {
				err = diag.New(code.WriteOrder, f.Position, "GraphQL would merge the two %s at %s into one.", kindOfTurn(def), clip.Excerpt(diag.PathString(path))).
					WithHint("Give each an alias: a: " + f.Name + "(…) b: " + f.Name + "(…).")
			} else if len(b.errs) == 0 {
				err = diag.New(code.WriteOrder, f.Position, "GraphQL would merge a repeated domain, and so run a later write before %s.",
					clip.Excerpt(diag.PathString(path))).
					WithHint("Give each use of the domain an alias: first: domain { … } second: domain { … }.")
			}
			return false
		})
	}
	walk(b.op.Root, b.op.Def.SelectionSet, nil)
	return err
}

// isTurn reports whether a field of a mutation runs in its turn: a write, or a whole _read.
func isTurn(f *schema.Field) bool {
	return f.Operation != nil || f.Name == schema.ReadName && f.Type.Domain != nil && f.Type == f.Type.Domain.Query
}

func kindOfTurn(f *schema.Field) string {
	if f.Operation == nil {
		return "reads"
	}
	return "writes"
}

// inOrder appends the paths of the turns within a selection.
func inOrder(paths [][]diag.PathPart, s *Selection, above []diag.PathPart) [][]diag.PathPart {
	for n := range s.each {
		if path := append(slices.Clip(above), diag.PathPart{Key: n.Key}); isTurn(n.Field) {
			paths = append(paths, path)
		} else {
			paths = inOrder(paths, n.Sub, path)
		}
	}
	return paths
}

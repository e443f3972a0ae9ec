package document

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/engine/vars"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
)

// Directives returns those of a field's directives that shape its value, with their
// arguments coerced as [Arguments] does. A late variable stands there as its mark.
func Directives(given ast.DirectiveList, values *vars.Values, room *int64) (schema.Uses, *diag.Error) {
	var uses schema.Uses
	for _, d := range given {
		if !Shapes(d) {
			continue
		}
		def := schema.DirectiveNamed(d.Name)
		args, err := (&coercer{problems: &problems{}, values: values, room: room, marks: true}).arguments(d.Arguments, def.Args)
		if err != nil {
			return nil, err
		}
		uses = append(uses, schema.Use{Directive: def, Values: args})
	}
	return uses, nil
}

// Shapes reports whether a directive changes the value of its field.
func Shapes(d *ast.Directive) bool {
	def := schema.DirectiveNamed(d.Name)
	return def != nil && def.Shapes
}

// placement checks that each directive is on a field that it suits.
func (v *validator) placement(f *ast.Field, def *schema.Field) {
	for _, d := range f.Directives {
		directive := schema.DirectiveNamed(d.Name)
		if directive == nil || directive.Misplaced == nil {
			continue
		}
		if needs, hint := directive.Misplaced(def); needs != "" {
			if directive != schema.Each && f.Directives.ForName(schema.Each.Name) != nil && def.Type.Nullable().IsComposite() {
				hint = `With @each it applies to each round. To use it on them all, call this in _read(as: {x: "id"}) on the list's items, and go through that.`
			}
			v.invalid(d.Position, "@%s belongs on %s, and %s is not one.", d.Name, needs, f.Name).WithHint(hint)
		}
	}
}

// listDirectives checks what the directives on a list say, where no variable is
// needed to know, so that their mistakes come in one reply with the others.
func (v *validator) listDirectives(f *ast.Field, def *schema.Field) {
	if len(f.Directives) == 0 || v.isAny {
		return
	}
	constant := slices.DeleteFunc(slices.Clone(f.Directives), func(d *ast.Directive) bool { return HasVariable(d.Arguments) })
	uses, _ := Directives(constant, nil, nil) // The arguments have been validated.

	// What is masked depends on the way to the field, and a path may go through what is
	// selected. Only planning knows those.
	_, errs := shape.NewList(def.Type, shape.Site{Place: secret.Shown}, uses)
	if errs != nil && mayRename(f.SelectionSet) {
		return
	}
	for _, err := range errs {
		v.add(err).At = f.Position
	}
}

// mayRename reports whether a selection may have an alias or an argument.
func mayRename(set ast.SelectionSet) bool {
	return slices.ContainsFunc(set, func(selection ast.Selection) bool {
		f, isField := selection.(*ast.Field)
		return !isField || f.Alias != f.Name || len(f.Arguments) > 0 || mayRename(f.SelectionSet)
	})
}

// HasVariable reports whether there may be a variable anywhere in the arguments.
func HasVariable(args ast.ArgumentList) bool {
	return slices.ContainsFunc(args, func(arg *ast.Argument) bool { return holdsVariable(arg.Value) })
}

func holdsVariable(v *ast.Value) bool {
	return v.Kind == ast.Variable || strings.Contains(v.Raw, "${") || slices.ContainsFunc(v.Children, func(child *ast.ChildValue) bool { return holdsVariable(child.Value) })
}

package document

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
)

// Directives returns those of a field's directives that shape its value, with their
// arguments coerced as [Arguments] does.
func Directives(given ast.DirectiveList, values Values, room *int64) (schema.Uses, *diag.Error) {
	var uses schema.Uses
	for _, d := range given {
		if !Shapes(d) {
			continue
		}
		def := schema.DirectiveNamed(d.Name)
		args, err := Arguments(d.Arguments, def.Args, values, room)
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
			v.invalid(d.Position, "@%s belongs on %s, and %s is not one.", d.Name, needs, f.Name).WithHint(hint)
		}
	}
}

// listDirectives checks what the directives on a list say, where no variable is
// needed to know, so that their mistakes come in one reply with the others.
func (v *validator) listDirectives(f *ast.Field, def *schema.Field) {
	constant := slices.DeleteFunc(slices.Clone(f.Directives), func(d *ast.Directive) bool { return HasVariable(d.Arguments) })
	uses, _ := Directives(constant, nil, nil) // The arguments have been validated.

	// What is masked depends on the way to the field, which only planning knows.
	_, errs := shape.NewList(def.Type, secret.Shown, uses)
	for _, err := range errs {
		v.add(err).At = f.Position
	}
}

// HasVariable reports whether there is a variable anywhere in the arguments.
func HasVariable(args ast.ArgumentList) bool {
	return slices.ContainsFunc(args, func(arg *ast.Argument) bool { return holdsVariable(arg.Value) })
}

func holdsVariable(v *ast.Value) bool {
	return v.Kind == ast.Variable || slices.ContainsFunc(v.Children, func(child *ast.ChildValue) bool { return holdsVariable(child.Value) })
}

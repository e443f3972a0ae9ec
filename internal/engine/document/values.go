package document

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/vars"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/names"
)

// Values coerces a request's variables. strays names the undeclared arguments of
// the tool that brought them. A value that the operation does not declare is
// ignored, unless it may have been meant for an input that has none.
func (o *Operation) Values(raw json.RawMessage, strays []string, lenient bool) (*vars.Values, diag.List) {
	given, err := parseVariables(raw)
	if err != nil {
		return nil, diag.List{err}
	}
	if len(o.variables) == 0 && len(given) == 0 && len(strays) == 0 {
		return o.Unset(), nil
	}
	var found problems
	for name := range o.late {
		if value := given[name]; value != nil && value.Kind != ast.NullValue {
			return nil, diag.List{setTwice(name, nil)}
		}
	}
	gaps := Gaps{Writes: o.Def.Operation == ast.Mutation}
	values := make(map[string][]byte, len(o.variables))
	for _, d := range o.variables {
		name := d.def.Variable
		value := given[name]
		delete(given, name)
		switch {
		case value != nil:
			c := coercer{problems: &found, origin: origin{fromJSON: true, lenient: lenient, writes: gaps.Writes, at: d.def.Position}}
			values[name] = c.coerce("$"+clip.Excerpt(name), value, d.typ)
		case d.fallback != nil:
			values[name] = d.fallback
		case d.typ.Kind == graph.NonNull:
			found.add(diag.New(code.BadArgument, d.def.Position, "$%s of type %s has no value.", clip.Excerpt(name), d.typ)).
				WithHint("Give it in variables.")
		}
		// Null is a value, but it is also what some clients send for a variable that a model left out.
		if value == nil {
			gaps.Unset = append(gaps.Unset, name)
		} else if value.Kind == ast.NullValue {
			gaps.Optional = append(gaps.Optional, name)
		}
	}
	errs := slices.Concat(o.refuseUndeclared(given, strays, gaps), found.list())
	if len(errs) == 0 {
		errs = o.refuseWidened(values)
	}
	return o.withValues(values), errs
}

// refuseUndeclared returns the errors for values that would be lost.
func (o *Operation) refuseUndeclared(undeclared map[string]*ast.Value, strays []string, gaps Gaps) diag.List {
	if len(undeclared) == 0 && len(strays) == 0 {
		return nil
	}
	var keys []Key
	var valued []string
	for _, name := range slices.Sorted(maps.Keys(undeclared)) {
		value := undeclared[name]
		keys = append(keys, Key{Name: name, Off: value.Raw == "false" || value.Kind == ast.NullValue})
		if value.Kind != ast.NullValue {
			valued = append(valued, name)
		}
	}
	if errs := gaps.Refuse("variable", keys); errs != nil {
		return errs
	}
	if len(strays) > 0 && len(gaps.Unset) > 0 {
		return diag.List{diag.New(code.BadArgument, nil, "There is no argument %q.", clip.Excerpt(strays[0])).
			WithHint("Leave it out, and give values inside variables. These have none: " + listOf(gaps.Unset) + ".")}
	}
	return o.refuseUnpassed(append(valued, strays...))
}

// refuseUnpassed refuses a value that is named for an argument which the document
// leaves out, as when a model gives a filter as a variable and never passes it.
func (o *Operation) refuseUnpassed(undeclared []string) diag.List {
	byFolded := make(map[string]string, len(undeclared))
	for _, name := range undeclared {
		byFolded[names.Fold(name)] = name
	}
	for _, call := range o.calls {
		for _, input := range leftOut(call.def.Args, AsObject(call.field.Arguments)) {
			if name, given := byFolded[names.Fold(input.Name)]; given {
				return diag.List{diag.New(code.BadArgument, call.field.Position, "%q has a value, but the document does not pass it to %s.", clip.Excerpt(name), call.def.Name).
					WithHint("Write the argument " + input.Name + " in the document, or leave the value out.")}
			}
		}
	}
	return nil
}

// leftOut returns the inputs that an object in the document has no value for, with
// those of the objects that are written out within it.
func leftOut(inputs []*schema.Field, object *ast.Value) []*schema.Field {
	var missing []*schema.Field
	for _, input := range inputs {
		switch value := object.Children.ForName(input.Name); {
		case value == nil:
			missing = append(missing, input)
		case value.Kind == ast.ObjectValue:
			missing = append(missing, leftOut(input.Type.Named().Fields, value)...)
		}
	}
	return missing
}

// AsObject returns arguments as the members of one object.
func AsObject(args ast.ArgumentList) *ast.Value {
	object := &ast.Value{Kind: ast.ObjectValue}
	for _, arg := range args {
		object.Children = append(object.Children, &ast.ChildValue{Name: arg.Name, Value: arg.Value})
	}
	return object
}

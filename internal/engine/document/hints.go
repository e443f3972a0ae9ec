package document

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

const (
	// mostListed bounds the names in a hint.
	mostListed = 40

	// mostSearches bounds the mistakes in one document for which the whole
	// schema is searched for near names.
	mostSearches = 4
)

// unknownField reports a field that parent lacks, with the likeliest repair.
func (v *validator) unknownField(f *ast.Field, parent *schema.Type) {
	name := clip.Excerpt(f.Name)
	e := v.invalid(f.Position, "%s has no field %s.", parent.Name, name)
	if v.dropped > 0 {
		return
	}
	if parent.Domain != nil {
		v.unknownOperation(e, f, parent)
		return
	}
	if near := suggest.Near(f.Name, schema.Names(parent.AllFields())); len(near) > 0 {
		e.WithHint(suggest.Question(near))
		return
	}
	e.WithHint(nestedField(f.Name, parent), fieldsOf(parent))
}

// nestedField says where a field of the given name is, one level down or on a
// member of an abstract type.
func nestedField(name string, parent *schema.Type) string {
	for _, member := range parent.Members {
		if member.Field(name) != nil {
			return "Select it as ... on " + member.Name + " { " + name + " }."
		}
	}
	var holders []string
	for _, f := range parent.Fields {
		if f.Type.Named().Field(name) != nil {
			holders = append(holders, f.Name+" { "+name+" }")
		}
	}
	return suggest.Question(holders[:min(len(holders), 3)])
}

// unknownOperation refines the error for a name that a domain lacks.
func (v *validator) unknownOperation(e *diag.Error, f *ast.Field, parent *schema.Type) {
	d := parent.Domain
	address := d.AddressOf(f.Name)
	exists := v.schema.Operation(address) != nil || v.schema.Domain(address) != nil
	switch {
	case v.schema.IsInAbsentSource(address):
		e.Code, e.Message = code.Unreachable, "The source "+address+" is down, so its operations are unknown."
		e.WithHint("Leave it out, or try again later.")
		return
	case v.schema.Gated(address) && (!exists || parent == d.Mutation && v.schema.Operation(address) == nil):
		e.Code, e.Message = code.WritesDisabled, "This server does not allow the writes at "+address+"."
		e.WithHint("Only its operator can, with Options.AllowWrite and Options.WriteInclude.")
		if sign := v.schema.WriteSign(address); sign != "" {
			e.Message = address + " counts as a write, as " + sign + ", and this server does not allow it."
			e.WithHint("Only its operator can, with Options.AllowWrite or, if it changes nothing, with Options.MarkRead.")
		}
		return
	case exists && (parent == d.Query || d.Query == nil):
		e.Code, e.Message = code.WrongTool, address+" is for writes, and this is a query."
		e.WithHint("Start the document with the word mutation, and send it to graphql_mutate.")
		if v.writes {
			e.Code, e.Message = code.Invalid, address+" is for writes, and _read only reads."
			e.WithHint("Export what it needs, and put it after _read with @each.")
		}
		return
	case exists:
		e.Code, e.Message = code.WrongTool, address+" is for reads, and this is a mutation."
		e.WithHint("Send it in a query to graphql_query or, to use its result here, put it in _read { … } at the root.")
		return
	case d.Parent != nil:
		e.Message = "The domain " + d.Address + " has no " + clip.Excerpt(f.Name) + "."
	}
	if elsewhere := v.operationsNamed(f.Name); len(elsewhere) > 0 {
		e.WithHint(suggest.Question(elsewhere))
	} else if near := suggest.Near(f.Name, schema.Names(parent.Fields)); len(near) > 0 {
		e.WithHint(suggest.Question(near))
	} else {
		e.WithHint(suggest.Question(v.operationsNear(f.Name)), fieldsOf(parent))
	}
}

// operationsNamed returns how to select the first few operations of a name.
func (v *validator) operationsNamed(name string) []string {
	var found []string
	for _, op := range v.schema.Operations {
		if op.Field.Name == name && len(found) < 3 {
			found = append(found, op.Address+", as "+op.Selection(name))
		}
	}
	return found
}

func (v *validator) operationsNear(name string) []string {
	v.searches++
	if v.searches > mostSearches {
		return nil
	}
	names := make([]string, len(v.schema.Operations))
	for i, op := range v.schema.Operations {
		names[i] = op.Field.Name
	}
	if near := suggest.Near(name, names); len(near) > 0 {
		return v.operationsNamed(near[0])
	}
	return nil
}

func (v *validator) unknownType(name string, at *ast.Position, fits func(*schema.Type) bool) {
	e := v.invalid(at, "There is no type %s.", clip.Excerpt(name))
	var names []string
	v.searches++
	if v.searches <= mostSearches {
		for _, t := range v.schema.Types {
			if fits(t) {
				names = append(names, t.Name)
			}
		}
	}
	e.WithHint(suggest.Question(suggest.Near(name, names)), "graphql_schema shows an operation's types.")
}

func (v *validator) unknownArgument(arg *ast.Argument, owner *schema.Field) {
	e := v.invalid(arg.Position, "%s has no argument %s.", owner.Name, clip.Excerpt(arg.Name))
	if v.dropped > 0 {
		return
	}
	repair := suggest.Question(suggest.Near(arg.Name, schema.Names(owner.Args)))
	for _, def := range owner.Args {
		if def.Type.Nullable().Field(arg.Name) != nil {
			repair = "It goes inside " + def.Name + ": {" + arg.Name + ": …}."
		}
	}
	e.WithHint(repair, signatureOf(owner))
}

func signatureOf(f *schema.Field) string {
	if len(f.Args) == 0 {
		return "It takes no arguments."
	}
	return "Signature: " + f.Name + "(" + typedList(f.Args) + ")"
}

// typedList lists inputs with their types, the required ones first.
func typedList(inputs []*schema.Field) string {
	var required, optional []string
	for _, f := range inputs {
		if entry := f.Name + ": " + f.Type.String(); f.Required() {
			required = append(required, entry)
		} else {
			optional = append(optional, entry)
		}
	}
	return suggest.List(append(required, optional...), max(len(required), mostListed/2))
}

// fieldsOf lists what can be selected on t, marking what needs braces.
func fieldsOf(t *schema.Type) string {
	if t.Denial != nil {
		return t.Denial.Forbid("").Hint
	}
	if t.Kind == graph.Union {
		return "Select __typename, or use ... on one of: " + suggest.List(typeNames(t.Members), mostListed) + "."
	}
	names := schema.Names(t.Fields)
	for i, f := range t.Fields[:min(len(names), mostListed)] {
		if t.Domain == nil && !f.Type.Named().IsLeaf() {
			names[i] += "{…}"
		}
	}
	text := "Choose from: " + suggest.List(names, mostListed) + "."
	if len(t.Relations) > 0 {
		text += " Relations: " + suggest.List(schema.Names(t.Relations), mostListed/2) + "."
	}
	return text
}

func valuesOf(t *schema.Type) string {
	names := make([]string, len(t.Values))
	for i, value := range t.Values {
		names[i] = value.Name
	}
	return "Choose from: " + suggest.List(names, mostListed) + "."
}

func directivesOnFields() string {
	var names []string
	for _, d := range schema.Directives {
		if slices.Contains(d.Locations, "FIELD") {
			names = append(names, "@"+d.Name)
		}
	}
	return "A field can take " + strings.Join(names, ", ") + `; graphql_schema "@" explains them.`
}

func typeNames(types []*schema.Type) []string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name
	}
	return names
}

// plural returns "field a" or "fields a, b".
func plural(noun string, names []string) string {
	if len(names) > 1 {
		noun += "s"
	}
	return noun + " " + suggest.List(names, mostListed)
}

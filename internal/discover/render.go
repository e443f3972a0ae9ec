package discover

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/prose"
)

// What is shown is valid SDL, laid out for few tokens: no indentation, each
// description on its field's line, and fields without one run together.

// A detail says how many bytes each kind of description may take.
type detail struct{ operation, argument, input, output, rules int }

var fullDetail = detail{operation: 500, argument: 240, input: 240, output: 200, rules: 1000}

// details go from most to least. What a model must write outlasts what it reads.
var details = []detail{
	fullDetail,
	{operation: 400, argument: 160, input: 140, output: 80, rules: 400},
	{operation: 300, argument: 140, input: 120, rules: 300},
	{operation: 200, argument: 80, input: 70, rules: 200},
	{operation: 140, argument: 50, input: 40, rules: 120},
	{operation: 140, rules: 120},
}

// wholeSDL returns the definitions that concern the API, or "" if they take more
// than limit bytes.
func wholeSDL(s *schema.Schema, d detail, limit int) string {
	var b strings.Builder
	for t := range s.Defined() {
		if len(t.Fields) > limit/len("a:B ") {
			return ""
		}
		members := d.members(t)
		if t == s.Root.Query && len(members) > 1 && t.Field(schema.OwnDomain) != nil {
			members = members[:len(members)-1]
		}
		if !s.IsOwn(t) || s.Root.Reads == 0 {
			b.WriteString(d.enclose(t, members))
		}
		if b.Len() > limit {
			return ""
		}
	}
	return b.String()
}

func described(description, text string) string {
	if description == "" {
		return text
	}
	return schema.Quote(description) + " " + text
}

func directive(def *schema.Directive) string {
	text := "directive @" + def.Name
	if len(def.Args) > 0 {
		text += "(" + strings.TrimSpace(strings.Join(detail{}.arguments(def.Args), "")) + ")"
	}
	return text + " on " + strings.Join(def.Locations, " | ")
}

// definition returns the definition of a named type.
func (d detail) definition(t *schema.Type) string { return d.enclose(t, d.members(t)) }

// enclose returns a definition of t that has the given members.
func (d detail) enclose(t *schema.Type, members []string) string {
	head := t.Keyword() + " " + t.Name
	separator := " implements "
	for _, implemented := range t.Interfaces {
		head += separator + implemented.Name
		separator = " & "
	}
	switch t.Kind {
	case graph.Scalar:
		return described(prose.Brief(t.Description, d.input), head) + "\n"
	case graph.Union:
		return described(prose.Brief(t.Description, d.output), head) + " =" + strings.Join(members, "") + "\n"
	default:
		description := prose.Brief(t.Description, d.limitFor(t))
		if t.Domain != nil {
			// Only Query has one, which is the operator's instructions for the server.
			description = Instructed("", t.Description)
		}
		return described(description, head) + " {" + closed(members, " }") + "\n"
	}
}

// closed joins members and ends them with closer.
func closed(members []string, closer string) string {
	text := strings.ReplaceAll(strings.Join(members, ""), "\n\n", "\n")
	if strings.HasSuffix(text, "\n") {
		closer = strings.TrimSpace(closer)
	}
	return strings.ReplaceAll(text, "\n ", "\n") + closer
}

func (d detail) limitFor(t *schema.Type) int {
	if t.Kind == graph.Input || t.Kind == graph.Enum {
		return d.input
	}
	return d.output
}

// members returns the fields, values or members of t, each with its spacing.
func (d detail) members(t *schema.Type) []string {
	members := make([]string, 0, len(t.Fields)+len(t.Values))
	for _, f := range t.Fields {
		members = append(members, d.field(f, d.limitFor(t), t.Kind == graph.Input))
	}
	for _, f := range t.Relations {
		if f.Relation.IsResolver() {
			members = append(members, d.field(f, d.output, false))
			continue
		}
		// Its optional arguments are those of its operation, shown when asked for.
		required := slices.DeleteFunc(slices.Clone(f.Args), func(arg *schema.Field) bool { return !arg.Required() })
		members = append(members, spaced(Instructed("", f.Operation.Instructions), detail{}.signature(f, detail{}.arguments(required))))
	}
	markRelations(t.AllFields(), members)
	for _, v := range t.Values {
		members = append(members, spaced(schema.WithOriginal(v.Wire, prose.Brief(v.Description, d.input)), v.Name+d.deprecation(v.Deprecation)))
	}
	if t.Kind == graph.Union {
		for _, member := range t.Members {
			members = append(members, " | "+member.Name)
		}
	}
	return members
}

// spaced gives a member a line of its own only if it is described.
func spaced(description, text string) string {
	if description == "" {
		return " " + text
	}
	return "\n" + described(description, text) + "\n"
}

func (d detail) field(f *schema.Field, limit int, input bool) string {
	rules := d.rules
	if !input && limit == 0 {
		rules = 0
	}
	if f.Operation != nil {
		limit = d.operation
	}
	return spaced(AboutField(f, limit, rules), d.signature(f, d.arguments(f.Args)))
}

func (d detail) arguments(args []*schema.Field) []string {
	rendered := make([]string, len(args))
	for i, arg := range args {
		rendered[i] = d.field(arg, d.argument, true)
	}
	return rendered
}

func (d detail) signature(f *schema.Field, args []string) string {
	text := f.Name
	if len(args) > 0 {
		text += "(" + strings.TrimPrefix(closed(args, ")"), " ")
	}
	text += ": " + f.Type.String()
	if f.Default != "" {
		text += " = " + f.Default
	}
	return text + d.deprecation(f.Deprecation)
}

func (d detail) deprecation(reason string) string {
	if reason == "" {
		return ""
	}
	reason = prose.Brief(reason, d.argument)
	if len(reason) <= len("No longer supported.") {
		return " @deprecated"
	}
	return " @deprecated(reason: " + schema.Quote(reason) + ")"
}

package schema

import (
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/graph"
)

// SDL returns the whole schema in GraphQL's schema language, with every
// description in full.
func (s *Schema) SDL() string {
	var p Printer
	p.Schema(s, 0)
	return p.String()
}

// A Printer writes parts of a schema as SDL. The zero value is ready to use.
type Printer struct {
	strings.Builder

	// Shorten, if set, is applied to every description.
	Shorten func(string) string
}

// Schema writes the domains from the root down, then the other types. If limit
// is positive and the text passes it, Schema stops and returns false.
func (p *Printer) Schema(s *Schema, limit int) bool {
	fits := func() bool { return limit <= 0 || p.Len() <= limit }
	var domains func(t *Type)
	domains = func(t *Type) {
		if t == nil || t.Domain == nil || !fits() {
			return
		}
		p.Type(t)
		for _, f := range t.Fields {
			domains(f.Type)
		}
	}
	domains(s.Root.Query)
	domains(s.Root.Mutation)
	for _, t := range s.Types {
		if t.Domain == nil && !t.Specified() && fits() {
			p.Type(t)
		}
	}
	for _, d := range Directives {
		if !d.Specified {
			p.Directive(d)
		}
	}
	return fits()
}

var keywords = map[graph.Kind]string{
	graph.Scalar: "scalar", graph.Enum: "enum", graph.Object: "type",
	graph.Input: "input", graph.Interface: "interface", graph.Union: "union",
}

// Keyword returns the word that starts the definition of a named type.
func (t *Type) Keyword() string { return keywords[t.Kind] }

// Type writes the definition of a named type.
func (p *Printer) Type(t *Type) {
	p.separate()
	p.description(t.Description, "")
	p.write(t.Keyword(), " ", t.Name)
	p.typeList(" implements ", " & ", t.Interfaces)
	switch t.Kind {
	case graph.Scalar:
	case graph.Union:
		p.typeList(" = ", " | ", t.Members)
	default:
		p.write(" {\n")
		for _, f := range t.Fields {
			p.field(f, "  ")
		}
		for _, v := range t.Values {
			p.description(v.Description, "  ")
			p.write("  ", v.Name)
			p.deprecation(v.Deprecation)
			p.write("\n")
		}
		p.write("}")
	}
	p.write("\n")
}

// Directive writes the definition of a directive.
func (p *Printer) Directive(d *Directive) {
	p.separate()
	p.description(d.Description, "")
	p.write("directive @", d.Name)
	p.arguments(d.Args, "")
	p.write(" on ", strings.Join(d.Locations, " | "), "\n")
}

func (p *Printer) field(f *Field, indent string) {
	p.description(f.Description, indent)
	p.write(indent)
	p.signature(f, indent)
	p.write("\n")
}

func (p *Printer) signature(f *Field, indent string) {
	p.write(f.Name)
	p.arguments(f.Args, indent)
	p.write(": ", f.Type.String())
	if f.Default != "" {
		p.write(" = ", f.Default)
	}
	p.deprecation(f.Deprecation)
}

func (p *Printer) arguments(args []*Field, indent string) {
	if len(args) == 0 {
		return
	}
	described := false
	for _, arg := range args {
		described = described || p.text(arg.Description) != ""
	}
	p.write("(")
	if described {
		p.write("\n")
		for _, arg := range args {
			p.field(arg, indent+"  ")
		}
		p.write(indent, ")")
		return
	}
	for i, arg := range args {
		if i > 0 {
			p.write(", ")
		}
		p.signature(arg, indent)
	}
	p.write(")")
}

func (p *Printer) typeList(lead, separator string, types []*Type) {
	for _, t := range types {
		p.write(lead, t.Name)
		lead = separator
	}
}

func (p *Printer) deprecation(reason string) {
	if reason != "" {
		p.write(" @deprecated(reason: ", Quote(p.text(reason)), ")")
	}
}

func (p *Printer) description(text, indent string) {
	if text = p.text(text); text == "" {
		return
	}
	if !strings.Contains(text, "\n") || strings.ContainsFunc(text, needsEscape) {
		p.write(indent, Quote(text), "\n")
		return
	}
	p.write(indent, `"""`, "\n")
	for line := range strings.SplitSeq(strings.ReplaceAll(text, `"""`, `\"""`), "\n") {
		if line != "" {
			p.write(indent, line)
		}
		p.write("\n")
	}
	p.write(indent, `"""`, "\n")
}

// needsEscape reports whether a block string cannot hold r.
func needsEscape(r rune) bool {
	return r < ' ' && r != '\n' && r != '\t' || r == unicode.ReplacementChar
}

func (p *Printer) text(s string) string {
	if p.Shorten != nil && s != "" {
		s = p.Shorten(s)
	}
	return strings.TrimSpace(s)
}

func (p *Printer) separate() {
	if p.Len() > 0 {
		p.write("\n")
	}
}

func (p *Printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

// Quote returns s as a string literal of GraphQL, and of JSON.
func Quote(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s) // Invalid UTF-8 is replaced, which is all that we want.
	return string(quoted)
}

package schema

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
)

// SDL returns the whole schema in GraphQL's schema language, with every
// description in full. If limit is positive and the text passes it, the result
// is empty.
func (s *Schema) SDL(limit int) string {
	var p printer
	for t := range s.Defined() {
		p.typ(t)
		if limit > 0 && p.Len() > limit {
			return ""
		}
	}
	for _, d := range Directives {
		if !d.Specified {
			p.directive(d)
		}
	}
	return p.String()
}

// Defined yields the types that SDL has to define: the domains from the root
// down, then the others by name.
func (s *Schema) Defined() iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		var domains func(t *Type) bool
		domains = func(t *Type) bool {
			if t == nil || t.Domain == nil {
				return true
			}
			return yield(t) && !slices.ContainsFunc(t.Fields, func(f *Field) bool { return !domains(f.Type) })
		}
		if !domains(s.Root.Query) || !domains(s.Root.Mutation) {
			return
		}
		for _, t := range s.Types {
			if t.Domain == nil && !t.Specified() && !yield(t) {
				return
			}
		}
	}
}

type printer struct{ strings.Builder }

var keywords = map[graph.Kind]string{
	graph.Scalar: "scalar", graph.Enum: "enum", graph.Object: "type",
	graph.Input: "input", graph.Interface: "interface", graph.Union: "union",
}

// Keyword returns the word that starts the definition of a named type.
func (t *Type) Keyword() string { return keywords[t.Kind] }

func (p *printer) typ(t *Type) {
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
		for _, f := range t.AllFields() {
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

func (p *printer) directive(d *Directive) {
	p.separate()
	p.description(d.Description, "")
	p.write("directive @", d.Name)
	p.arguments(d.Args, "")
	p.write(" on ", strings.Join(d.Locations, " | "), "\n")
}

func (p *printer) field(f *Field, indent string) {
	p.description(f.Description, indent)
	p.write(indent)
	p.signature(f, indent)
	p.write("\n")
}

func (p *printer) signature(f *Field, indent string) {
	p.write(f.Name)
	p.arguments(f.Args, indent)
	p.write(": ", f.Type.String())
	if f.Default != "" {
		p.write(" = ", f.Default)
	}
	p.deprecation(f.Deprecation)
}

func (p *printer) arguments(args []*Field, indent string) {
	if len(args) == 0 {
		return
	}
	described := slices.ContainsFunc(args, func(arg *Field) bool { return strings.TrimSpace(arg.Description) != "" })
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

func (p *printer) typeList(lead, separator string, types []*Type) {
	for _, t := range types {
		p.write(lead, t.Name)
		lead = separator
	}
}

func (p *printer) deprecation(reason string) {
	if reason != "" {
		p.write(" @deprecated(reason: ", Quote(strings.TrimSpace(reason)), ")")
	}
}

func (p *printer) description(text, indent string) {
	text = strings.TrimSpace(text)
	if text == "" {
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

func (p *printer) separate() {
	if p.Len() > 0 {
		p.write("\n")
	}
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

// Quote returns s as a string literal of GraphQL, and of JSON.
func Quote(s string) string { return string(diag.AppendString(nil, s)) }

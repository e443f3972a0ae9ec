package skein

import (
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
)

// A Report says what became of every operation of a server's sources.
type Report struct {
	// Operations counts them all: each is in Fields or in Skips.
	Operations int `json:"operations"`

	Fields []Field      `json:"fields"`
	Skips  []graph.Skip `json:"skips"`

	Relations []Relation `json:"relations"`

	// Masked lists what reads [redacted] whatever its value is. Secrets inside JSON and
	// text are masked too, but are known only once they are read.
	Masked []Mask `json:"masked"`

	// Named are the tools that [Options.Named] gives.
	Named []NamedTool `json:"named"`

	// Warnings are faults that loading worked around, and Notes are advice.
	Warnings []string `json:"warnings"`
	Notes    []string `json:"notes"`
}

// A Field is an operation that is exposed.
type Field struct {
	// Operation is the operation in its source's terms: "GET /notes".
	Operation string `json:"operation"`

	// Address is its domains and its name, joined by dots.
	Address string `json:"address"`

	// Kind is "query" or "mutation".
	Kind string `json:"kind"`
}

// A Mask is a field, a column or the whole reply of a read that is masked.
type Mask struct {
	// Name is the glob that lifts the mask in [Options.Reveal].
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// A NamedTool is an operation of the operator's files.
type NamedTool struct {
	Name string `json:"name"`

	// Kind is "query" or "mutation".
	Kind string `json:"kind"`

	// Place is its file and line.
	Place string `json:"place"`
}

// A Relation is a field of a type that is answered by a read.
type Relation struct {
	// Field is the type and the field, joined by a dot. It is the type alone for
	// the read that fetches what a bare id stands for.
	Field string `json:"field"`

	// Operation and Address identify the read, as in [Field].
	Operation string `json:"operation"`
	Address   string `json:"address"`

	// Evidence says why the relation is believed to hold.
	Evidence string `json:"evidence"`
}

func fieldOf(op *schema.Operation) Field {
	return Field{Operation: op.Def.Origin, Address: op.Address, Kind: op.Kind()}
}

// Report returns what is exposed, and what is left out and why.
func (s *Server) Report() Report {
	g := s.current.Load()
	compiled := g.schema
	r := Report{
		Operations: len(compiled.Operations) + len(compiled.Skips),
		Fields:     make([]Field, len(compiled.Operations)),
		Skips:      append([]graph.Skip{}, compiled.Skips...),
		Warnings:   append([]string{}, compiled.Warnings...),
		Notes:      append([]string{}, compiled.Notes...),
	}
	names := g.engine.Names
	for i := range r.Skips {
		r.Skips[i].Reason = names.In(r.Skips[i].Reason)
	}
	for _, lines := range [][]string{r.Warnings, r.Notes} {
		for i := range lines {
			lines[i] = names.In(lines[i])
		}
	}
	for i, op := range compiled.Operations {
		r.Fields[i] = fieldOf(op)
	}
	r.Masked = []Mask{}
	for _, mask := range compiled.Masks() {
		r.Masked = append(r.Masked, Mask(mask))
	}
	r.Named = make([]NamedTool, len(g.named.all))
	for i, op := range g.named.all {
		r.Named[i] = NamedTool{Name: op.Name, Kind: op.Kind(), Place: op.Place()}
	}
	r.Relations = []Relation{}
	for _, related := range compiled.Relations() {
		field := related.On.Name
		if related.Field != nil {
			field += "." + related.Field.Name
		}
		op := related.Operation
		r.Relations = append(r.Relations, Relation{Field: field, Operation: op.Def.Origin, Address: op.Address, Evidence: related.Def.Evidence})
	}
	return r
}

package optool

import (
	"encoding/json"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/schema"
)

// Variables are those of a document, as the arguments of a tool that runs it.
type Variables []Variable

// A Variable is one of [Variables].
type Variable struct {
	Field *schema.Field

	// Description, if set, is shown in place of Field's, which is someone else's text.
	Description string

	// Default is the value of Field's default, or nil.
	Default json.RawMessage
}

// Input returns the schema of the arguments.
func (vs Variables) Input() *Schema {
	input := &Schema{Type: "object", Properties: map[string]*Schema{}}
	w := writer{room: mostProperties - len(vs)}
	for _, v := range vs {
		f := *v.Field
		f.Default = "" // It is shown as the schema's own.
		if v.Description != "" {
			f.Description = f.Rules
		}
		s := w.field(&f)
		s.setDefault(v.Default)
		if v.Description != "" {
			s.Description = strings.TrimSpace(v.Description + " " + s.Description)
		}
		input.Properties[f.Name] = s
		if v.Field.Required() {
			input.Required = append(input.Required, f.Name)
		}
	}
	return input
}

// setDefault gives a value the form that s asks for, as GraphQL would coerce it.
func (s *Schema) setDefault(value json.RawMessage) {
	switch {
	case len(value) == 0 || string(value) == "null":
	case s.Type == "string" && value[0] != '"':
		s.Default = diag.AppendString(nil, string(value))
	case s.Type == "array" && value[0] != '[':
		s.Default = encode([]json.RawMessage{value})
	default:
		s.Default = value
	}
}

// Request turns a call's arguments into a request for a document that has this effect,
// as [Tool.Request] does.
func (vs Variables) Request(document string, args map[string]json.RawMessage, effect graph.Effect) (engine.Request, diag.List) {
	t := Tool{Effect: effect}
	for _, v := range vs {
		t.params = append(t.params, param{name: v.Field.Name, field: v.Field, required: v.Field.Required()})
	}
	variables, errs := t.variables(args)
	return t.request(document, variables), errs
}

package optool

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/discover"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// A Schema is the part of JSON Schema that every client accepts: it has one
// type, an array has items, and nothing is combined or referred to.
type Schema struct {
	Type        string             `json:"type"`
	Description string             `json:"description,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	graph.Bounds
}

// Objects are written out only so far. Past that they are JSON in a string.
const (
	deepestObject  = 3
	mostProperties = 150
)

const longestDefault = 80

// Input returns the schema of the tool's arguments.
func (t *Tool) Input() *Schema {
	input := &Schema{Type: "object", Properties: map[string]*Schema{}}
	w := writer{room: mostProperties - len(t.params)}
	for _, p := range t.params {
		input.Properties[p.name] = w.field(p.field)
		if p.required {
			input.Required = append(input.Required, p.name)
		}
	}
	if t.selector != "" {
		fields := schema.Names(t.op.Field.Type.Named().AllFields())
		input.Properties[t.selector] = &Schema{
			Type:        "string",
			Description: "Return only these fields, as in a, b.c. Choose from: " + suggest.List(fields, 30) + ".",
		}
	}
	if t.allPages != "" {
		input.Properties[t.allPages] = &Schema{Type: "boolean"}
	}
	return input
}

type writer struct {
	room   int
	within []*schema.Type
}

func (w *writer) field(f *schema.Field) *Schema {
	var bounds graph.Bounds
	if f.Bounds != nil {
		bounds = *f.Bounds
	}
	if f.IsDerived() {
		w = new(writer) // With no room, so that a table's tool does not spell out its neighbours.
	}
	s := w.value(f.Type.Nullable(), bounds)
	s.Description = strings.TrimSpace(discover.AboutField(f, 200, 400) + " " + s.Description)
	// A long default is left out, since a part of one would mislead.
	if f.Default != "" && f.Default != "null" && len(f.Default) <= longestDefault && !strings.Contains(f.Rules, "Default: ") {
		s.Description = strings.TrimSpace(s.Description + " Default: " + f.Default + ".")
	}
	return s
}

func (w *writer) value(t *schema.Type, b graph.Bounds) *Schema {
	s := &Schema{Type: "string"}
	switch {
	case t.Kind == graph.List:
		s.Type, s.MinItems, s.MaxItems = "array", b.MinItems, b.MaxItems
		b.MinItems, b.MaxItems = "", ""
		s.Items = w.value(t.Of.Nullable(), b)
	case t.Kind == graph.Input:
		return w.object(t)
	case t.TakesPaths():
		values := make([]string, len(t.Values))
		for i, v := range t.Values {
			values[i] = v.Name
		}
		s.Description = "A path, or one of " + strings.Join(values, ", ") + "."
	case t.Kind == graph.Enum:
		for _, v := range t.Values {
			s.Values = append(s.Values, json.RawMessage(schema.Quote(v.Name)))
		}
	case t == schema.Boolean:
		s.Type = "boolean"
	case t == schema.Int || t == schema.Float:
		s.Type = "number"
		if t == schema.Int {
			s.Type = "integer"
		}
		s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum = b.Minimum, b.Maximum, b.ExclusiveMinimum, b.ExclusiveMaximum
		s.Values = b.Values
	case t == schema.JSON:
		s.Description = "Any value; write an object or a list as JSON."
	case t.IsText():
		s.Description = t.Description
	default:
		s.MinLength, s.MaxLength, s.Values = b.MinLength, b.MaxLength, b.Values
	}
	return s
}

func (w *writer) object(t *schema.Type) *Schema {
	if len(w.within) >= deepestObject || len(t.Fields) > w.room || slices.Contains(w.within, t) {
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Name + ": " + f.Type.String()
		}
		return &Schema{Type: "string", Description: "A JSON object with " + suggest.List(fields, 12) + "."}
	}
	w.room -= len(t.Fields)
	w.within = append(w.within, t)
	s := &Schema{Type: "object", Properties: map[string]*Schema{}}
	for _, f := range t.Fields {
		s.Properties[f.Name] = w.field(f)
		if f.Required() {
			s.Required = append(s.Required, f.Name)
		}
	}
	w.within = w.within[:len(w.within)-1]
	return s
}

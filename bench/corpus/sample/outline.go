package sample

import (
	"slices"

	"github.com/skein-mcp/skein/bench/corpus/spec"
)

// An Outline says roughly what a schema allows, looking through lists.
type Outline struct {
	// Kinds are the types of its unions' members. A member that says nothing is "".
	Kinds []string

	// HasProperties reports that a member declares a property that a reply may have.
	HasProperties bool
}

// Outline describes a schema.
func (m *Maker) Outline(schema spec.Object) Outline {
	var o Outline
	m.outline(&o, "", 0, schema)
	slices.Sort(o.Kinds)
	o.Kinds = slices.Compact(o.Kinds)
	return o
}

func (m *Maker) outline(o *Outline, within string, depth int, schemas ...any) {
	const branches = 6
	for branch := range branches {
		s := m.flatten(branch, schemas...)
		kind, _ := s.kind()
		switch several, _ := s.first("type").([]any); {
		case len(several) > 2 || len(several) == 2 && !slices.Contains(several, "null"):
			o.Kinds = append(o.Kinds, within+kind, "several")
		case kind == "array" && depth < maxDepth:
			m.outline(o, within+"list of ", depth+1, s.all("items")...)
		case kind == "string" && !s.typed() && s.listed() == nil:
			o.Kinds = append(o.Kinds, "")
		case kind == "object" && s.first("properties") == nil && len(spec.AsObject(s.first("additionalProperties"))) > 0:
			o.Kinds = append(o.Kinds, within+"map object")
		default:
			o.Kinds = append(o.Kinds, within+kind)
		}
		o.HasProperties = o.HasProperties || kind == "object" && m.hasReadable(s)
		if s.first("oneOf") == nil && s.first("anyOf") == nil {
			return
		}
	}
}

func (m *Maker) hasReadable(s flat) bool {
	return slices.ContainsFunc(s, func(part spec.Object) bool {
		for _, property := range part.Object("properties") {
			if !m.flatten(0, property).is("writeOnly") {
				return true
			}
		}
		return false
	})
}

// IsFile reports whether a schema describes a file's content.
func (m *Maker) IsFile(schema spec.Object) bool {
	s := m.flatten(0, schema)
	kind := s.text("type")
	return kind == "file" || (kind == "string" || kind == "") && (s.text("format") == "binary" || s.text("format") == "file")
}

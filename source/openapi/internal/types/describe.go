package types

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi/internal/tree"
)

// Every token of a description is read by a model, so what is added is bounded.
const (
	maxListed       = 200
	maxDefaultBytes = 80
)

const requiredNote = "Required."

func describeSchema(n tree.Node) string { return strings.TrimSpace(n.Get("description").Text()) }

// describe returns the description of a field of type t: the schema's own,
// unless the type has it, and then what the type cannot express.
func (b *Builder) describe(u *usage, t *graph.Type, d direction, required bool) string {
	description, element := u.description, u
	for ; t.Kind == graph.List; t = t.Of {
		element = b.evaluate(element.item)
		if description == "" {
			description = element.description
		}
	}
	if description == t.Description {
		description = ""
	}
	if t.Kind == graph.Scalar {
		description = Sentences(description, b.note(element.shape, d))
	}
	if d == output {
		return description
	}
	if required && u.nullable {
		description = Sentences(description, requiredNote)
	}
	if u.defaultValue.Kind() > tree.Null && !required {
		if literal, ok := u.defaultValue.Literal(maxDefaultBytes); ok {
			if t.Kind == graph.Enum {
				literal = strings.ReplaceAll(literal, `"`, "")
			}
			description = Sentences(description, "Default: "+literal+".")
		}
	}
	return description
}

// Sentences appends a sentence to a text. Either may be empty.
func Sentences(text, sentence string) string {
	switch {
	case text == "" || sentence == "":
		return text + sentence
	case strings.Contains(text, "\n"):
		return text + "\n" + sentence
	case strings.ContainsAny(text[len(text)-1:], ".!?:"):
		return text + " " + sentence
	default:
		return text + ". " + sentence
	}
}

// note says what is lost when s becomes a scalar.
func (b *Builder) note(s *shape, d direction) string {
	listsValues := s.kind != object && len(s.values) > 0
	listsKeys := s.kind == object && d == input && len(s.properties) > 0
	if !listsValues && !listsKeys {
		return ""
	}
	key := typeKey{s, d}
	note, ok := b.notes[key]
	if !ok {
		if listsValues {
			note = listValues(s)
		} else {
			note = b.listKeys(s)
		}
		b.notes[key] = note
	}
	return note
}

func listValues(s *shape) string {
	items := make([]string, len(s.values))
	for i, v := range s.values {
		items[i] = v.text
		if s.kind == text {
			items[i] = strconv.Quote(v.text)
		}
		if v.description != "" {
			items[i] += " (" + strings.TrimSuffix(v.description, ".") + ")"
		}
	}
	if s.openEnum {
		return enumerate("Known values: ", items)
	}
	return enumerate("One of: ", items)
}

var kindNames = map[kind]string{boolean: "Boolean", integer: "Int", number: "Float", text: "String", list: "list", object: "object"}

// listKeys describes an input object that is JSON because it takes any key.
func (b *Builder) listKeys(s *shape) string {
	var items []string
	for _, p := range s.properties {
		u := b.evaluate(p.term)
		if u.readOnly {
			continue
		}
		item := p.name
		if name, ok := kindNames[u.kind]; ok {
			item += ": " + name
		}
		if s.required[p.name] {
			item += "!"
		}
		items = append(items, item)
	}
	return enumerate("Takes any keys, among them ", items)
}

func enumerate(lead string, items []string) string {
	switch more := len(items) - maxListed; {
	case len(items) == 0:
		return ""
	case more > 0:
		return fmt.Sprintf("%s%s and %d more.", lead, strings.Join(items[:maxListed], ", "), more)
	default:
		return lead + strings.Join(items, ", ") + "."
	}
}

package wire

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/upstream"
)

// A value is an argument or a part of one, as compact JSON.
type value = jsontext.Value

// absent reports whether v is omitted or null.
func absent(v value) bool { return len(v) == 0 || v.Kind() == 'n' }

func composite(v value) bool { return v.Kind() == '{' || v.Kind() == '[' }

// A member is a member of an object, or an item of a list, which has no name.
type member struct {
	Name  string
	Value value
}

// membersOf returns the members of an object or the items of a list, in order.
func membersOf(v value) []member {
	var members []member
	for name, inner := range jsonscan.Members(v) {
		members = append(members, member{string(name), inner})
	}
	for item := range jsonscan.Items(v) {
		members = append(members, member{Value: item})
	}
	return members
}

// present returns the members or items of v that are not null.
func present(v value) []member {
	return slices.DeleteFunc(membersOf(v), func(m member) bool { return absent(m.Value) })
}

// textOf returns a string's characters, nothing for null, and the JSON of
// anything else. The result must not be modified.
func textOf(v value) []byte {
	if absent(v) {
		return nil
	}
	return jsonscan.Unquote(v)
}

// textAs returns v written as a media type.
func textAs(v value, mediaType string) []byte {
	if upstream.ClassOf(mediaType) != upstream.JSON {
		return textOf(v)
	}
	// Documents often declare a string and mean JSON written out in it.
	if text := textOf(v); v.Kind() == '"' && composite(text) && upstream.ValidJSON(text) {
		return text
	}
	return v
}

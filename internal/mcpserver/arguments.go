package mcpserver

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/skein-mcp/skein/internal/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// arguments reads a tool's arguments as clients really send them: null and ""
// stand for an omitted one, a list or an object may be wrapped in a string,
// and keys that nobody asks for are ignored. Values stay raw JSON, so numbers
// keep their digits.
type arguments struct {
	values map[string]json.RawMessage

	// mistakes collects what was wrong, to be reported together.
	mistakes diag.List
}

// parse reports whether raw is an object, or stands for an empty one.
func (a *arguments) parse(raw json.RawMessage) bool {
	if raw = unwrap(raw); isEmpty(raw) {
		return true
	}
	if raw[0] != '{' || jsonscan.Value(raw, 0) != len(raw) {
		return false
	}
	a.values = map[string]json.RawMessage{}
	for name, value := range jsonscan.Members(raw) {
		a.values[string(name)] = value
	}
	return true
}

func (a *arguments) mistake(message, hint string) {
	a.mistakes = append(a.mistakes, newProblem(code.BadArgument, message, hint))
}

// has reports whether an argument is more than null or a blank string.
func (a *arguments) has(name string) bool {
	raw := a.values[name]
	return !jsonscan.IsNull(raw) && len(bytes.TrimSpace(jsonscan.Unquote(raw))) > 0
}

// text returns a string argument, or "" if it is omitted.
func (a *arguments) text(name string) string {
	s, ok := asString(a.values[name])
	if !ok && a.has(name) {
		a.mistake(name+" must be a string", "Send "+name+" as one JSON string.")
	}
	return s
}

// object returns an object argument, or nil if it is omitted.
func (a *arguments) object(name string) json.RawMessage {
	raw := unwrap(a.values[name])
	if isEmpty(raw) {
		return nil
	}
	const hint = `Send an object such as {"id": 1}, as it is or in a string.`
	if raw[0] != '{' {
		a.mistake(name+" must be a JSON object", hint)
		return nil
	}
	if err := json.Unmarshal(raw, new(struct{})); err != nil {
		a.mistake(name+" is not valid JSON: "+err.Error(), hint)
		return nil
	}
	return raw
}

// list returns an argument that is a list of names, which may also be one
// string with commas or spaces between them.
func (a *arguments) list(name string) []string {
	raw := unwrap(a.values[name])
	if isEmpty(raw) {
		return nil
	}
	var items []string
	if json.Unmarshal(raw, &items) != nil {
		s, ok := asString(a.values[name])
		if !ok {
			a.mistake(name+" must be a list of strings", `Send a list such as ["posts", "Post"].`)
			return nil
		}
		items = []string{s}
	}
	return strings.FieldsFunc(strings.Join(items, ","), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`,[]"'`, r)
	})
}

// unwrap returns what a JSON string holds, and any other value as it is. The
// model and its client may each have wrapped it. The result may not be JSON.
func unwrap(raw json.RawMessage) json.RawMessage {
	for range 2 {
		if s, ok := asString(raw); ok {
			raw = bytes.TrimSpace([]byte(s))
		}
	}
	return raw
}

func asString(raw json.RawMessage) (s string, ok bool) {
	if jsonscan.Peek(raw, 0) != '"' || jsonscan.Value(raw, 0) != len(raw) {
		return "", false
	}
	return strings.ToValidUTF8(string(jsonscan.Unquote(raw)), "\ufffd"), true
}

// isEmpty includes [], which is how some languages encode an empty map.
func isEmpty(raw json.RawMessage) bool {
	return len(raw) == 0 || string(raw) == "null" || string(raw) == "[]"
}

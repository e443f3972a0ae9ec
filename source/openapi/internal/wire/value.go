package wire

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/internal/upstream"
)

// A value is an argument or a part of one, as compact JSON.
type value = jsontext.Value

// absent reports whether v is omitted or null.
func absent(v value) bool { return len(v) == 0 || v.Kind() == 'n' }

func composite(v value) bool { return v.Kind() == '{' || v.Kind() == '[' }

// present returns the members or items of v that are not null.
func present(v value) []upstream.Member {
	return slices.DeleteFunc(upstream.Members(v), func(m upstream.Member) bool { return absent(m.Value) })
}

// textOf returns a string's characters, nothing for null, and the JSON of
// anything else. The result must not be modified.
func textOf(v value) []byte {
	switch {
	case absent(v):
		return nil
	case v.Kind() != '"':
		return v
	case len(v) >= 2 && bytes.IndexByte(v, '\\') < 0:
		return v[1 : len(v)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, v) // A lone surrogate becomes U+FFFD.
	return text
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

func quote(dst, text []byte) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // Invalid UTF-8 becomes U+FFFD.
	return dst
}

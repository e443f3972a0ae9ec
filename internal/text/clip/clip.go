// Package clip shortens text that someone else wrote.
package clip

import (
	"strings"
	"unicode/utf8"
)

// ExcerptBytes is how much of a text an error may quote.
const ExcerptBytes = 120

// To returns at most limit bytes of text, in whole characters, and then an ellipsis
// if anything is left out. Each run of bytes that is not UTF-8 becomes a "?".
func To[T string | []byte](text T, limit int) string {
	if len(text) <= limit {
		return strings.ToValidUTF8(string(text), "?")
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return To(text[:limit], limit) + "…"
}

// Excerpt shortens text to what an error may quote.
func Excerpt[T string | []byte](text T) string { return To(text, ExcerptBytes) }

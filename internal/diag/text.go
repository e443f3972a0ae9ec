package diag

import "unicode/utf8"

// Prefix returns at most limit bytes of text, without cutting a character.
func Prefix[T string | []byte](text T, limit int) T {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// ClipTo is [Prefix], with an ellipsis if anything is left out.
func ClipTo[T string | []byte](text T, limit int) string {
	if len(text) <= limit {
		return string(text)
	}
	return string(Prefix(text, limit)) + "…"
}

// Excerpt is how many bytes of a text an error may quote.
const Excerpt = 120

// Clip shortens text to what an error may quote.
func Clip[T string | []byte](text T) string { return ClipTo(text, Excerpt) }

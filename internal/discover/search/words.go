package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// longestWord bounds a word in bytes. A longer run of letters is a hash or the like.
const longestWord = 40

// words yields the words of prose or of an identifier, as they are written:
// "listHTTPRoutes_v2" has list, HTTP, Routes and v2.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, prev := -1, rune(0)
		for i, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
			if start >= 0 && (!inWord || startsWord(prev, text[i:])) {
				if i-start <= longestWord && !yield(text[start:i]) {
					return
				}
				start = -1
			}
			if inWord && start < 0 {
				start = i
			}
			prev = r
		}
		if start >= 0 && len(text)-start <= longestWord {
			yield(text[start:])
		}
	}
}

// startsWord reports whether the letter or digit at the start of text begins a
// new word, when it comes after prev.
func startsWord(prev rune, text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	rest := text[size:]
	if r >= unspacedFrom && (unspaced(r) || unspaced(prev)) {
		return true
	}
	if !unicode.IsUpper(r) {
		return false
	}
	if !unicode.IsUpper(prev) {
		return unicode.IsLower(prev) || startsLower(rest)
	}
	pluralAcronym := strings.HasPrefix(rest, "s") && !startsLower(rest[1:])
	return startsLower(rest) && !pluralAcronym
}

func startsLower(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLower(r)
}

const unspacedFrom = 0x3040

// unspaced reports whether r is of a script that puts no spaces between words,
// so that each character is best taken as one.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// markup matches what a description holds besides prose: tags, the targets of
// links, and addresses.
var markup = lazy.Regexp(`<[^<>]*>|\]\([^()]*\)?|https?://\S*`)

// prose returns the start of a description, without markup.
func prose(text string, limit int) string {
	if text = clip(text, 2*limit); strings.ContainsAny(text, "<]/") {
		text = markup().ReplaceAllLiteralString(text, " ")
	}
	return clip(text, limit)
}

// clip cuts text to at most limit bytes, between words if it can.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if i := strings.LastIndexByte(text[:limit+1], ' '); i > 0 {
		return text[:i]
	}
	return diag.Prefix(text, limit)
}

// mainClause returns a summary without what follows a comma or is in brackets, as
// in "List posts, oldest first". A comma among its first words is in a list of verbs.
func mainClause(summary string) string {
	if i := strings.IndexAny(summary, ",(;"); i >= 0 && strings.Contains(summary[:i], " ") {
		return summary[:i]
	}
	return summary
}

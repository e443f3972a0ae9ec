package names

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words yields the words of prose or of an identifier, as they are written:
// "listHTTPRoutes_v2" has list, HTTP, Routes and v2.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, prev := -1, rune(0)
		for i, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
			if start >= 0 && (!inWord || startsWord(prev, text[i:])) {
				if !yield(text[start:i]) {
					return
				}
				start = -1
			}
			if inWord && start < 0 {
				start = i
			}
			prev = r
		}
		if start >= 0 {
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

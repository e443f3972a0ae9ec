package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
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
			if start >= 0 && (!inWord || startsWord(prev, r, text[i+utf8.RuneLen(r):])) {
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

// startsWord reports whether r, between prev and rest, begins a new word.
func startsWord(prev, r rune, rest string) bool {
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

// stem returns the form that a lower-case word shares with its inflections.
func stem(word string) string {
	return english.Stem(word, true)
}

// stems returns the stems of the words of text that carry meaning.
func stems(text string) []string {
	var all []string
	for word := range words(text) {
		if word = strings.ToLower(word); !english.IsStopWord(word) {
			all = append(all, stem(word))
		}
	}
	return all
}

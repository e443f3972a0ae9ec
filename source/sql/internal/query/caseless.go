package query

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsASCII reports whether a pattern is one whose case every database can ignore.
func IsASCII(pattern string) bool {
	return !strings.ContainsFunc(pattern, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Caseless is for a [Comparer]. It rewrites a pattern for LIKE in another syntax, given
// what stands there for any text, for any character, and for one of a character's cases.
func Caseless(pattern, anyText, anyCharacter string, oneOf func(cases []rune) string) string {
	var out strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case escaped || !strings.ContainsRune(`\%_`, r):
			out.WriteString(oneOf(casesOf(r)))
		case r == '%':
			out.WriteString(anyText)
		case r == '_':
			out.WriteString(anyCharacter)
		}
		escaped = !escaped && r == '\\'
	}
	return out.String()
}

// casesOf returns a character in each of its cases. It leaves out signs such as the
// Kelvin's, which a database whose encoding is not Unicode would refuse.
func casesOf(r rune) []rune {
	const letterlike = "\u017F\u2126\u212A\u212B"
	cases := []rune{r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if !strings.ContainsRune(letterlike, other) {
			cases = append(cases, other)
		}
	}
	return cases
}

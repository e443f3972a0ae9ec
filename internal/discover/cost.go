package discover

import "unicode/utf8"

// cost estimates the tokens of a text, erring high. Counting bytes would not
// do: prose takes five to a token, and identifiers or Chinese under three.
func cost(text string) int {
	tokens := 0
	for i := 0; i < len(text); {
		start, c := i, text[i]
		i++
		switch {
		case c >= utf8.RuneSelf:
			if utf8.RuneStart(c) {
				tokens++
			}
		case isLetter(c):
			i = skip(text, i, isLower)
			tokens += 1 + (i-start-1)/8
		case isDigit(c):
			i = skip(text, i, isDigit)
			tokens += 1 + (i-start-1)/3
		case c == ' ' && i < len(text) && !isDigit(text[i]), c == '_' && i < len(text) && isLower(text[i]):
			// It joins the token that follows.
		default:
			i = skip(text, i, isMark)
			tokens += 1 + (i-start-1)/3
		}
	}
	return tokens
}

func skip(text string, i int, while func(byte) bool) int {
	for i < len(text) && while(text[i]) {
		i++
	}
	return i
}

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isMark(c byte) bool   { return c < utf8.RuneSelf && c != ' ' && !isLetter(c) && !isDigit(c) }

// paginate splits items into pages that each cost at most budget, or hold one.
func paginate(items []string, budget int) [][]string {
	var pages [][]string
	start, spent := 0, 0
	for i, item := range items {
		c := cost(item)
		if spent+c > budget && i > start {
			pages, start, spent = append(pages, items[start:i]), i, 0
		}
		spent += c
	}
	return append(pages, items[start:])
}

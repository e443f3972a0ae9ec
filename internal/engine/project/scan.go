package project

import (
	"encoding/binary"
	"math/bits"
)

// The functions here find where a piece of JSON ends, checking its syntax but
// not its UTF-8. Each takes the offset of the piece and returns the offset
// after it, or bad. They are ours because passing over unselected values is
// most of the engine's work, and a general decoder does it at under half the
// speed: BenchmarkSkip compares them.

// bad is the offset that reports a syntax error.
const bad = -1

func skipSpace(data []byte, i int) int {
	for i < len(data) && data[i] <= ' ' && (data[i] == ' ' || data[i] == '\n' || data[i] == '\t' || data[i] == '\r') {
		i++
	}
	return i
}

// peek returns the byte at i, or 0 at the end.
func peek(data []byte, i int) byte {
	if uint(i) < uint(len(data)) {
		return data[i]
	}
	return 0
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// skipString passes over the string whose quote is at i, eight bytes at a time,
// and reports whether it holds an escape.
func skipString(data []byte, i int) (end int, escaped bool) {
	for i++; i < len(data); {
		if i+8 <= len(data) {
			word := binary.LittleEndian.Uint64(data[i:])
			// The lowest bit set marks the first quote, backslash or control.
			quotes, backslashes, controls := (word^(lowBits*'"'))-lowBits, (word^(lowBits*'\\'))-lowBits, word-lowBits*' '
			stops := (quotes | backslashes | controls) &^ word & highBits
			if stops == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(stops) / 8
		}
		switch c := data[i]; {
		case c == '"':
			return i + 1, escaped
		case c == '\\':
			if i, escaped = skipEscape(data, i), true; i == bad {
				return bad, false
			}
		case c < ' ':
			return bad, false
		default:
			i++
		}
	}
	return bad, false
}

func skipEscape(data []byte, i int) int {
	switch peek(data, i+1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 2
	case 'u':
		for j := i + 2; j < i+6; j++ {
			if c := peek(data, j); !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'f') {
				return bad
			}
		}
		return i + 6
	}
	return bad
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// skipDigits passes over one digit or more.
func skipDigits(data []byte, i int) int {
	start := i
	for i < len(data) && isDigit(data[i]) {
		i++
	}
	if i == start {
		return bad
	}
	return i
}

func skipNumber(data []byte, i int) int {
	if peek(data, i) == '-' {
		i++
	}
	if peek(data, i) == '0' {
		i++
	} else {
		i = skipDigits(data, i)
	}
	if peek(data, i) == '.' {
		i = skipDigits(data, i+1)
	}
	if peek(data, i)|0x20 == 'e' {
		if c := peek(data, i+1); c == '+' || c == '-' {
			i++
		}
		i = skipDigits(data, i+1)
	}
	return i
}

func skipWord(data []byte, i int, word string) int {
	if end := i + len(word); end <= len(data) && string(data[i:end]) == word {
		return end
	}
	return bad
}

func skipValue(data []byte, i int) int {
	switch peek(data, i) {
	case '"':
		i, _ = skipString(data, i)
		return i
	case '{', '[':
		return skipContainer(data, i)
	case 't':
		return skipWord(data, i, "true")
	case 'f':
		return skipWord(data, i, "false")
	case 'n':
		return skipWord(data, i, "null")
	case 0:
		return bad
	default:
		return skipNumber(data, i)
	}
}

// skipKey passes over a member's name and colon, to the start of its value.
func skipKey(data []byte, i int) (value, nameEnd int, escaped bool) {
	if peek(data, i) != '"' {
		return bad, bad, false
	}
	if nameEnd, escaped = skipString(data, i); nameEnd == bad {
		return bad, bad, false
	}
	if i = skipSpace(data, nameEnd); peek(data, i) != ':' {
		return bad, bad, false
	}
	return skipSpace(data, i+1), nameEnd, escaped
}

// skipContainer passes over an object or an array. It does not recur, so no
// nesting can exhaust the stack.
func skipContainer(data []byte, i int) int {
	closers := make([]byte, 0, 32)
	for {
		if c := peek(data, i); c == '{' || c == '[' {
			closer := c + 2 // In ASCII, for both kinds of bracket.
			if i = skipSpace(data, i+1); peek(data, i) != closer {
				if closers = append(closers, closer); closer == '}' {
					i, _, _ = skipKey(data, i)
				}
				continue
			}
			i++
		} else if i = skipValue(data, i); i == bad {
			return bad
		}
		// A value has ended: close what it was the last of, then take a comma.
		for {
			if len(closers) == 0 {
				return i
			}
			if i = skipSpace(data, i); peek(data, i) != closers[len(closers)-1] {
				break
			}
			closers, i = closers[:len(closers)-1], i+1
		}
		if peek(data, i) != ',' {
			return bad
		}
		if i = skipSpace(data, i+1); closers[len(closers)-1] == '}' {
			i, _, _ = skipKey(data, i)
		}
	}
}

// appendCompact appends valid JSON without the white space between its tokens.
func appendCompact(out, value []byte) []byte {
	start := 0
	for i := 0; i < len(value); {
		switch c := value[i]; {
		case c == '"':
			i, _ = skipString(value, i)
		case c <= ' ':
			out = append(out, value[start:i]...)
			i = skipSpace(value, i)
			start = i
		default:
			i++
		}
	}
	return append(out, value[start:]...)
}

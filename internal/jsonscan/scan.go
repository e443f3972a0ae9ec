// Package jsonscan finds its way through JSON without decoding it.
//
// [Space], [Key] and [Value] take the offset of a piece of JSON and return the
// offset after it, or [Bad]. They check syntax but not UTF-8. They are ours
// because passing over unselected values is most of the engine's work, and a
// general decoder is slower at it: BenchmarkSkip compares them.
package jsonscan

import (
	"encoding/binary"
	"math/bits"
)

// Bad is the offset that reports a syntax error.
const Bad = -1

// Space passes over white space.
func Space(data []byte, i int) int {
	for i < len(data) && data[i] <= ' ' && (data[i] == ' ' || data[i] == '\n' || data[i] == '\t' || data[i] == '\r') {
		i++
	}
	return i
}

// Peek returns the byte at i, or 0 at the end.
func Peek(data []byte, i int) byte {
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
			i, escaped = skipEscape(data, i), true
			if i == Bad {
				return Bad, false
			}
		case c < ' ':
			return Bad, false
		default:
			i++
		}
	}
	return Bad, false
}

func skipEscape(data []byte, i int) int {
	switch Peek(data, i+1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 2
	case 'u':
		for j := i + 2; j < i+6; j++ {
			if c := Peek(data, j); !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'f') {
				return Bad
			}
		}
		return i + 6
	}
	return Bad
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// skipDigits passes over one digit or more.
func skipDigits(data []byte, i int) int {
	start := i
	for i < len(data) && isDigit(data[i]) {
		i++
	}
	if i == start {
		return Bad
	}
	return i
}

func skipNumber(data []byte, i int) int {
	if Peek(data, i) == '-' {
		i++
	}
	if Peek(data, i) == '0' {
		i++
	} else {
		i = skipDigits(data, i)
	}
	if Peek(data, i) == '.' {
		i = skipDigits(data, i+1)
	}
	if Peek(data, i)|0x20 == 'e' {
		if c := Peek(data, i+1); c == '+' || c == '-' {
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
	return Bad
}

// Value passes over any value.
func Value(data []byte, i int) int {
	switch Peek(data, i) {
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
		return Bad
	default:
		return skipNumber(data, i)
	}
}

// Key passes over a member's name and colon, to the start of its value.
func Key(data []byte, i int) (value, nameEnd int, escaped bool) {
	if Peek(data, i) != '"' {
		return Bad, Bad, false
	}
	nameEnd, escaped = skipString(data, i)
	if nameEnd == Bad {
		return Bad, Bad, false
	}
	i = Space(data, nameEnd)
	if Peek(data, i) != ':' {
		return Bad, Bad, false
	}
	return Space(data, i+1), nameEnd, escaped
}

// skipContainer passes over an object or an array. It does not recur, so no
// nesting can exhaust the stack.
func skipContainer(data []byte, i int) int {
	closers := make([]byte, 0, 32)
	for {
		if c := Peek(data, i); c == '{' || c == '[' {
			closer := c + 2 // In ASCII, for both kinds of bracket.
			i = Space(data, i+1)
			if Peek(data, i) != closer {
				closers = append(closers, closer)
				if closer == '}' {
					i, _, _ = Key(data, i)
				}
				continue
			}
			i++
		} else if i = Value(data, i); i == Bad {
			return Bad
		}
		// A value has ended: close what it was the last of, then take a comma.
		for {
			if len(closers) == 0 {
				return i
			}
			i = Space(data, i)
			if Peek(data, i) != closers[len(closers)-1] {
				break
			}
			closers, i = closers[:len(closers)-1], i+1
		}
		if Peek(data, i) != ',' {
			return Bad
		}
		i = Space(data, i+1)
		if closers[len(closers)-1] == '}' {
			i, _, _ = Key(data, i)
		}
	}
}

// AppendCompact appends valid JSON without the white space between its tokens.
func AppendCompact(out, value []byte) []byte {
	start := 0
	for i := 0; i < len(value); {
		switch c := value[i]; {
		case c == '"':
			i, _ = skipString(value, i)
		case c <= ' ':
			out = append(out, value[start:i]...)
			i = Space(value, i)
			start = i
		default:
			i++
		}
	}
	return append(out, value[start:]...)
}

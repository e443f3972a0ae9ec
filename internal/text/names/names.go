// Package names turns a backend's names into GraphQL's.
package names

import (
	"fmt"
	"hash/fnv"
	"strings"
)

// IsLegal reports whether s can be used in a schema as it is.
func IsLegal(s string) bool {
	if s == "" || isDigit(s[0]) || strings.HasPrefix(s, "__") {
		return false
	}
	for i := range len(s) {
		if !isNameByte(s[i]) {
			return false
		}
	}
	return true
}

// IsLegalEnumValue reports whether s can be an enum value as it is.
func IsLegalEnumValue(s string) bool {
	return IsLegal(s) && s != "true" && s != "false" && s != "null"
}

// Legal returns s if it is legal, and otherwise the nearest name that is.
func Legal(s string) string {
	if IsLegal(s) {
		return s
	}
	rest := s
	name := make([]byte, 0, len(s)+len("minus_"))
	if len(s) > 1 && isDigit(s[1]) {
		switch s[0] {
		case '+':
			name, rest = append(name, "plus_"...), s[1:]
		case '-':
			name, rest = append(name, "minus_"...), s[1:]
		}
	}
	inRun := false
	for i := range len(rest) {
		if !isNameByte(rest[i]) {
			inRun = true
			continue
		}
		if inRun {
			name, inRun = append(name, '_'), false
		}
		name = append(name, rest[i])
	}
	if len(name) == 0 {
		return "_" + Suffix(s)
	}
	if isDigit(name[0]) {
		return "_" + string(name)
	}
	for len(name) > 1 && name[0] == '_' && name[1] == '_' {
		name = name[1:]
	}
	return string(name)
}

// Suffix returns four characters that depend on key alone, so a name that ends
// in them stays the same whatever else a description gains or loses.
func Suffix(key string) string {
	h := fnv.New32a()
	_, _ = h.Write([]byte(key)) // A hash never fails to write.
	sum := h.Sum32()
	return fmt.Sprintf("%04x", (sum>>16^sum)&0xffff)
}

// Pascal joins the words of s, each with a capital: "list-open_items" gives
// "ListOpenItems". The result is empty if s has no letter or digit in ASCII.
func Pascal(s string) string {
	name := make([]byte, 0, len(s))
	startsWord := true
	for i := range len(s) {
		c := s[i]
		if !isNameByte(c) || c == '_' {
			startsWord = true
			continue
		}
		if startsWord && 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		name, startsWord = append(name, c), false
	}
	return string(name)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return c == '_' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// Fold makes snake_case and camelCase spellings of a name equal.
func Fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

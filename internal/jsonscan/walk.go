package jsonscan

import (
	"bytes"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// The functions here walk a value without copying it. They stop quietly at a
// syntax error, and at a value of another kind than they expect.

// Members yields the names and values of an object.
func Members(data []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for i, lead := Space(data, 0), byte('{'); Peek(data, i) == lead; lead = ',' {
			i = Space(data, i+1)
			start, nameEnd, _ := Key(data, i)
			end := Value(data, start)
			if end == Bad || !yield(Unquote(data[i:nameEnd]), data[start:end]) {
				return
			}
			i = Space(data, end)
		}
	}
}

// Items yields the elements of an array.
func Items(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i, lead := Space(data, 0), byte('['); Peek(data, i) == lead; lead = ',' {
			i = Space(data, i+1)
			end := Value(data, i)
			if end == Bad || !yield(data[i:end]) {
				return
			}
			i = Space(data, end)
		}
	}
}

// Get returns the value at a path of member names, or nil if there is none. Of
// two members with one name, the last counts. The result is a part of data.
func Get(data []byte, path ...string) []byte {
	for _, want := range path {
		var found []byte
		for name, value := range Members(data) {
			if string(name) == want {
				found = value
			}
		}
		data = found
	}
	return bytes.TrimSpace(data)
}

// Unquote returns the text of a string, and any other value as it is written.
func Unquote(value []byte) []byte {
	switch {
	case len(value) < 2 || value[0] != '"':
		return value
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // Bad UTF-8 is replaced.
	return text
}

// IsNull reports whether a value is null or missing.
func IsNull(value []byte) bool { return len(value) == 0 || value[0] == 'n' }

// Replace returns data with with in place of part, which Get, Members or Items
// found in it.
func Replace(data, part, with []byte) []byte {
	start := cap(data) - cap(part)
	return bytes.Join([][]byte{data[:start], with, data[start+len(part):]}, nil)
}

// Array returns the array of the given values.
func Array(items [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}

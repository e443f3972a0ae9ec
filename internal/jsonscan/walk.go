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
		eachMember(data, 0, func(name []byte, start, end int) bool { return yield(name, data[start:end]) })
	}
}

// eachMember yields the name of each member of the object at i, and where its value lies.
func eachMember(data []byte, i int, yield func(name []byte, start, end int) bool) {
	i = Space(data, i)
	for lead := byte('{'); Peek(data, i) == lead; lead = ',' {
		i = Space(data, i+1)
		start, nameEnd, _ := Key(data, i)
		end := Value(data, start)
		if end == Bad || !yield(Unquote(data[i:nameEnd]), start, end) {
			return
		}
		i = Space(data, end)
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
	start, end := locate(data, path)
	return bytes.TrimSpace(data[start:end])
}

// Set returns a copy of data with value in place of what [Get] finds at the path. If it
// finds nothing, Set returns data.
func Set(data, value []byte, path ...string) []byte {
	start, end := locate(data, path)
	if start == end {
		return data
	}
	return slices.Concat(data[:start], value, data[end:])
}

// locate returns where the value at a path lies, which is nowhere if start equals end.
func locate(data []byte, path []string) (start, end int) {
	end = len(data)
	for _, want := range path {
		object, from := data[:end], start
		start, end = 0, 0
		eachMember(object, from, func(name []byte, valueStart, valueEnd int) bool {
			if string(name) == want {
				start, end = valueStart, valueEnd
			}
			return true
		})
	}
	return start, end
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

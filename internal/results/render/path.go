// Package render shows a JSON value in fewer tokens than JSON takes: whole as a
// [Table], or in brief as an [Outline] and a [Preview].
//
// Every function takes valid, compact JSON and keeps its digits. Places in a
// value are written as paths, such as data.posts[3].title, which [Find] reads.
package render

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// maxDepth bounds how far a value is taken apart, and so the passes over it.
const maxDepth = 16

// label returns a member's name, quoted unless it cannot be misread.
func label(name []byte) string {
	odd := func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}
	// A leading hyphen is a formula to a spreadsheet, and only in quotes can it be escaped.
	if len(name) == 0 || name[0] == '-' || bytes.ContainsFunc(name, odd) {
		return string(diag.AppendString(nil, string(name)))
	}
	return string(name)
}

// Join returns the path of a member of the object at path.
func Join(path string, name []byte) string {
	if path == "" {
		return label(name)
	}
	return path + "." + label(name)
}

var pathStep = lazy.Regexp(`"(?:[^"\\]|\\.)*"|[^.\[\]"]+`)

// Find returns the part of value at a path. An index may be written as [3] or
// .3, and an odd name in quotes. The error says what is there instead.
func Find(value []byte, path string) ([]byte, error) {
	at := "the top"
	for _, span := range pathStep().FindAllStringIndex(path, -1) {
		step := string(jsonscan.Unquote([]byte(path[span[0]:span[1]])))
		next := child(value, step)
		if next == nil {
			return nil, fmt.Errorf("there is no %s at %s, which is %s", clip.Excerpt(step), at, describe(value))
		}
		value, at = next, clip.Excerpt(path[:span[1]])
		if strings.HasPrefix(path[span[1]:], "]") {
			at += "]"
		}
	}
	return value, nil
}

func child(value []byte, step string) []byte {
	if kind(value) != '[' {
		return jsonscan.Get(value, step)
	}
	index, err := strconv.Atoi(step)
	if err != nil {
		return nil
	}
	for item := range jsonscan.Items(value) {
		if index == 0 {
			return item
		}
		index--
	}
	return nil
}

func describe(value []byte) string {
	switch kind(value) {
	case '[':
		return fmt.Sprintf("a list of %d, indexed from 0", Length(value))
	case '{':
		var names []string
		for name := range jsonscan.Members(value) {
			names = append(names, clip.Excerpt(label(name)))
		}
		return "an object with {" + suggest.List(names, 20) + "}"
	default:
		return clip.Excerpt(value)
	}
}

// Length returns the number of items in a list.
func Length(list []byte) (n int) {
	for range jsonscan.Items(list) {
		n++
	}
	return n
}

func kind(value []byte) byte { return jsonscan.Peek(value, 0) }

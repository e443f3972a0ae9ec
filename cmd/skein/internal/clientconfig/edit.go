package clientconfig

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skein-mcp/skein/internal/diag"
)

// A document is JSON, perhaps with comments and trailing commas, and its layout.
type document struct {
	text []byte
	root hujson.Value

	// newline ends a line, and step is one level of indentation.
	newline, step string
}

var (
	position    = regexp.MustCompile(`line \d+, column \d+`)
	firstIndent = regexp.MustCompile(`(?m)^([ \t]+)"`)
)

func parse(text []byte) (*document, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	// The parser takes no comment that the file's end cuts off.
	root, err := hujson.Parse(slices.Concat(text, []byte("\n")))
	if err != nil {
		return nil, fmt.Errorf("it is not JSON at %s; correct it, or use --print", cmp.Or(position.FindString(err.Error()), "its start"))
	}
	doc := &document{text: text, root: root, newline: "\n", step: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		doc.newline = "\r\n"
	}
	if match := firstIndent.FindSubmatch(text); match != nil {
		doc.step = string(match[1])
	}
	return doc, nil
}

// member returns the value of a key, or nil. Of a repeated key, clients read the last.
func member(v *hujson.Value, key string) *hujson.Value {
	if v == nil {
		return nil
	}
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return nil
	}
	for i, m := range slices.Backward(object.Members) {
		if name, ok := m.Name.Value.(hujson.Literal); ok && name.String() == key {
			return &object.Members[i].Value
		}
	}
	return nil
}

// set returns text with some JSON at a path of keys, adding the objects on the way.
func set(text []byte, path []string, value []byte) ([]byte, error) {
	doc, err := parse(text)
	if err != nil {
		return nil, err
	}
	at := &doc.root
	for depth, key := range path {
		object, ok := at.Value.(*hujson.Object)
		if !ok {
			place := cmp.Or(strings.Join(path[:depth], "."), "its top level")
			return nil, errors.New(place + " is not a JSON object; correct it, or use --print")
		}
		next := member(at, key)
		if next == nil {
			return set(doc.addMember(at, object, key, depth), path, value)
		}
		at = next
	}
	return slices.Concat(doc.text[:at.StartOffset], value, doc.text[at.EndOffset:]), nil
}

// addMember ends an object with a key whose value is an empty object. The
// comments that follow the last member stay with it.
func (d *document) addMember(at *hujson.Value, object *hujson.Object, key string, depth int) []byte {
	closing := at.EndOffset - 1
	end := len(bytes.TrimRight(d.text[:closing], " \t\r\n"))
	added := d.newline + strings.Repeat(d.step, depth+1) + string(diag.AppendString(nil, key)) + ": {}"
	if !bytes.Contains(d.text[end:closing], []byte("\n")) {
		added += d.newline + strings.Repeat(d.step, depth)
	}
	comma, commaAt := "", end
	// The parser marks a trailing comma by an AfterExtra that is not nil.
	if n := len(object.Members); n > 0 && object.Members[n-1].Value.AfterExtra == nil {
		comma, commaAt = ",", object.Members[n-1].Value.EndOffset
	}
	return slices.Concat(d.text[:commaAt], []byte(comma), d.text[commaAt:end], []byte(added), d.text[end:])
}

// quoteList writes a list on one line.
func quoteList(list []string) []byte {
	var items [][]byte
	for _, item := range list {
		items = append(items, diag.AppendString(nil, item))
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(items, []byte(", ")))
}

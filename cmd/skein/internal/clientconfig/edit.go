package clientconfig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A document is JSON, perhaps with comments and trailing commas, and its layout.
type document struct {
	text []byte
	root hujson.Value

	// newline ends a line, and step is one level of indentation.
	newline, step string
}

var (
	byteOrderMark = []byte("\ufeff")
	position      = regexp.MustCompile(`line \d+, column \d+`)
	firstIndent   = regexp.MustCompile(`(?m)^([ \t]+)"`)
)

func parse(text []byte) (*document, error) {
	if len(bytes.TrimSpace(bytes.TrimPrefix(text, byteOrderMark))) == 0 {
		text = []byte("{}\n")
	}
	// The parser takes no byte-order mark, nor a comment that the file's end cuts off.
	readable := slices.Concat(text, []byte("\n"))
	if bytes.HasPrefix(text, byteOrderMark) {
		copy(readable, "   ")
	}
	root, err := hujson.Parse(readable)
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

// set returns text with value at a path of keys, adding the objects on the way.
func set(text []byte, path []string, value any) ([]byte, error) {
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
	return slices.Concat(doc.text[:at.StartOffset], encode(value), doc.text[at.EndOffset:]), nil
}

// addMember ends an object with a key whose value is an empty object. The
// comments that follow the last member stay with it.
func (d *document) addMember(at *hujson.Value, object *hujson.Object, key string, depth int) []byte {
	closing := at.EndOffset - 1
	end := len(bytes.TrimRight(d.text[:closing], " \t\r\n"))
	added := d.newline + strings.Repeat(d.step, depth+1) + string(encode(key)) + ": {}"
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

// encode writes a string, or a list of strings on one line.
func encode(value any) []byte {
	if list, ok := value.([]string); ok {
		items := make([][]byte, len(list))
		for i, item := range list {
			items[i] = encode(item)
		}
		return slices.Concat([]byte("["), bytes.Join(items, []byte(", ")), []byte("]"))
	}
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // Strings always encode.
	return bytes.TrimSpace(b.Bytes())
}

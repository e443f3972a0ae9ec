// Package spec reads an API description without any of Skein's code, so that
// what Skein makes of one can be checked against it.
//
// Start with [Parse]. Values are plain JSON: map[string]any, []any, string,
// json.Number, bool and nil. No reference that leaves the document is followed.
package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// An Object is a JSON object. Its methods give zero values for what is absent
// or of another kind.
type Object map[string]any

// AsObject returns nil unless v is an object.
func AsObject(v any) Object {
	if o, ok := v.(Object); ok {
		return o
	}
	m, _ := v.(map[string]any)
	return m
}

// Object returns a member that is an object.
func (o Object) Object(key string) Object { return AsObject(o[key]) }

// List returns a member that is an array.
func (o Object) List(key string) []any { list, _ := o[key].([]any); return list }

// Text returns a member that is a string.
func (o Object) Text(key string) string { text, _ := o[key].(string); return text }

// Is reports whether a member is true.
func (o Object) Is(key string) bool { is, _ := o[key].(bool); return is }

// Has reports whether a member is present.
func (o Object) Has(key string) bool { _, ok := o[key]; return ok }

// Keys returns the members' names, sorted.
func (o Object) Keys() []string { return slices.Sorted(maps.Keys(o)) }

// A Document is one description.
type Document struct {
	Root Object
}

// Parse reads JSON or YAML.
func Parse(content []byte) (*Document, error) {
	root, err := DecodeJSON(content)
	if err != nil {
		var node yaml.Node
		if err := yaml.Unmarshal(content, &node); err != nil {
			return nil, fmt.Errorf("neither JSON nor YAML: %w", err)
		}
		root = fromYAML(&node)
	}
	return &Document{Root: AsObject(root)}, nil
}

// DecodeJSON decodes one value, keeping the digits of its numbers.
func DecodeJSON(content []byte) (v any, err error) {
	dec := json.NewDecoder(bytes.NewReader(content))
	dec.UseNumber()
	if err = dec.Decode(&v); err == nil && dec.More() {
		err = fmt.Errorf("text follows the value at byte %d", dec.InputOffset())
	}
	return v, err
}

// EncodeJSON returns compact JSON with sorted keys and no needless escapes.
func EncodeJSON(v any) []byte {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err) // Plain JSON values always encode.
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// fromYAML keeps keys and dates as the strings that they are in JSON.
func fromYAML(n *yaml.Node) any {
	switch n.Kind {
	case yaml.DocumentNode:
		return fromYAML(n.Content[0])
	case yaml.AliasNode:
		return fromYAML(n.Alias)
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = fromYAML(item)
		}
		return list
	case yaml.MappingNode:
		object := map[string]any{}
		for pair := range slices.Chunk(n.Content, 2) {
			object[pair[0].Value] = fromYAML(pair[1])
		}
		return object
	}
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		return strings.EqualFold(n.Value, "true")
	case (tag == "!!int" || tag == "!!float") && json.Valid([]byte(n.Value)):
		return json.Number(n.Value)
	}
	return n.Value
}

// IsSwagger reports whether the document is Swagger 2.0.
func (d *Document) IsSwagger() bool { return d.Root.Has("swagger") }

// IsModern reports whether the document's schemas are JSON Schema 2020-12.
func (d *Document) IsModern() bool {
	return !d.IsSwagger() && !strings.HasPrefix(d.Root.Text("openapi"), "3.0")
}

var unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")

// Lookup returns the object that a local reference points to, or nil.
func (d *Document) Lookup(ref string) Object {
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil
	}
	var at any = d.Root
	for token := range strings.SplitSeq(pointer, "/") {
		if decoded, err := url.PathUnescape(token); err == nil {
			token = decoded
		}
		list, _ := at.([]any)
		if i, err := strconv.Atoi(token); err == nil && 0 <= i && i < len(list) {
			at = list[i]
		} else {
			at = AsObject(at)[unescapeToken.Replace(token)]
		}
	}
	return AsObject(at)
}

// Deref follows a chain of references to its end, or returns nil.
func (d *Document) Deref(v any) Object {
	const maxChain = 32
	o := AsObject(v)
	for range maxChain {
		ref := o.Text("$ref")
		if ref == "" {
			return o
		}
		o = d.Lookup(ref)
	}
	return nil
}

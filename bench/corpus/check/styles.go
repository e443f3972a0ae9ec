package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/bench/corpus/spec"
)

// This file is the specification's table of styles, before percent-encoding.

// A pair is a name and a value, as a server has them after decoding.
type pair struct{ name, value string }

// inForm is the location of a field of a body.
const inForm = "form"

var delimiters = map[string]string{"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}

// plain writes a string as it is, and anything else as JSON.
func plain(v any) string {
	if text, ok := v.(string); ok || v == nil {
		return text
	}
	return string(spec.EncodeJSON(v))
}

// asMedia writes a value as a media type.
func asMedia(v any, mediaType string) string {
	if formatOf(mediaType) == asJSON {
		return string(spec.EncodeJSON(v))
	}
	return plain(v)
}

func joined(v any, sep, assign string) string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, plain(item))
		}
	case map[string]any:
		for _, name := range spec.Object(v).Keys() {
			parts = append(parts, name+assign+plain(v[name]))
		}
	default:
		return plain(v)
	}
	return strings.Join(parts, sep)
}

func (p given) delimiter() string {
	if sep := delimiters[p.Style]; sep != "" {
		return sep
	}
	return ","
}

// text writes a parameter of a path or a header.
func (p given) text() string {
	prefix, sep := "", p.delimiter()
	switch {
	case p.MediaType != "":
		return asMedia(p.value, p.MediaType)
	case p.Style == "matrix":
		for _, each := range p.pairs() {
			prefix += ";" + each.name + "=" + each.value
		}
		return prefix
	case p.Style == "label" && p.Explode:
		prefix, sep = ".", "."
	case p.Style == "label":
		prefix = "."
	}
	if p.Explode {
		return prefix + joined(p.value, sep, "=")
	}
	return prefix + joined(p.value, sep, sep)
}

// pairs writes a parameter of a query or a cookie, or a field of a form.
func (p given) pairs() []pair {
	object := spec.AsObject(p.value)
	switch {
	case p.MediaType != "":
		return []pair{{p.Name, asMedia(p.value, p.MediaType)}}
	case p.Style == "deepObject":
		return bracketed(p.Name, p.value, p.In == inForm)
	case !p.Explode:
		return []pair{{p.Name, joined(p.value, p.delimiter(), p.delimiter())}}
	case object == nil:
		return repeated(p.Name, p.value, "")
	}
	var pairs []pair
	for _, name := range object.Keys() {
		pairs = append(pairs, repeated(name, object[name], "")...)
	}
	return pairs
}

// repeated gives each item of a list the same name.
func repeated(name string, v any, mediaType string) []pair {
	items, isList := v.([]any)
	if !isList {
		items = []any{v}
	}
	var pairs []pair
	for _, item := range items {
		pairs = append(pairs, pair{name, asMedia(item, mediaType)})
	}
	return pairs
}

// bracketed nests as name[key][0], which is how servers extend deepObject. A
// form keeps an empty list, as an empty value.
func bracketed(name string, v any, keepEmpty bool) []pair {
	var pairs []pair
	switch v := v.(type) {
	case []any:
		if len(v) == 0 && keepEmpty {
			return []pair{{name, ""}}
		}
		for i, item := range v {
			pairs = append(pairs, bracketed(name+"["+strconv.Itoa(i)+"]", item, keepEmpty)...)
		}
	case map[string]any:
		for key, member := range v {
			pairs = append(pairs, bracketed(name+"["+key+"]", member, keepEmpty)...)
		}
	default:
		pairs = []pair{{name, plain(v)}}
	}
	return pairs
}

// formPairs writes the fields of a form or of a multipart body.
func formPairs(b *body) []pair {
	var pairs []pair
	for name, v := range spec.AsObject(b.value) {
		if p, styled := b.styledField(name); styled {
			pairs = append(pairs, given{p, v}.pairs()...)
		} else {
			pairs = append(pairs, repeated(name, v, b.encoding.Object(name).Text("contentType"))...)
		}
	}
	return pairs
}

// styledField returns a field as a parameter, and whether its encoding gives it a style.
func (b *body) styledField(name string) (spec.Parameter, bool) {
	encoding := b.encoding.Object(name)
	p := spec.Parameter{Name: name, In: inForm, Style: encoding.Text("style"), Explode: encoding.Is("explode")}
	p.Explode = p.Explode || !encoding.Has("explode") && (p.Style == "" || p.Style == "form")
	return p, encoding.Has("style") || encoding.Has("explode") || encoding.Has("allowReserved")
}

// differPairs says how two collections of pairs differ, or returns "". The
// order matters only among pairs of one name.
func differPairs(want, got []pair) string {
	byName := func(a, b pair) int { return strings.Compare(a.name, b.name) }
	slices.SortStableFunc(want, byName)
	slices.SortStableFunc(got, byName)
	for i := range max(len(want), len(got)) {
		if i >= len(want) || i >= len(got) || want[i] != got[i] {
			return fmt.Sprintf("want %q, got %q", want[i:min(i+2, len(want))], got[i:min(i+2, len(got))])
		}
	}
	return ""
}

package check

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/bench/corpus/sample"
	"github.com/skein-mcp/skein/bench/corpus/spec"
)

// onlyEmpty is the flaw of a value that needs a part which its style cannot express.
const onlyEmpty = "only an empty list or object was found, which the style cannot express"

// sendable returns a value without what its style cannot express, which Skein refuses:
// empty lists and objects, and the delimiter within an item. It is nil if nothing is left.
func (p given) sendable() any {
	if p.MediaType != "" || !isComposite(p.value) {
		return p.value
	}
	return p.pruned(p.value, 0)
}

// isJoined reports whether the items of a list share one value.
func (p given) isJoined() bool {
	return p.MediaType == "" && p.Style != "deepObject" && (!p.Explode || p.In == "path" || p.In == "header")
}

// splitFlaw is set if the JSON of a nested value holds the delimiter.
func (p given) splitFlaw() *sample.Flaw {
	items, _ := p.value.([]any)
	for _, member := range spec.AsObject(p.value) {
		items = append(items, member)
	}
	if p.isJoined() && slices.ContainsFunc(items, func(item any) bool { return strings.Contains(plain(item), p.delimiter()) }) {
		return &sample.Flaw{InSchema: true, Kind: undefinedNesting, Detail: p.Name}
	}
	return nil
}

func (p given) pruned(v any, depth int) any {
	_, isList := v.([]any)
	repeatsKey := depth == 1 && isList && spec.AsObject(p.value) != nil && !p.isJoined()
	if isJSON := depth > 0 && isComposite(v) && p.Style != "deepObject" && !repeatsKey; isJSON {
		return v
	}
	switch v := v.(type) {
	case []any:
		items := []any{}
		for _, item := range v {
			if item = p.pruned(item, depth+1); item != nil {
				items = append(items, item)
			}
		}
		if clearsField := p.In == inForm && p.Style == "deepObject"; len(items) == 0 && !clearsField {
			return nil
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for name, member := range v {
			if member = p.pruned(member, depth+1); member != nil {
				members[name] = member
			}
		}
		if len(members) == 0 {
			return nil
		}
		return members
	case string:
		if p.isJoined() {
			return strings.ReplaceAll(v, p.delimiter(), "")
		}
	}
	return v
}

// keepSendable applies [given.sendable] to the fields of a form, and reports whether
// that changed one.
func (b *body) keepSendable() bool {
	fields, before := spec.AsObject(b.value), plain(b.value)
	for name, v := range fields {
		if p, styled := b.styledField(name); styled && v != nil {
			if fields[name] = (given{p, v}).sendable(); fields[name] == nil {
				delete(fields, name)
			}
		}
	}
	return plain(b.value) != before
}

// keepSendable applies [given.sendable] to a parameter's value, which is valid.
func (o *operation) keepSendable(p given) (any, *sample.Flaw) {
	sendable := p.sendable()
	if plain(sendable) == plain(p.value) {
		return p.value, p.splitFlaw()
	}
	if sendable == nil || o.maker.Check(p.Schema, sendable, false) != nil {
		return p.value, &sample.Flaw{Kind: onlyEmpty, Detail: p.Name}
	}
	return sendable, given{p.Parameter, sendable}.splitFlaw()
}

package sample

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"

	"github.com/skein-mcp/skein/bench/corpus/spec"
)

// A flat is the schemas that one value must fit: those reached through
// references and allOf, and one member of each oneOf and anyOf.
type flat []spec.Object

type flattener struct {
	doc    *spec.Document
	branch int
	seen   []string
	out    flat
}

func (m *Maker) flatten(branch int, schemas ...any) flat {
	f := flattener{doc: m.doc, branch: branch}
	for _, schema := range schemas {
		f.add(spec.AsObject(schema))
	}
	return f.out
}

func (f *flattener) add(schema spec.Object) {
	if schema == nil {
		return
	}
	if ref := schema.Text("$ref"); ref != "" {
		if !slices.Contains(f.seen, ref) {
			f.seen = append(f.seen, ref)
			f.add(f.doc.Lookup(ref))
		}
		if !f.doc.IsModern() {
			// These mean nothing beside a reference before 3.1, but are meant.
			if schema.Is("readOnly") || schema.Is("writeOnly") || schema.Has("required") {
				f.out = append(f.out, spec.Object{"readOnly": schema["readOnly"], "writeOnly": schema["writeOnly"], "required": schema["required"]})
			}
			return
		}
	}
	f.out = append(f.out, schema)
	for _, member := range schema.List("allOf") {
		f.add(spec.AsObject(member))
	}
	f.addOne(schema.List("oneOf"))
	f.addOne(schema.List("anyOf"))
}

// addOne adds a member of a union, unless the value came here through one.
func (f *flattener) addOne(members []any) {
	var choices []spec.Object
	for _, v := range members {
		member := spec.AsObject(v)
		if slices.Contains(f.seen, member.Text("$ref")) {
			return
		}
		onlyNull := member.Text("type") == "null" || member.Is("nullable") && !member.Has("properties") && !member.Has("$ref") &&
			(member.Text("type") == "object" || !member.Has("type"))
		if !onlyNull {
			choices = append(choices, member)
		}
	}
	if len(choices) > 0 {
		f.add(choices[f.branch%len(choices)])
	}
}

// siblings returns every member of the unions in s. Where the chosen member says
// nothing of a value, its siblings say what is meant.
func (m *Maker) siblings(s flat) flat {
	var members []any
	for _, part := range s {
		members = slices.Concat(members, part.List("oneOf"), part.List("anyOf"))
	}
	return m.flatten(0, members...)
}

func (s flat) all(key string) []any {
	var values []any
	for _, part := range s {
		if v, ok := part[key]; ok {
			values = append(values, v)
		}
	}
	return values
}

func (s flat) first(key string) any {
	for _, part := range s {
		if v, ok := part[key]; ok {
			return v
		}
	}
	return nil
}

func (s flat) text(key string) string { text, _ := s.first(key).(string); return text }

func (s flat) is(key string) bool {
	return slices.ContainsFunc(s, func(part spec.Object) bool { return part.Is(key) })
}

func (s flat) typed() bool { return s.first("type") != nil }

// kind returns a type that every part allows, or one that the keywords imply.
func (s flat) kind() (string, *Flaw) {
	var kinds []string
	for _, declared := range s.all("type") {
		allowed := typeNames(declared)
		if allowed == nil {
			continue
		}
		if slices.Contains(allowed, "number") {
			allowed = append(slices.Clip(allowed), "integer")
		}
		if kinds == nil {
			kinds = allowed
		}
		both := slices.DeleteFunc(slices.Clone(kinds), func(k string) bool { return !slices.Contains(allowed, k) })
		if len(both) == 0 {
			return s.impliedKind(), contradiction("a value must have two types at once", s.all("type"))
		}
		kinds = both
	}
	for _, k := range kinds {
		if k != "null" || len(kinds) == 1 {
			return k, nil
		}
	}
	return s.impliedKind(), nil
}

func typeNames(declared any) (names []string) {
	list, _ := declared.([]any)
	for _, v := range append([]any{declared}, list...) {
		if name, ok := v.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

func (s flat) impliedKind() string {
	switch format := s.text("format"); {
	case s.first("properties") != nil, s.first("additionalProperties") != nil, len(s.required()) > 0:
		return "object"
	case s.first("items") != nil:
		return "array"
	case format == "int32", format == "int64", format == "float", format == "double":
		return "integer"
	}
	return "string"
}

// listed returns the values that every enum and const allows, or nil if there is none.
func (s flat) listed() []any {
	var listed []any
	for _, part := range s {
		own := part.List("enum")
		if part.Has("const") {
			own = []any{part["const"]}
		}
		if listed == nil && len(own) > 0 {
			listed = own
		} else if len(own) > 0 {
			listed = slices.DeleteFunc(slices.Clone(listed), func(v any) bool {
				return !slices.ContainsFunc(own, func(w any) bool { return reflect.DeepEqual(v, w) })
			})
		}
	}
	return listed
}

// bounds returns the tightest of a pair of numeric keywords.
func (s flat) bounds(lowKey, highKey string) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	for _, part := range s {
		if n, ok := toFloat(part[lowKey]); ok {
			low = max(low, n)
		}
		if n, ok := toFloat(part[highKey]); ok {
			high = min(high, n)
		}
	}
	return low, high
}

func (s flat) count(lowKey, highKey string) (least, most int) {
	const plenty = 1 << 14
	low, high := s.bounds(lowKey, highKey)
	return int(min(max(low, 0), plenty)), int(min(high, plenty))
}

func toFloat(v any) (float64, bool) {
	n, _ := v.(json.Number)
	f, err := n.Float64()
	return f, err == nil
}

func (s flat) required() map[string]bool {
	required := map[string]bool{}
	for _, part := range s {
		for _, v := range part.List("required") {
			if name, ok := v.(string); ok {
				required[name] = true
			}
		}
		for name, property := range part.Object("properties") {
			if spec.AsObject(property).Is("required") {
				required[name] = true
			}
		}
	}
	return required
}

// propertyNames returns those that are declared or required, sorted.
func (s flat) propertyNames() []string {
	var names []string
	for _, part := range s {
		for name := range part.Object("properties") {
			names = append(names, name)
		}
	}
	for name := range s.required() {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// property returns a property's schemas and, withExtra, the additionalProperties
// of the parts that do not declare it.
func (s flat) property(name string, withExtra bool) []any {
	var schemas []any
	for _, part := range s {
		if schema, ok := part.Object("properties")[name]; ok {
			schemas = append(schemas, schema)
		} else if extra := part.Object("additionalProperties"); withExtra && extra != nil {
			schemas = append(schemas, extra)
		}
	}
	return schemas
}

func (s flat) forbids(name string) bool {
	return slices.ContainsFunc(s, func(part spec.Object) bool {
		return part["additionalProperties"] == false && !part.Object("properties").Has(name) && !part.Has("patternProperties")
	})
}

// invitesKeys reports whether an object with no properties is meant to have
// keys: it is a map, or says nothing at all.
func (s flat) invitesKeys() bool {
	if _, most := s.count("minProperties", "maxProperties"); most == 0 || s.forbids("") || s.first("patternProperties") != nil {
		return false
	}
	if s.first("oneOf") != nil || s.first("anyOf") != nil {
		return false
	}
	return s.first("additionalProperties") != nil || len(s) == 1 && !s[0].Has("properties")
}

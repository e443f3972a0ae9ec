// Package sample makes values that fit the schemas of a description, and has a
// JSON Schema validator say whether they do.
//
// Start with [New]. The same description always gives the same values.
package sample

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/bench/corpus/spec"
)

const (
	// Below the top level, optional properties are filled down to maxDepth
	// until a value has maxValues parts. maxRequiredDepth ends a required cycle.
	maxDepth         = 4
	maxValues        = 48
	maxRequiredDepth = 12
)

// ExtraKey is the key that a map or a free-form object is given.
const ExtraKey = "any_key"

// A Plan says what kind of value to make.
type Plan struct {
	// Reply leaves out write-only properties. Otherwise read-only ones are left out.
	Reply bool

	// Lean leaves out whatever is optional.
	Lean bool

	// Branch picks among the members of each oneOf, anyOf and enum.
	Branch int

	// Serial starts the numbers that tell one value from another.
	Serial int
}

// A Maker makes values for one description. It is not safe for concurrent use.
type Maker struct {
	doc   *spec.Document
	judge *judge
	texts map[textRule]madeText
}

// New returns a Maker for the schemas of doc.
func New(doc *spec.Document) *Maker {
	return &Maker{doc: doc, judge: newJudge(), texts: map[textRule]madeText{}}
}

// A Flaw is why a value does not fit its schema.
type Flaw struct {
	// InSchema reports that the schema is malformed or contradicts itself.
	// Otherwise a fitting value may exist, and none was found.
	InSchema bool

	// Kind is shared by like flaws, and Detail is this one's own.
	Kind, Detail string
}

// Make returns a value without checking it. The flaw is one met on the way.
func (m *Maker) Make(schema spec.Object, plan Plan) (any, *Flaw) {
	r := run{Maker: m, Plan: plan}
	return r.value(m.flatten(plan.Branch, schema), 0)
}

// Valid tries several branches, and then fewer properties, for a value that the
// validator accepts. It returns the plan that it ended on.
func (m *Maker) Valid(schema spec.Object, plan Plan) (value any, used Plan, flaw *Flaw) {
	const branches = 4
	for _, lean := range slices.Compact([]bool{plan.Lean, true}) {
		for i := range branches {
			used = plan
			used.Lean, used.Branch = lean, plan.Branch+i
			var met *Flaw
			value, met = m.Make(schema, used)
			if flaw = m.Check(schema, value, plan.Reply); flaw == nil {
				return value, used, nil
			}
			if met != nil && !flaw.InSchema {
				flaw = met
			}
		}
	}
	return value, used, flaw
}

// A run makes one value.
type run struct {
	*Maker
	Plan
	made int
}

func contradiction(kind string, detail any) *Flaw {
	return &Flaw{InSchema: true, Kind: kind, Detail: fmt.Sprint(detail)}
}

func (r *run) value(s flat, depth int) (any, *Flaw) {
	r.made++
	kind, flaw := s.kind()
	if listed := s.listed(); listed != nil {
		return r.pick(s, listed, kind)
	}
	if kind == "string" && !s.typed() && r.siblings(s).first("properties") != nil {
		kind = "object"
	}
	if depth > maxRequiredDepth {
		return nil, &Flaw{Kind: "required properties nest without end"}
	}
	var v any
	var own *Flaw
	switch kind {
	case "object":
		v, own = r.object(s, depth)
	case "array":
		v, own = r.array(s, depth)
	case "integer", "number":
		v, own = number(s, kind == "integer" || strings.HasPrefix(s.text("format"), "int"), r.Serial+r.made)
	case "boolean":
		v = (r.Branch+r.made)%2 == 0
	case "null":
	default:
		v, own = r.text(s, r.Serial+r.made)
	}
	if flaw == nil {
		flaw = own
	}
	return v, flaw
}

// pick returns a listed value that has the schema's type.
func (r *run) pick(s flat, listed []any, kind string) (any, *Flaw) {
	fitting := slices.DeleteFunc(slices.Clone(listed), func(v any) bool {
		return v == nil || s.typed() && KindOf(v) != kind && (kind != "number" || KindOf(v) != "integer")
	})
	if len(fitting) > 1 {
		fitting = slices.DeleteFunc(fitting, func(v any) bool { return v == "" })
	}
	if len(fitting) == 0 {
		var first any
		if len(listed) > 0 {
			first = listed[0]
		}
		return first, contradiction("no value of an enum has its type", fmt.Sprintf("%.60v is not %s", listed, kind))
	}
	return fitting[(r.Branch+r.made)%len(fitting)], nil
}

// KindOf returns the JSON Schema type of a value.
func KindOf(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case json.Number:
		if _, err := v.Int64(); err == nil {
			return "integer"
		}
		return "number"
	}
	return "object"
}

func (r *run) object(s flat, depth int) (any, *Flaw) {
	object := map[string]any{}
	required, names := s.required(), s.propertyNames()
	least, most := s.count("minProperties", "maxProperties")
	var flaw *Flaw
	for _, name := range names {
		wanted := len(object) < least || !r.Lean && len(object)+len(required) < most && (depth == 0 || depth < maxDepth && r.made < maxValues)
		if !required[name] && (!wanted || slices.Contains(s.property(name, false), false)) {
			continue
		}
		property := r.property(s, name)
		if r.Reply && property.is("writeOnly") || !r.Reply && property.is("readOnly") {
			continue
		}
		v, own := r.value(property, depth+1)
		if s.forbids(name) {
			own = contradiction("additionalProperties forbids a required property", name)
		}
		if own == nil || required[name] {
			object[name] = v
		}
		if flaw == nil && required[name] {
			flaw = own
		}
	}
	if len(names) == 0 && !r.Lean && s.invitesKeys() || len(object) < least {
		if v, own := r.value(r.flatten(r.Branch, s.all("additionalProperties")...), depth+1); own == nil && depth < maxDepth {
			object[ExtraKey] = v
		}
	}
	return object, flaw
}

func (r *run) property(s flat, name string) flat {
	// An API that is described as some properties and a map does not mean the
	// map's schema to apply to them. A validator would, so a request obeys it.
	schemas := s.property(name, !r.Reply)
	if schemas == nil {
		schemas = r.siblings(s).property(name, false)
		schemas = schemas[:min(len(schemas), 1)]
	}
	if schemas == nil && r.Reply { // Nothing is known of it, but it needs a field.
		return flat{{"type": "null"}}
	}
	return r.flatten(r.Branch, schemas...)
}

// array gives a request two items near the top, so that delimiters show.
func (r *run) array(s flat, depth int) (any, *Flaw) {
	least, most := s.count("minItems", "maxItems")
	want := 1
	switch {
	case depth >= maxDepth:
		want = 0
	case !r.Reply && !r.Lean && depth < 2:
		want = 2
	}
	item := r.flatten(r.Branch, s.all("items")...)
	list, seen := []any{}, map[string]bool{}
	var flaw *Flaw
	for i := range max(least, min(want, most)) {
		schema := item
		if tuple, _ := s.first("prefixItems").([]any); i < len(tuple) {
			schema = r.flatten(r.Branch, tuple[i])
		}
		v, own := r.value(schema, depth+1)
		if s.is("uniqueItems") {
			key := string(spec.EncodeJSON(v))
			if seen[key] && i >= least {
				break
			}
			seen[key] = true
		}
		if list = append(list, v); flaw == nil {
			flaw = own
		}
	}
	return list, flaw
}

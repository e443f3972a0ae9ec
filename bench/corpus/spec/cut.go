package spec

import (
	"maps"
	"slices"
)

// assertions are the keywords that constrain a value and hold no schema.
var assertions = []string{
	"type", "enum", "const", "format", "pattern", "minLength", "maxLength", "minimum", "maximum",
	"exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems", "uniqueItems",
	"minProperties", "maxProperties", "required", "dependentRequired", "nullable", "readOnly", "writeOnly",
}

// Cut returns the part of a schema that bears on a value, with references
// written out. It accepts that value exactly when the whole schema does: only
// annotations, and the schemas of properties that the value lacks, are left out.
// A schema can reach thousands of others, and a validator compiles them all.
func (d *Document) Cut(schema Object, value any) Object {
	return AsObject(d.cut(schema, []any{value}, nil))
}

// cut serves several values at once, such as a list's items. open holds the
// references that are being written out for these same values.
func (d *Document) cut(v any, values []any, open []string) any {
	if allowed, ok := v.(bool); ok {
		return allowed
	}
	schema, out := AsObject(v), map[string]any{}
	if ref := schema.Text("$ref"); ref != "" {
		return d.cutReference(schema, ref, values, open)
	}
	for _, key := range assertions {
		if schema.Has(key) {
			out[key] = schema[key]
		}
	}
	if d.IsModern() { // The keyword means nothing there, and $schema is not kept.
		delete(out, "nullable")
		RestateBounds(out)
	}
	if len(values) == 0 {
		return out
	}
	for _, key := range []string{"allOf", "anyOf", "oneOf"} {
		if members := schema.List(key); len(members) > 0 {
			out[key] = d.cutEach(members, values, open)
		}
	}
	for _, key := range []string{"not", "if", "then", "else"} {
		if schema.Has(key) {
			out[key] = d.cut(schema[key], values, open)
		}
	}
	d.cutItems(out, schema, values)
	d.cutProperties(out, schema, values)
	return out
}

func (d *Document) cutReference(schema Object, ref string, values []any, open []string) any {
	if slices.Contains(open, ref) {
		return map[string]any{}
	}
	target := d.cut(d.Lookup(ref), values, append(slices.Clip(open), ref))
	if !d.IsModern() { // Before 3.1, whatever is beside a reference is ignored.
		return target
	}
	siblings := maps.Clone(schema)
	delete(siblings, "$ref")
	own := AsObject(d.cut(siblings, values, open))
	if len(own) == 0 {
		return target
	}
	own["allOf"] = append(own.List("allOf"), target)
	return map[string]any(own)
}

func (d *Document) cutEach(schemas, values []any, open []string) []any {
	out := make([]any, len(schemas))
	for i, schema := range schemas {
		out[i] = d.cut(schema, values, open)
	}
	return out
}

func (d *Document) cutItems(out, schema Object, values []any) {
	var items []any
	for _, v := range values {
		list, _ := v.([]any)
		items = append(items, list...)
	}
	if schema.Has("items") {
		out["items"] = d.cut(schema["items"], items, nil)
	}
	if tuple := schema.List("prefixItems"); len(tuple) > 0 {
		out["prefixItems"] = d.cutEach(tuple, items, nil)
	}
}

func (d *Document) cutProperties(out, schema Object, values []any) {
	declared, given := schema.Object("properties"), map[string][]any{}
	var extra []any
	for _, v := range values {
		for name, member := range AsObject(v) {
			if given[name] = append(given[name], member); !declared.Has(name) {
				extra = append(extra, member)
			}
		}
	}
	properties, patterns := map[string]any{}, map[string]any{}
	for name, property := range declared {
		// A required property that is absent may be excused as read-only.
		if given[name] != nil || slices.Contains(schema.List("required"), any(name)) {
			properties[name] = d.cut(property, given[name], nil)
		}
	}
	for pattern, property := range schema.Object("patternProperties") {
		patterns[pattern] = d.cut(property, slices.Concat(slices.Collect(maps.Values(given))...), nil)
	}
	if len(properties) > 0 {
		out["properties"] = properties
	}
	if len(patterns) > 0 {
		out["patternProperties"] = patterns
	}
	if schema.Has("additionalProperties") {
		out["additionalProperties"] = d.cut(schema["additionalProperties"], extra, nil)
	}
}

// RestateBounds gives an exclusive bound that is a flag its number, as JSON Schema
// has it since draft 6.
func RestateBounds(schema Object) {
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if is, isFlag := schema[exclusive].(bool); is && schema.Has(bound) {
			schema[exclusive] = schema[bound]
		} else if isFlag {
			delete(schema, exclusive)
		}
	}
}

package sample

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pb33f/jsonschema/v6"

	"github.com/skein-mcp/skein/bench/corpus/spec"
)

// maxCompiled bounds the memory of a judge.
const maxCompiled = 4000

// A judge compiles schemas, most of which a description repeats many times.
type judge struct {
	compiled map[string]*jsonschema.Schema
}

func newJudge() *judge { return &judge{compiled: map[string]*jsonschema.Schema{}} }

// Check returns nil if a JSON Schema validator accepts the value. No request is
// involved, so its verdict is on the value alone.
func (m *Maker) Check(schema spec.Object, value any, reply bool) *Flaw {
	cut := m.doc.Cut(schema, value)
	excused := "readOnly"
	if reply {
		excused = "writeOnly"
	}
	modernize(map[string]any(cut), excused)
	compiled, err := m.judge.compile(cut)
	if err != nil {
		return contradiction("a schema is not valid JSON Schema", err)
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](compiled.Validate(value))
	if !failed {
		return nil
	}
	for len(failure.Causes) > 0 {
		failure = failure.Causes[0]
	}
	return &Flaw{Kind: "no value was found that meets " + cmp.Or(strings.Join(failure.ErrorKind.KeywordPath(), "/"), "the schema"), Detail: failure.Error()}
}

func (j *judge) compile(schema map[string]any) (*jsonschema.Schema, error) {
	key := string(spec.EncodeJSON(schema))
	if compiled := j.compiled[key]; compiled != nil {
		return compiled, nil
	}
	const name = "urn:schema"
	c := jsonschema.NewCompiler()
	c.UseRegexpEngine(CompilePattern)
	c.AssertFormat()
	if err := c.AddResource(name, schema); err != nil {
		return nil, err
	}
	compiled, err := c.Compile(name)
	if err != nil {
		return nil, fmt.Errorf("%s", strings.Join(strings.Fields(err.Error()), " "))
	}
	if len(j.compiled) >= maxCompiled {
		clear(j.compiled)
	}
	j.compiled[key] = compiled
	return compiled, nil
}

// modernize restates a cut schema as JSON Schema 2020-12, in place. A property
// that has the excused keyword is not required.
func modernize(v any, excused string) {
	if list, ok := v.([]any); ok {
		for _, member := range list {
			modernize(member, excused)
		}
	}
	schema := spec.AsObject(v)
	if schema == nil {
		return
	}
	spec.RestateBounds(schema)
	if kind := schema.Text("type"); kind != "" && kind != "null" && schema.Is("nullable") {
		schema["type"] = []any{kind, "null"}
	}
	if schema.Has("required") {
		schema["required"] = slices.DeleteFunc(append([]any{}, schema.List("required")...), func(v any) bool {
			name, _ := v.(string)
			return schema.Object("properties").Object(name).Is(excused)
		})
	}
	for _, key := range []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalProperties"} {
		modernize(schema[key], excused)
	}
	for _, key := range []string{"properties", "patternProperties"} {
		for _, property := range schema.Object(key) {
			modernize(property, excused)
		}
	}
}

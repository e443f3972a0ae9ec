package cobramcp

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/program/manifest"
	"github.com/skein-mcp/skein/internal/text/names"
)

// setOutput says how c is made to print JSON, and of what type.
func (t *tree) setOutput(c *manifest.Command, verb Verb, place string, flags []*pflag.Flag) {
	declared := verb.JSON != nil || verb.Result != nil || verb.Lines
	if verb.Text {
		if declared {
			t.mistake("%s has Text as well as JSON, Lines or Result; keep one kind", place)
		}
		return
	}
	args := verb.JSON
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(name, "-") && !slices.ContainsFunc(flags, func(f *pflag.Flag) bool { return name == "--"+f.Name }) {
			t.mistake("%s.JSON has %s, which is not a flag of the command; give a flag by its long name", place, name)
		}
	}
	if args == nil {
		args = jsonFlag(flags)
	}
	if args == nil && !declared {
		return
	}
	c.JSON = &manifest.JSON{Args: args, Lines: verb.Lines}
	if verb.Result != nil {
		c.JSON.Type = t.results.of(verb.Result, c.Name)
	}
}

func jsonFlag(flags []*pflag.Flag) []string {
	for _, f := range flags {
		words := strings.FieldsFunc(strings.ToLower(f.Usage), func(r rune) bool { return !unicode.IsLetter(r) && r != '.' })
		switch {
		case f.Hidden || f.Deprecated != "":
		case f.Name == "json" && f.Value.Type() == "bool":
			return []string{"--json"}
		case !slices.Contains([]string{"output", "format", "output-format"}, f.Name) || slices.Contains(words, "file"):
		case f.NoOptDefVal == "" && (slices.Contains(words, "json") || slices.Contains(words, "json.")):
			return []string{"--" + f.Name + "=json"}
		}
	}
	return nil
}

// results holds one graph type for each Go type, which verbs so share.
type results map[reflect.Type]*graph.Type

// of returns the type of what encoding/json makes of t. A struct with no name of
// its own is called after where it is used.
func (r results) of(t reflect.Type, where string) *graph.Type {
	if known, ok := r[t]; ok {
		return known
	}
	if t.Name() == "" && t.Kind() != reflect.Struct {
		return r.build(t, where)
	}
	r[t] = graph.JSON // for a named list or pointer that holds itself
	r[t] = r.build(t, where)
	return r[t]
}

func (r results) build(t reflect.Type, where string) *graph.Type {
	switch reflect.Zero(reflect.PointerTo(t)).Interface().(type) {
	case *time.Time:
		return graph.DateTime
	case *json.Number:
		return graph.Decimal
	case json.Marshaler:
		return graph.JSON
	case encoding.TextMarshaler:
		return graph.String
	}
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return graph.Boolean
	case kind >= reflect.Int && kind <= reflect.Uintptr:
		return graph.Int
	case kind == reflect.Float32 || kind == reflect.Float64:
		return graph.Float
	case kind == reflect.String || kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return graph.String
	case kind == reflect.Pointer:
		return r.of(t.Elem(), where)
	case kind == reflect.Slice || kind == reflect.Array:
		return graph.ListOf(r.of(t.Elem(), where))
	case kind == reflect.Struct:
		name, _, _ := strings.Cut(t.Name(), "[")
		object := &graph.Type{Kind: graph.Object, Name: names.Pascal(cmp.Or(name, where, "Result")), ID: t.PkgPath() + " " + t.String(), Derived: name == ""}
		r[t] = object
		object.Fields = r.fields(t, object.Name)
		if object.Fields != nil {
			return object
		}
	}
	return graph.JSON
}

// fields goes through embedded structs level by level, so that the outermost of two
// fields with one name wins.
func (r results) fields(t reflect.Type, where string) (fields []*graph.Field) {
	structs := []reflect.Type{t}
	for i := 0; i < len(structs); i++ {
		for f := range structs[i].Fields() {
			tag := f.Tag.Get("json")
			name, options, _ := strings.Cut(tag, ",")
			inner := f.Type
			if inner.Kind() == reflect.Pointer {
				inner = inner.Elem()
			}
			embedded := f.Anonymous && inner.Kind() == reflect.Struct
			switch {
			case tag == "-" || !f.IsExported() && !embedded:
			case embedded && name == "":
				if !slices.Contains(structs, inner) {
					structs = append(structs, inner)
				}
			case !slices.ContainsFunc(fields, func(other *graph.Field) bool { return other.Name == cmp.Or(name, f.Name) }):
				field := &graph.Field{Name: cmp.Or(name, f.Name), Type: r.of(f.Type, where+" "+f.Name)}
				applyOptions(field, f.Type, strings.Split(options, ","))
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// applyOptions applies those of a json tag to the field for a Go value of type t.
func applyOptions(field *graph.Field, t reflect.Type, options []string) {
	// A pointer is left out when it is nil, and any other number or boolean when it is zero.
	omitsZero := t.Kind() != reflect.Pointer && (slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero"))
	isQuoted := slices.Contains(options, "string")
	switch field.Type {
	case graph.Int, graph.Float:
		if omitsZero {
			field.Absent = json.RawMessage("0")
		}
		if isQuoted {
			field.Type = graph.Decimal
		}
	case graph.Boolean:
		if isQuoted {
			field.Type = graph.String
		} else if omitsZero {
			field.Absent = json.RawMessage("false")
		}
	}
}

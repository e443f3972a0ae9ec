package resolvers

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A leaf says what the values of a scalar or an enum look like, in Go and in JSON.
type leaf struct {
	fitsGo func(reflect.Kind) bool

	// jsonKinds are the [jsontext.Kind] values that it may have. Empty means any.
	jsonKinds string

	// advice names the Go types that fit.
	advice string
}

var (
	leaves = map[*graph.Type]leaf{
		graph.String:  {isString, `"`, "a string"},
		graph.ID:      {func(k reflect.Kind) bool { return isString(k) || isInteger(k) }, `"0`, "a string or an integer"},
		graph.Int:     {isInteger, "0", "an integer"},
		graph.Float:   {func(k reflect.Kind) bool { return k == reflect.Float32 || k == reflect.Float64 || isInteger(k) }, "0", "a float64"},
		graph.Boolean: {func(k reflect.Kind) bool { return k == reflect.Bool }, "tf", "a bool"},
	}
	customScalar = leaf{func(k reflect.Kind) bool { return k != reflect.Func && k != reflect.Chan }, "", "a type that encoding/json can encode"}
)

func isString(kind reflect.Kind) bool  { return kind == reflect.String }
func isInteger(kind reflect.Kind) bool { return kind >= reflect.Int && kind <= reflect.Uint64 }
func isLeaf(t *graph.Type) bool        { return t.Kind == graph.Scalar || t.Kind == graph.Enum }

func leafOf(t *graph.Type) leaf {
	if t.Kind == graph.Enum {
		t = graph.String
	}
	if known, ok := leaves[t]; ok {
		return known
	}
	return customScalar
}

// fitsLeaf reports whether t is a scalar or an enum that a Go type can stand for.
func fitsLeaf(goType reflect.Type, t *graph.Type, hasOwnJSON func(reflect.Type) bool) bool {
	return isLeaf(t) && (hasOwnJSON(goType) || leafOf(t).fitsGo(goType.Kind()))
}

// appendLeaf appends JSON other than null, if it is a value of t. An ID becomes a string.
func appendLeaf(out, value []byte, t *graph.Type) ([]byte, error) {
	kinds := leafOf(t).jsonKinds
	valid := isLeaf(t) && (kinds == "" || strings.ContainsRune(kinds, rune(jsontext.Value(value).Kind())))
	switch {
	case t == graph.Int:
		valid = valid && !slices.Contains(value, '.')
	case t.Kind == graph.Enum:
		name := string(jsonscan.Unquote(value))
		valid = valid && slices.ContainsFunc(t.Values, func(v graph.EnumValue) bool { return v.Name == name })
	}
	if !valid {
		return out, fmt.Errorf("%.80s is not a value of %s", value, t.Name)
	}
	if t == graph.ID && value[0] != '"' {
		return diag.AppendString(out, string(value)), nil
	}
	return append(out, value...), nil
}

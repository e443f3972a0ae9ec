package document

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
)

// scalar writes a scalar. Numbers are copied, never converted, so they keep
// their digits.
func (c *coercer) scalar(v *ast.Value, t *schema.Type) {
	isText := v.Kind == ast.StringValue || v.Kind == ast.BlockValue
	isNumber := v.Kind == ast.IntValue || v.Kind == ast.FloatValue
	var hint string
	switch {
	case t == schema.Int:
		if digits, ok := c.integer(v); ok {
			c.out = append(c.out, digits...)
			return
		}
		hint = "Give a whole number of up to 64 bits, without quotes."
	case v.Kind == ast.IntValue && (t == schema.ID || t == schema.String && c.lenient):
		c.out = diag.AppendString(c.out, v.Raw)
		return
	case t == schema.Float && !isNumber:
		hint = "Give a number, without quotes."
	case t == schema.Boolean && v.Kind != ast.BooleanValue:
		hint = "Give true or false, without quotes."
	case t == schema.Decimal && isNumber:
	case takesText(t) && !isText:
		hint = "Give a string, in double quotes."
	}
	if hint != "" {
		c.mismatch(v, t, func() string { return hint })
		return
	}
	c.untyped(v)
}

func takesText(t *schema.Type) bool { return t == schema.String || t == schema.ID || t.IsText() }

// untyped writes any value as it stands.
func (c *coercer) untyped(v *ast.Value) {
	switch v.Kind {
	case ast.ListValue:
		c.list(v, schema.JSON)
	case ast.ObjectValue:
		c.members(v, func(child *ast.ChildValue) (string, *ast.Value, *schema.Type) {
			return child.Name, child.Value, schema.JSON
		})
	case ast.StringValue, ast.BlockValue:
		c.text(v)
	case ast.EnumValue:
		c.out = diag.AppendString(c.out, v.Raw)
	default:
		c.out = append(c.out, v.Raw...)
	}
}

// integer returns the digits of v if it is a whole number that fits 64 bits,
// signed or not. JSON has one kind of number, so there 3.0 is whole.
func (c *coercer) integer(v *ast.Value) (string, bool) {
	digits := v.Raw
	if v.Kind == ast.FloatValue && c.fromJSON {
		// The bounds keep a huge exponent from being worked out in full.
		const longest, largest = 40, 1e20
		f, err := strconv.ParseFloat(digits, 64)
		isHuge := len(digits) > longest || math.Abs(f) > largest
		mayBeTiny := f == 0 && strings.ContainsAny(digits, "eE")
		if err != nil || isHuge || mayBeTiny {
			return "", false
		}
		exact, ok := new(big.Rat).SetString(digits)
		if !ok || !exact.IsInt() {
			return "", false
		}
		digits = exact.Num().String()
	} else if v.Kind != ast.IntValue {
		return "", false
	}
	if _, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return digits, true
	}
	_, err := strconv.ParseUint(digits, 10, 64)
	return digits, err == nil
}

// unstring returns the value that a client sent as a JSON string where a
// string makes no sense, or else v itself.
func unstring(v *ast.Value, t *schema.Type) *ast.Value {
	var kinds []ast.ValueKind
	switch {
	case t == schema.Int || t == schema.Float:
		kinds = []ast.ValueKind{ast.IntValue, ast.FloatValue}
	case t == schema.Boolean:
		kinds = []ast.ValueKind{ast.BooleanValue}
	case t.Kind == graph.List:
		kinds = []ast.ValueKind{ast.ListValue}
	case t.Kind == graph.Input && !t.TakesText():
		kinds = []ast.ValueKind{ast.ObjectValue}
	default:
		return v
	}
	if inner, err := parseJSON([]byte(v.Raw)); err == nil && slices.Contains(kinds, inner.Kind) {
		return inner
	}
	return v
}

// loosen returns a value that a backend gave as a document would write it for type t.
func loosen(v *ast.Value, t *schema.Type) *ast.Value {
	isNumber := v.Kind == ast.IntValue || v.Kind == ast.FloatValue
	switch {
	case v.Kind == ast.StringValue && (t == schema.Int || t == schema.Float):
		return unstring(v, t)
	case isNumber && (t == schema.String || t == schema.ID):
		return &ast.Value{Kind: ast.StringValue, Raw: v.Raw}
	case v.Kind == ast.StringValue && t.Kind == graph.Enum && t.Value(v.Raw) == nil:
		if i := slices.IndexFunc(t.Values, func(value schema.EnumValue) bool { return value.Wire == v.Raw }); i >= 0 {
			return &ast.Value{Kind: ast.StringValue, Raw: t.Values[i].Name}
		}
	case v.Kind == ast.ObjectValue && t.Kind == graph.Input:
		for _, child := range v.Children {
			i := slices.IndexFunc(t.Fields, func(f *schema.Field) bool { return f.Wire == child.Name })
			if i >= 0 && t.Field(child.Name) == nil {
				child.Name = t.Fields[i].Name
			}
		}
	}
	return v
}

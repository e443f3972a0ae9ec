package document

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/vars"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// A coercer checks values against their types and writes them as JSON in the
// source's names.
type coercer struct {
	*problems

	// While validating, uses gathers the variables met. While executing it is
	// nil, and values stand in for them.
	uses   *[]use
	values *vars.Values

	// marks is set for a directive, which is compiled before late variables are set.
	marks bool

	origin

	// room is how many more bytes variables may add, if that is bounded.
	room *int64

	path []diag.PathPart
	out  []byte
}

// An origin says where a value came from, if not from the document.
type origin struct {
	// fromJSON is set for a variable's value, which has no positions but at,
	// and in which an enum value is a string.
	fromJSON, lenient bool
	at                *ast.Position

	// writes is set for a variable of a mutation.
	writes bool

	// isLate is set for a value that a backend gave. Backends are loose about numbers and
	// strings, and have their own names for fields and enum values.
	isLate bool
}

// ArgumentBytes bounds the arguments of a request with its variables filled in,
// since one variable can be used many times.
const ArgumentBytes = 64 << 20

// Arguments returns one value for each argument of a validated field or
// directive, or nil for one that is omitted. If room is not nil, the bytes that
// variables add are taken from it.
func Arguments(given ast.ArgumentList, defs []*schema.Field, values *vars.Values, room *int64) ([]json.RawMessage, *diag.Error) {
	if len(defs) == 0 {
		return nil, nil
	}
	return (&coercer{problems: &problems{}, values: values, room: room}).arguments(given, defs)
}

func (c *coercer) arguments(given ast.ArgumentList, defs []*schema.Field) ([]json.RawMessage, *diag.Error) {
	args := make([]json.RawMessage, len(defs))
	for _, arg := range given {
		i := slices.IndexFunc(defs, func(a *schema.Field) bool { return a.Name == arg.Name })
		if !c.unset(arg.Value) {
			args[i] = c.coerce(arg.Name, arg.Value, defs[i].Type)
		}
	}
	if len(c.errs) > 0 {
		return nil, c.errs[0]
	}
	return args, nil
}

// placeFor returns the type that v must have to be given for an input. One with
// a default may be given a variable that is left unset.
func placeFor(v *ast.Value, input *schema.Field) *schema.Type {
	if v.Kind == ast.Variable && input.Default != "" {
		return input.Type.Nullable()
	}
	return input.Type
}

// coerce returns v as JSON. name is what errors call it.
func (c *coercer) coerce(name string, v *ast.Value, t *schema.Type) []byte {
	c.path, c.out = append(c.path[:0], diag.PathPart{Key: name}), nil
	c.value(v, t)
	return c.out
}

func (c *coercer) value(v *ast.Value, t *schema.Type) {
	if v.Kind == ast.Variable {
		c.variable(v, t)
		return
	}
	if v.Kind == ast.NullValue {
		c.null(v, t)
		return
	}
	t = t.Nullable()
	if c.lenient && v.Kind == ast.StringValue {
		// GraphQL would make a list of one blank item, which an API may take for no filter.
		if c.writes && t.Kind == graph.List && v.Raw == "" {
			c.fail(v, `is a list, so it cannot be ""`, func() string { return "Give a list, or leave it out." })
			return
		}
		v = unstring(v, t)
	}
	if c.isLate {
		v = loosen(v, t)
	}
	switch t.Kind {
	case graph.List:
		c.list(v, t.Of)
	case graph.Input:
		c.object(v, t)
	case graph.Enum:
		c.enum(v, t)
	default:
		c.scalar(v, t)
	}
}

func (c *coercer) null(v *ast.Value, t *schema.Type) {
	if t.Kind == graph.NonNull {
		c.fail(v, "cannot be null", func() string { return "Give a value of type " + t.String() + "." })
	}
	c.out = append(c.out, "null"...)
}

// unset reports whether v is a variable that the request gave no value.
func (c *coercer) unset(v *ast.Value) bool {
	return v.Kind == ast.Variable && c.uses == nil && c.values.Given(v.Raw) == nil && !c.values.IsLate(v.Raw)
}

func (c *coercer) variable(v *ast.Value, t *schema.Type) {
	if c.uses != nil {
		*c.uses = append(*c.uses, use{value: v, want: t})
		return
	}
	if c.values.IsLate(v.Raw) {
		c.lateVariable(v, t)
		return
	}
	value := c.values.Given(v.Raw)
	if jsonscan.IsNull(value) {
		c.null(v, t)
		return
	}
	if !c.spend(v, len(value)) {
		return
	}
	if id := bareField(t.Nullable(), value[0] == '['); id != nil && value[0] != '{' {
		c.key(id.Wire, '{')
		c.out = append(append(c.out, value...), '}')
		return
	}
	c.out = append(c.out, value...)
}

// spend takes what a variable adds from the room, and reports whether there was enough.
func (c *coercer) spend(v *ast.Value, bytes int) bool {
	if c.room == nil {
		return true
	}
	*c.room -= int64(bytes)
	if *c.room < 0 {
		c.add(diag.New(code.TooLarge, v.Position, "The arguments are too large once their variables are filled in.")).
			WithHint("Split the request.")
	}
	return *c.room >= 0
}

// list writes a list. As GraphQL says, a single value is a list of one.
func (c *coercer) list(v *ast.Value, item *schema.Type) {
	c.out = append(c.out, '[')
	if v.Kind != ast.ListValue {
		c.value(v, item)
	} else {
		for i, child := range v.Children {
			if i > 0 {
				c.out = append(c.out, ',')
			}
			c.child(diag.PathPart{Index: i}, child.Value, item)
		}
	}
	c.out = append(c.out, ']')
}

func (c *coercer) child(step diag.PathPart, v *ast.Value, t *schema.Type) {
	c.path = append(c.path, step)
	c.value(v, t)
	c.path = c.path[:len(c.path)-1]
}

func (c *coercer) key(name string, lead byte) {
	c.out = append(diag.AppendString(append(c.out, lead), name), ':')
}

func (c *coercer) object(v *ast.Value, t *schema.Type) {
	fields := func() string { return membersOf(t) }
	if v.Kind != ast.ObjectValue || c.isOperand(v, t) {
		bare := bareField(t, v.Kind == ast.ListValue)
		if bare == nil {
			c.mismatch(v, t, fields)
			return
		}
		c.key(bare.Wire, '{')
		c.value(c.spelledOut(v, bare))
		c.out = append(c.out, '}')
		return
	}
	given := c.members(v, func(child *ast.ChildValue) (string, *ast.Value, *schema.Type) {
		t := t.OwnerOf(child.Name)
		if f := t.Field(child.Name); f != nil {
			value, typ := c.spelledOut(child.Value, f)
			return f.Wire, value, typ
		}
		if f := t.Denied(child.Name); f != nil {
			c.forbid(f, c.place(child.Value), t.Name+"."+f.Name)
			return child.Name, child.Value, schema.JSON
		}
		c.fail(child.Value, "has no field "+clip.Excerpt(child.Name), func() string {
			if near := suggest.Near(child.Name, schema.Names(t.Fields)); len(near) > 0 {
				return suggest.Question(near)
			}
			return membersOf(t)
		})
		return child.Name, child.Value, schema.JSON
	})
	var missing []string
	for _, f := range t.Fields {
		if f.Required() && !given[f.Name] {
			missing = append(missing, f.Name)
		}
	}
	if len(missing) > 0 {
		c.fail(v, "is missing its required "+plural("field", missing), fields)
	}
}

func membersOf(t *schema.Type) string { return t.Name + " is {" + typedList(t.Fields) + "}." }

// members writes an object whose members have the names, values and types that resolve
// gives them, and returns the names that it held.
func (c *coercer) members(v *ast.Value, resolve func(*ast.ChildValue) (string, *ast.Value, *schema.Type)) map[string]bool {
	given := make(map[string]bool, len(v.Children))
	lead := byte('{')
	for _, child := range v.Children {
		if given[child.Name] {
			c.fail(child.Value, "has "+clip.Excerpt(child.Name)+" twice", func() string { return "Remove one." })
		}
		given[child.Name] = true
		wire, value, t := resolve(child)
		if !c.unset(value) {
			c.key(wire, lead)
			c.child(diag.PathPart{Key: child.Name}, value, t)
			lead = ','
		}
	}
	if lead == '{' {
		c.out = append(c.out, '{')
	}
	c.out = append(c.out, '}')
	return given
}

func (c *coercer) enum(v *ast.Value, t *schema.Type) {
	spelled := v.Kind == ast.EnumValue || v.Kind == ast.StringValue && (c.fromJSON || t.TakesPaths())
	value := t.Value(v.Raw)
	switch {
	case value != nil && spelled:
		c.out = diag.AppendString(c.out, value.Wire)
	case value != nil:
		c.mismatch(v, t, func() string { return "An enum value takes no quotes: write " + v.Raw + "." })
	case t.Denied(v.Raw) != nil:
		c.forbid(t.Denied(v.Raw), c.place(v), "the value "+v.Raw+" of "+t.Name)
	case spelled && t.TakesPaths() && strings.ContainsAny(v.Raw, ".:"):
		c.text(v)
	default:
		c.mismatch(v, t, func() string { return valuesOf(t) })
	}
}

// mismatch reports a value of the wrong kind, and notes the variables in it.
func (c *coercer) mismatch(v *ast.Value, t *schema.Type, hint func() string) {
	c.fail(v, "is of type "+t.Name+", so it cannot be "+describe(v), hint)
	if c.uses != nil {
		(&coercer{problems: &problems{}, uses: c.uses, values: c.values}).value(v, schema.JSON)
	}
}

// fail reports a problem with the value at the current path.
func (c *coercer) fail(v *ast.Value, problem string, hint func() string) {
	if c.full() {
		c.dropped++
		return
	}
	c.add(diag.New(code.BadArgument, c.place(v), "%s %s.", clip.Excerpt(diag.PathString(c.path)), problem)).WithHint(hint())
}

// place returns where in the document an error about v points.
func (c *coercer) place(v *ast.Value) *ast.Position {
	if c.fromJSON {
		return c.at
	}
	return v.Position
}

func describe(v *ast.Value) string {
	switch v.Kind {
	case ast.ListValue:
		return "a list"
	case ast.ObjectValue:
		return "an object"
	case ast.StringValue, ast.BlockValue:
		return `"` + clip.Excerpt(v.Raw) + `"`
	default:
		return clip.Excerpt(v.Raw)
	}
}

package optool

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
)

type object = map[string]json.RawMessage

// variables turns a call's arguments into variables, and refuses a call that
// would lose one of them.
func (t *Tool) variables(args object) (object, diag.List) {
	variables := object{}
	body, errs := t.wholeBody(args[bodyName])
	gaps := document.Gaps{Writes: t.Effect != graph.Read}
	for _, p := range t.params {
		into, value := variables, args[p.name]
		if p.inBody {
			into = body
		}
		given := !t.omits(value) || p.required && isEmptyString(value)
		inWholeBody := into[p.field.Name] != nil
		switch {
		case given && inWholeBody:
			errs = append(errs, diag.New(code.BadArgument, nil, "%s is given both as an argument and inside input.", p.name).WithHint("Remove one."))
		case given && isEmptyString(value) && !takesEmptyString(p.field.Type):
			errs = append(errs, diag.New(code.BadArgument, nil, `%s is of type %s, so it cannot be "".`, p.name, p.field.Type.Nullable()).
				WithHint("Give a value of that type, or leave it out if it is optional."))
		case given:
			into[p.field.Name] = normalise(value, p.field.Type)
		case inWholeBody:
		case p.required:
			gaps.Unset = append(gaps.Unset, p.name)
			errs = append(errs, diag.New(code.BadArgument, nil, "%s is required.", p.name).WithHint("Give a value of type "+p.field.Type.String()+"."))
		case len(value) > 0 && !gaps.Writes:
			// The caller knew this name, and for a read that is enough to tell it from an added key.
			gaps.Optional = append(gaps.Optional, p.name)
		default:
			gaps.Unset = append(gaps.Unset, p.name)
		}
	}
	for _, option := range t.options() {
		if isBlank(args[option]) {
			gaps.Optional = append(gaps.Optional, option)
		}
	}
	if t.body != nil && (len(body) > 0 || t.body.Required()) {
		variables[bodyName] = encode(body)
	}
	return variables, append(gaps.Refuse("argument", t.undeclared(args)), errs...)
}

// wholeBody returns the members of the argument input, which is in no schema. It
// is the way to send a null.
func (t *Tool) wholeBody(value json.RawMessage) (object, diag.List) {
	if t.body == nil || t.omits(value) {
		return object{}, nil
	}
	value = normalise(value, t.body.Type)
	if value[0] != '{' {
		return object{}, diag.List{diag.New(code.BadArgument, nil, "input is not a JSON object.").WithHint("Give its fields as arguments instead.")}
	}
	return Members(value)
}

// Members returns the members of a JSON object. A repeated name is an error, since
// one of its values would be lost.
func Members(value json.RawMessage) (map[string]json.RawMessage, diag.List) {
	members := object{}
	for name, member := range jsonscan.Members(value) {
		if members[string(name)] != nil {
			return members, diag.List{diag.New(code.BadArgument, nil, "%q is given twice.", clip.Excerpt(name)).WithHint("Remove one.")}
		}
		members[string(name)] = member
	}
	return members, nil
}

// options names the tool's own arguments, which no call carries.
func (t *Tool) options() []string {
	return slices.DeleteFunc([]string{t.selector, t.allPages}, func(name string) bool { return name == "" })
}

// undeclared returns the arguments that the tool lacks, less those that would
// mean nothing under any name.
func (t *Tool) undeclared(args object) (keys []document.Key) {
	declared := t.options()
	for _, p := range t.params {
		declared = append(declared, p.name)
	}
	if t.body != nil {
		declared = append(declared, bodyName)
	}
	return Undeclared(args, func(name string) bool { return t.omits(args[name]) || slices.Contains(declared, name) })
}

// Undeclared returns, in order of name, the arguments that are not accounted for.
func Undeclared(args map[string]json.RawMessage, accounted func(name string) bool) (keys []document.Key) {
	for name, value := range args {
		if !accounted(name) {
			keys = append(keys, document.Key{Name: name, Off: string(jsonscan.Unquote(value)) == "false"})
		}
	}
	slices.SortFunc(keys, func(a, b document.Key) int { return strings.Compare(a.Name, b.Name) })
	return keys
}

// omits reports whether a value stands for none. Clients send null or "" for what
// a model left out, but a write that lost its "" could change more than was meant.
func (t *Tool) omits(value json.RawMessage) bool {
	return jsonscan.IsNull(value) || t.Effect == graph.Read && isEmptyString(value)
}

func isEmptyString(value json.RawMessage) bool { return string(value) == `""` }

func isBlank(value json.RawMessage) bool { return jsonscan.IsNull(value) || isEmptyString(value) }

// takesEmptyString is false also for a list and for formats such as a date, which
// the engine would pass on, and an API might take for no filter.
func takesEmptyString(t *schema.Type) bool {
	t = t.Nullable()
	switch {
	case t.TakesText():
		return takesEmptyString(t.IDField.Type)
	case t.Kind == graph.Enum, !t.IsLeaf(), t.IsText():
		return false
	}
	return t != schema.Int && t != schema.Float && t != schema.Boolean
}

// normalise unwraps the objects and lists that arrive in strings, at any depth.
// What does not fit its type, or repeats a name, is left for the engine to report.
func normalise(value json.RawMessage, t *schema.Type) json.RawMessage {
	t = t.Nullable()
	if t.IsLeaf() && t != schema.JSON {
		return value
	}
	var text string
	if !t.TakesText() && json.Unmarshal(value, &text) == nil {
		if inner := bytes.TrimSpace([]byte(text)); json.Valid(inner) && (inner[0] == '{' || inner[0] == '[') {
			value = inner
		}
	}
	var items []json.RawMessage
	switch {
	case t.Kind == graph.List && json.Unmarshal(value, &items) == nil && items != nil:
		for i, item := range items {
			items[i] = normalise(item, t.Of)
		}
		return encode(items)
	case t.Kind == graph.Input && value[0] == '{':
		members, repeated := Members(value)
		if repeated != nil {
			return value
		}
		for name, member := range members {
			switch f := t.OwnerOf(name).Field(name); {
			case f == nil:
			case f.NullField() != "" && isBlank(member):
				// A client may have sent this for a test that a model left out, so it must not become one.
				members[name] = encode(object{f.NullField(): json.RawMessage("null")})
			default:
				members[name] = normalise(member, f.Type)
			}
		}
		return encode(members)
	}
	return value
}

func encode[T object | []json.RawMessage](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // Every part has been decoded, so it is valid.
	return encoded
}

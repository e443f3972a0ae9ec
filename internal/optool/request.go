package optool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/schema"
)

type object = map[string]json.RawMessage

// Request turns a call's arguments into a request. Values travel as variables,
// so none can change the document.
//
// Clients send null or "" for what a model left out, so both mean omitted. To
// send either in a body, give it inside the undeclared argument input.
func (t *Tool) Request(args map[string]json.RawMessage) (engine.Request, diag.List) {
	if errs := t.denied(args); errs != nil {
		return engine.Request{}, errs
	}
	variables, errs := t.variables(args)
	selection, err := t.selection(args[t.selector])
	if err != nil {
		errs = append(errs, err)
	}
	if errs != nil {
		return engine.Request{}, errs
	}
	var declared, passed []string
	for _, arg := range t.op.Field.Args {
		if variables[arg.Name] != nil {
			declared = append(declared, "$"+arg.Name+": "+arg.Type.String())
			passed = append(passed, arg.Name+": $"+arg.Name)
		}
	}
	askAll := "set " + t.allPages
	if t.allPages == "" {
		askAll = "ask for the next page"
	} else if strings.Trim(string(args[t.allPages]), `"`) == "true" {
		selection = " @all" + selection
	}
	selected := strings.TrimPrefix(t.op.Selection(t.op.Field.Name+parenthesised(passed)+selection), "mutation")
	req := engine.Request{Query: t.op.Kind() + parenthesised(declared) + selected, Variables: encode(variables), Only: engine.Writes, Lenient: true}
	if req.AskAll = askAll; t.op.IsRead() {
		req.Only = engine.Reads
	}
	return req, nil
}

// denied refuses the arguments that scopes deny. To pass over them, as over unknown
// ones, would answer another question or apply half of a write.
func (t *Tool) denied(args object) (errs diag.List) {
	all := t.op.Field.AllArgs()
	body := slices.IndexFunc(all, func(arg *schema.Field) bool { return arg.Name == bodyName })
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if omitted(args[name]) || name == t.selector || name == t.allPages || slices.ContainsFunc(t.params, func(p param) bool { return p.name == name }) {
			continue
		}
		f := t.op.Field.DeniedArg(name)
		if f == nil && body >= 0 {
			input := all[body].Type.Nullable()
			f = cmp.Or(input.Denied(name), input.Denied(strings.TrimPrefix(name, bodyName+"_")))
		}
		if f != nil {
			errs = append(errs, f.Denial.Forbid("the argument "+name))
		}
	}
	return errs
}

func parenthesised(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "(" + strings.Join(items, ", ") + ")"
}

func (t *Tool) variables(args object) (variables object, errs diag.List) {
	variables, body := object{}, object{}
	if t.body != nil && !omitted(args[bodyName]) {
		var given object
		if json.Unmarshal(normalise(args[bodyName], t.body.Type), &given) != nil {
			errs = append(errs, diag.New(code.BadArgument, nil, "input is not a JSON object.").WithHint("Give its fields as arguments instead."))
		}
		maps.Copy(body, given)
	}
	for _, p := range t.params {
		into, value := variables, args[p.name]
		if p.inBody {
			into = body
		}
		switch {
		case !omitted(value) || p.required && string(value) == `""`:
			into[p.field.Name] = normalise(value, p.field.Type)
		case p.required && into[p.field.Name] == nil:
			errs = append(errs, diag.New(code.BadArgument, nil, "%s is required.", p.name).WithHint("Give a value of type "+p.field.Type.String()+"."))
		}
	}
	if t.body != nil && (len(body) > 0 || t.body.Required()) {
		variables[bodyName] = encode(body)
	}
	return variables, errs
}

func omitted(value json.RawMessage) bool {
	return len(value) == 0 || string(value) == "null" || string(value) == `""`
}

// normalise unwraps the objects and lists that arrive in strings, at any depth.
// What does not fit its type is left for the engine to report.
func normalise(value json.RawMessage, t *schema.Type) json.RawMessage {
	if t = t.Nullable(); t.IsLeaf() && t != schema.JSON {
		return value
	}
	var text string
	if t.IDField == nil && json.Unmarshal(value, &text) == nil {
		if inner := bytes.TrimSpace([]byte(text)); json.Valid(inner) && (inner[0] == '{' || inner[0] == '[') {
			value = inner
		}
	}
	var items []json.RawMessage
	var members object
	switch {
	case t.Kind == graph.List && json.Unmarshal(value, &items) == nil && items != nil:
		for i, item := range items {
			items[i] = normalise(item, t.Of)
		}
		return encode(items)
	case t.Kind == graph.Input && json.Unmarshal(value, &members) == nil && members != nil:
		for name, member := range members {
			if f := t.Field(name); f != nil {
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

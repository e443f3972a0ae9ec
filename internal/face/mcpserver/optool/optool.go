// Package optool presents each operation as a tool of its own, for models that
// do not write GraphQL well.
//
// Start with [New]. A call of such a tool becomes an ordinary request, so it
// passes through the same engine, gates and limits as any other.
package optool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/discover"
	"github.com/skein-mcp/skein/internal/discover/likely"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/internal/text/prose"
)

// LongestName leaves room for a client's prefix within 60 characters.
const LongestName = 48

// bodyName is the argument that holds a request's body.
const bodyName = "input"

// A Tool is one operation with flat arguments.
type Tool struct {
	Name, Description string
	Effect            graph.Effect

	op     *schema.Operation
	limits engine.Limits
	params []param

	// body is the argument whose fields are among params, or nil.
	body *schema.Field

	// selector and allPages name the arguments that select fields and that
	// follow pages, if there are such.
	selector, allPages string
}

// A param is an argument of the operation, or a field of its body.
type param struct {
	name     string
	field    *schema.Field
	inBody   bool
	required bool
}

// New returns a tool for each exposed operation. The fields that a tool returns
// unasked stay within the limits.
func New(s *schema.Schema, limits engine.Limits) []*Tool {
	uses := map[string]int{}
	for _, op := range s.Operations {
		uses[plainName(op)]++
	}
	tools := make([]*Tool, len(s.Operations))
	for i, op := range s.Operations {
		t := &Tool{Name: plainName(op), Description: describe(op), Effect: op.Effect, op: op, limits: limits}
		if uses[t.Name] > 1 || len(t.Name) > LongestName {
			// The end of an address says more than its start.
			suffix := "_" + names.Suffix(op.Address) + names.Suffix(op.Def.Origin)
			t.Name = t.Name[max(0, len(t.Name)+len(suffix)-LongestName):] + suffix
		}
		t.flatten()
		tools[i] = t
	}
	return tools
}

func plainName(op *schema.Operation) string { return strings.ReplaceAll(op.Address, ".", "_") }

// describe shortens the source's words, and never the operator's, to what clients allow.
func describe(op *schema.Operation) string {
	const longest, keptForOurWords = 2048, 100
	instructions := op.AllInstructions()
	room := min(500, longest-keptForOurWords-schema.Characters(instructions))
	text := discover.Instructed(cmp.Or(discover.AboutOperation(op, room), prose.Brief(op.Def.Origin, room)), instructions)
	if op.Field.Deprecation != "" {
		text = "Deprecated. " + text
	}
	return text
}

// flatten lists the arguments, with the fields of an object body in its place.
func (t *Tool) flatten() {
	for _, arg := range t.op.Field.Args {
		if object := arg.Type.Nullable(); arg.Name == bodyName && object.Kind == graph.Input && object.IDField == nil {
			t.body = arg
		} else {
			t.params = append(t.params, param{name: arg.Name, field: arg, required: arg.Required()})
		}
	}
	if t.body != nil {
		for _, f := range t.body.Type.Named().Fields {
			name := t.unusedName(f.Name, bodyName+"_")
			t.params = append(t.params, param{name: name, field: f, inBody: true, required: f.Required() && t.body.Required()})
		}
	}
	if t.op.Field.Type.Named().IsComposite() {
		t.selector = t.unusedName("fields", "select_")
	}
	if t.op.IsRead() && likely.IsListing(t.op.Field.Type) {
		t.allPages = t.unusedName("all_pages", "get_")
	}
	if t.body != nil && t.Effect == graph.Destructive {
		t.Description += ` To set a field to null, pass the body as JSON in input.`
	}
}

// unusedName returns name with as many prefixes as make it unused.
func (t *Tool) unusedName(name, prefix string) string {
	for slices.ContainsFunc(t.params, func(p param) bool { return p.name == name }) || t.body != nil && name == bodyName {
		name = prefix + name
	}
	return name
}

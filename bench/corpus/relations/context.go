package relations

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// How much is shown of each list and text, so that a sample can be read through.
const (
	maxHolders = 3
	maxFields  = 14
	maxWords   = 14
)

// holdersOf says for each type which reads return it, and through which fields.
func holdersOf(g *graph.Graph) map[*graph.Type][]string {
	type held struct {
		t     *graph.Type
		where string
	}
	var queue []held
	for _, isRead := range []bool{true, false} {
		for _, op := range g.Operations {
			if (op.Effect == graph.Read) == isRead {
				queue = append(queue, held{op.Result.Named(), strings.TrimPrefix(op.Origin, "GET ") + " "})
			}
		}
	}
	holders := map[*graph.Type][]string{}
	for i := 0; i < len(queue); i++ {
		h := queue[i]
		if holders[h.t] = append(holders[h.t], strings.TrimSpace(h.where)); len(holders[h.t]) > 1 {
			continue
		}
		for _, f := range h.t.Fields {
			if t := f.Type.Named(); t.Kind == graph.Object {
				queue = append(queue, held{t, h.where + "." + f.Name})
			}
		}
	}
	return holders
}

// contextOf shows where a relation's objects come from, what they hold, what the
// description says of the keys on both sides, and what the relation leads to.
func contextOf(r *graph.Relation, holders []string) string {
	var keys []string
	for _, f := range r.On.Fields {
		if slices.ContainsFunc(r.Keys, func(path []string) bool { return path[0] == f.Name }) {
			keys = append(keys, describe(f))
		}
	}
	var args []string
	for _, arg := range r.Bound {
		args = append(args, describe(r.Operation.Args[arg]))
	}
	return fmt.Sprintf("  in %s\n  has %s\n  keys %s => %s\n  gives %s (%s)\n", clip(holders, maxHolders, ", "), fieldsOf(r.On, maxFields),
		strings.Join(keys, ", "), strings.Join(args, ", "), r.Operation.Result.Named().Name+" "+fieldsOf(r.Operation.Result.Named(), maxFields/2),
		clip(strings.Fields(r.Operation.Summary), maxWords, " "))
}

func describe(f *graph.Field) string {
	text := f.Name + ":" + f.Type.Named().Name
	if f.Description != "" {
		text += " (" + clip(strings.Fields(f.Description), maxWords, " ") + ")"
	}
	return text
}

func fieldsOf(t *graph.Type, most int) string {
	var names []string
	for _, f := range t.Fields {
		names = append(names, f.Name)
	}
	return "{" + clip(names, most, " ") + "}"
}

func clip(parts []string, most int, separator string) string {
	if len(parts) > most {
		return fmt.Sprintf("%s +%d", strings.Join(parts[:most], separator), len(parts)-most)
	}
	return strings.Join(parts, separator)
}

package relate

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// maxTail is how many segments a path may add to an item's and be its relation.
const maxTail = 3

// commands are verbs that suggest a GET which changes something. A relation
// would do that to every item of a list.
var commands = strings.Fields(`activate approve cancel create deactivate delete destroy disable enable generate
	logout publish purge reboot refresh regenerate reject remove resend reset restart revoke send start stop unsubscribe`)

// A child is a read under one of a type's homes.
type child struct {
	*read
	home    *home
	locator *locator
	reach   reach
}

// addChildren relates t to the paths under its homes.
func (in *inference) addChildren(t *graph.Type) {
	var names []string
	byName := map[string][]child{}
	for _, h := range in.homes[t] {
		for _, r := range h.below {
			// A read that may hand out a credential is left to be asked for by name.
			name := childName(r.at.segmentsAfter(h.place))
			if name == "" || r.op.Caution != "" || !needsOnly(r.op, r.args) {
				continue
			}
			loc := in.locatorFor(h, r)
			if reach := loc.reach(h.holes); reach != never {
				if byName[name] == nil {
					names = append(names, name)
				}
				byName[name] = append(byName[name], child{r, h, loc, reach})
			}
		}
	}
	for _, name := range names {
		if c, ok := bestChild(byName[name]); ok {
			in.add(in.childRelation(t, name, c))
		}
	}
}

// childName joins the segments that a path adds to an item's. It is empty if one
// is not a plain word, as $count and a cast to a dotted type are not, or if the
// last is a command.
func childName(tail []string) string {
	name := strings.Join(tail, "_")
	if len(tail) > maxTail || strings.ContainsAny(name, "$.:@*=;,") {
		return ""
	}
	if words := split(tail[len(tail)-1]); len(words) == 0 || slices.Contains(commands, words[0]) && !isPlural(words[len(words)-1]) {
		return ""
	}
	return strings.ReplaceAll(name, "-", "_")
}

// bestChild chooses among reads that would have one name. Paths that differ only
// in their version are one, and the last written counts.
func bestChild(children []child) (child, bool) {
	compare := func(a, b child) int {
		return cmp.Or(cmp.Compare(a.reach, b.reach), compareBool(a.home.trusted, b.home.trusted),
			compareBool(a.op.Deprecation == "", b.op.Deprecation == ""))
	}
	slices.SortStableFunc(children, compare)
	best := children[len(children)-1]
	isTied := func(c child) bool { return compare(c, best) == 0 && !slices.Equal(c.at.template(), best.at.template()) }
	return best, best.reach == byProperties || !slices.ContainsFunc(children, isTied)
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

func (in *inference) childRelation(t *graph.Type, name string, c child) *graph.Relation {
	loc, op, args := c.locator, c.op, c.args
	return &graph.Relation{
		On: t, Name: name, Many: in.returnsMany(op, c.at.segment), Operation: op, Bound: args,
		Evidence: "path under the item; bound from " + loc.sources(len(args)),
		Bind: func(parent graph.Parent) ([]json.RawMessage, *graph.Error) {
			values, err := loc.locate(parent, len(args), op)
			if values == nil {
				return nil, err
			}
			return fitAll(values, op, args)
		},
	}
}

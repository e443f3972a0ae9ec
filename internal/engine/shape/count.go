package shape

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// groups counts items by their keys, in the order first met. The zero value is empty.
type groups struct {
	all   []group
	index map[string]int

	// size is about how many bytes they take.
	size int
}

// A group's id is equal for keys that are the same values, and shown has them as they were
// first written: JSON with a comma after each.
type group struct {
	id, shown string
	items     int
}

func (g *groups) add(more group) {
	if i, ok := g.index[more.id]; ok {
		g.all[i].items += more.items
		return
	}
	if g.index == nil {
		g.index = map[string]int{}
	}
	const overhead = 96
	g.index[more.id], g.all = len(g.all), append(g.all, more)
	g.size += len(more.id) + len(more.shown) + overhead
}

func (g *groups) merge(other groups) {
	for _, more := range other.all {
		g.add(more)
	}
}

// grouped counts each item once in each group that it is in.
func (l *List) grouped(e *evaluator, all []Value) (g groups) {
	if len(l.groups) == 0 {
		return g
	}
	for _, e.item = range all {
		for _, key := range e.groupsOf(e.item, l.groups) {
			g.add(key)
		}
	}
	return g
}

// counted returns a number or, with groups, {"total": n, "by": [[key…, n]…]} with the largest first.
func (l *List) counted(total int, g groups) []byte {
	if len(l.groups) == 0 {
		return strconv.AppendInt(nil, int64(total), 10)
	}
	out := fmt.Appendf(nil, `{"total":%d,"by":[`, total)
	for _, row := range slices.SortedStableFunc(slices.Values(g.all), l.compareGroups) {
		out = fmt.Appendf(jsonscan.Separate(out), "[%s%d]", row.shown, row.items)
	}
	return append(out, "]}"...)
}

func (l *List) compareGroups(a, b group) int {
	if a.items != b.items || !l.tiesByKey {
		return b.items - a.items
	}
	return compareKeys(a.shown, b.shown)
}

// compareKeys orders two lists of keys, as a group shows them.
func compareKeys(a, b string) int {
	for a != "" && b != "" {
		endA, endB := jsonscan.Value([]byte(a), 0), jsonscan.Value([]byte(b), 0)
		if order := compare(scalarOf([]byte(a[:endA]), schema.String), scalarOf([]byte(b[:endB]), schema.String)); order != 0 {
			return order
		}
		a, b = a[endA+len(","):], b[endB+len(","):]
	}
	return 0
}

// groupsOf returns the groups that an item is in.
func (e *evaluator) groupsOf(item Value, by []path) []group {
	keys := []group{{items: 1}}
	for _, p := range by {
		found, _ := e.reach(nil, item, p.steps)
		values := groupValues(found, p.typ.Named())
		var longer []group
		for _, key := range keys {
			for _, value := range values {
				// Several list-valued paths multiply, so each key past the first is paid for dearly.
				if len(longer) > 0 && !e.SpendWork(64*(len(key.shown)+len(value.shown))) {
					e.pending = true
					return nil
				}
				longer = append(longer, group{key.id + value.id, key.shown + value.shown, 1})
			}
		}
		keys = longer
	}
	return keys
}

// groupValues returns the distinct values found, or null if none were.
func groupValues(found []json.RawMessage, t *schema.Type) []group {
	var values []group
	for _, value := range leaves(found) {
		values = append(values, groupValue(value, t))
	}
	if len(values) == 0 {
		return []group{groupValue(nil, t)}
	}
	slices.SortFunc(values, func(a, b group) int { return strings.Compare(a.id, b.id) })
	return slices.CompactFunc(values, func(a, b group) bool { return a.id == b.id })
}

func groupValue(value []byte, t *schema.Type) group {
	s := scalarOf(value, t)
	var shown string
	switch {
	case s.class == null:
		shown = "null,"
	case value[0] == '"':
		name := s.text
		if k := slices.IndexFunc(t.Values, func(v schema.EnumValue) bool { return v.Wire == name }); k >= 0 {
			name = t.Values[k].Name
		}
		shown = schema.Quote(name) + ","
	default:
		shown = strings.ToValidUTF8(s.text, "\uFFFD") + ","
	}
	if s.class != number && s.class != instant {
		return group{id: shown, shown: shown}
	}
	s = s.identity()
	id := strconv.AppendFloat([]byte{byte(s.class)}, s.approx+0, 'g', -1, 64) // Adding zero drops the sign of one.
	id = strconv.AppendInt(append(id, ' '), int64(s.nanos)+int64(s.days)<<32, 10)
	return group{id: string(id) + s.text + ",", shown: shown}
}

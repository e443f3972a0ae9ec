package shape

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// counted returns a number or, with groups, {"total": n, "by": [[key…, n]…]}
// with the largest first. An item counts once in each group that it is in.
func (l *List) counted(e *evaluator, all []Value) []byte {
	total := strconv.Itoa(len(all))
	if len(l.groups) == 0 {
		return []byte(total)
	}
	var keys []string
	sizes := map[string]int{}
	for _, item := range all {
		for _, key := range l.groupsOf(e, item) {
			sizes[key]++
			if sizes[key] == 1 {
				keys = append(keys, key)
			}
		}
	}
	slices.SortStableFunc(keys, func(a, b string) int { return sizes[b] - sizes[a] })
	for i, key := range keys {
		keys[i] = "[" + key + strconv.Itoa(sizes[key]) + "]"
	}
	return []byte(`{"total":` + total + `,"by":[` + strings.Join(keys, ",") + "]}")
}

// groupsOf returns an item's keys, each as JSON values with a comma after each.
func (l *List) groupsOf(e *evaluator, item Value) []string {
	keys := []string{""}
	for _, p := range l.groups {
		found, _ := e.reach(nil, item, p.steps)
		values := groupValues(found, p.typ.Named())
		var longer []string
		for _, key := range keys {
			for _, value := range values {
				// Several list-valued paths multiply, so each key is paid for dearly.
				if !e.SpendWork(64 * (len(key) + len(value))) {
					e.pending = true
					return nil
				}
				longer = append(longer, key+value+",")
			}
		}
		keys = longer
	}
	return keys
}

// groupValues returns the distinct values found, as JSON, or null if none were.
func groupValues(found []json.RawMessage, t *schema.Type) []string {
	var values []string
	for i := 0; i < len(found); i++ {
		switch value := found[i]; {
		case jsonscan.IsNull(value):
			values = append(values, "null")
		case value[0] == '[':
			for item := range jsonscan.Items(value) {
				found = append(found, item)
			}
		case value[0] == '"':
			name := string(jsonscan.Unquote(value))
			if k := slices.IndexFunc(t.Values, func(v schema.EnumValue) bool { return v.Wire == name }); k >= 0 {
				name = t.Values[k].Name
			}
			values = append(values, schema.Quote(name))
		default:
			values = append(values, strings.ToValidUTF8(string(jsonscan.AppendCompact(nil, value)), "\uFFFD"))
		}
	}
	if len(values) == 0 {
		return []string{"null"}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

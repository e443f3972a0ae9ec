package shape

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// A Table is the groups of an aggregate, over the items that it has been given so far.
type Table struct {
	aggregate *aggregate
	rows      []*row
	index     map[string]*row
	size      int
}

type row struct {
	// keys has the zero group for a parent's field until the row is merged into the whole table.
	keys  []group
	count int
	cells []cell
}

// NewTable returns an empty table for l's aggregate.
func (l *List) NewTable() *Table { return l.aggregate.newTable() }

func (a *aggregate) newTable() *Table { return &Table{aggregate: a, index: map[string]*row{}} }

// Size returns about how many bytes the table takes. t may be nil.
func (t *Table) Size() int {
	if t == nil {
		return 0
	}
	return t.size
}

// rowFor returns the row with these keys, which it adds if it is new.
func (t *Table) rowFor(keys []group) *row {
	const perRow, perCell = 128, 160
	var id strings.Builder
	for _, key := range keys {
		id.WriteString(key.id)
	}
	r := t.index[id.String()]
	if r == nil {
		r = &row{keys: slices.Clone(keys), cells: make([]cell, len(t.aggregate.measures))}
		t.index[id.String()], t.rows = r, append(t.rows, r)
		t.size += 3*id.Len() + perRow + perCell*len(r.cells)
	}
	return r
}

// eachKeys yields every way to take one key from each list of choices.
func eachKeys(choices [][]group, taken []group, yield func([]group) bool) bool {
	if len(taken) == len(choices) {
		return yield(taken)
	}
	for _, key := range choices[len(taken)] {
		if !eachKeys(choices, append(taken, key), yield) {
			return false
		}
	}
	return true
}

// tabulate returns the table of some items. a may be nil.
func (a *aggregate) tabulate(e *evaluator, all []Value) *Table {
	if a == nil {
		return nil
	}
	t := a.newTable()
	choices, values := make([][]group, len(a.keys)), make([][]json.RawMessage, len(a.measures))
	taken, worked := make([]group, 0, len(a.keys)), make([]quantity, len(a.measures))
	for _, e.item = range all {
		for i, key := range a.keys {
			choices[i] = []group{{}}
			if !key.isParents {
				found, _ := e.reach(nil, e.item, key.steps)
				choices[i] = a.keysOf(e, key, found)
			}
		}
		for i, m := range a.measures {
			if m.formula != nil {
				worked[i] = m.formula(e)
				continue
			}
			values[i], _ = e.reach(values[i][:0], e.item, m.steps)
			values[i] = leaves(values[i])
		}
		a.checkMixing(e, choices, values)
		if e.err != nil {
			return nil
		}
		// While a relation is pending, the items are gone through only to ask for them all at once.
		if !e.pending && !eachKeys(choices, taken, func(keys []group) bool { return t.add(e, keys, values, worked) }) {
			e.pending = true
		}
	}
	return t
}

func (t *Table) add(e *evaluator, keys []group, values [][]json.RawMessage, worked []quantity) bool {
	before := t.size
	r := t.rowFor(keys)
	r.count++
	for i, m := range t.aggregate.measures {
		if m.formula != nil {
			t.size += r.cells[i].addWorked(e, m, worked[i])
		}
		for _, value := range values[i] {
			t.size += r.cells[i].add(e, m, value)
		}
	}
	// Several list-valued keys multiply, and memory is dearer than reading.
	const perGroup, perByte = 32, 8
	return e.SpendWork(perGroup + perByte*(t.size-before))
}

// leaves returns values with each list replaced by its items.
func leaves(values []json.RawMessage) []json.RawMessage {
	for i := 0; i < len(values); i++ {
		for item := range jsonscan.Items(values[i]) {
			values = append(values, item)
		}
	}
	return slices.DeleteFunc(values, func(value json.RawMessage) bool { return jsonscan.Peek(value, 0) == '[' })
}

// keysOf returns the groups for the values that were found at a key's path.
func (a *aggregate) keysOf(e *evaluator, key groupKey, found []json.RawMessage) []group {
	if key.unit == "" {
		return groupValues(found, key.typ.Named())
	}
	found = leaves(found)
	for i, value := range found {
		var err *diag.Error
		if found[i], err = period(value, key, a.zone); err != nil {
			e.fail(err)
		}
	}
	return groupValues(found, schema.String)
}

// checkMixing is [compiler.checkFanOut] for a path through JSON or an alias, of which only an
// item shows that it has a list, and nothing shows which.
func (a *aggregate) checkMixing(e *evaluator, choices [][]group, values [][]json.RawMessage) {
	for i, key := range a.keys {
		if len(choices[i]) < 2 {
			continue
		}
		check := func(other path, written string, n int) {
			if n > 1 && (key.isOpaque() || other.isOpaque()) {
				e.fail(diag.New(code.BadArgument, nil, "%q and %q may go through the same list, whose items they would mix up.",
					clip.Excerpt(key.written), clip.Excerpt(written)).WithHint("Put @aggregate on that inner list, or group by a field of the item itself."))
			}
		}
		for k, later := range a.keys[i+1:] {
			check(later.path, later.written, len(choices[i+1+k]))
		}
		for k, m := range a.measures {
			check(m.path, m.written, len(values[k]))
		}
	}
}

func (p path) isOpaque() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.field == nil || s.selected != nil })
}

// join adds the groups of other, as they are. Either may be nil, and other is of no use afterwards.
func (t *Table) join(other *Table) *Table {
	if t == nil || other == nil {
		return cmp.Or(t, other)
	}
	t.Join(other)
	return t
}

// Join adds the groups of another table for the same aggregate, and does not change it.
func (t *Table) Join(other *Table) {
	for _, from := range other.rows {
		t.mergeRow(from.keys, from)
	}
}

func (t *Table) mergeRow(keys []group, from *row) {
	r := t.rowFor(keys)
	r.count += from.count
	for i, m := range t.aggregate.measures {
		t.size += r.cells[i].merge(m, &from.cells[i])
	}
}

// Merge adds the groups of one list, whose parents have these values for the keys that start
// with ^. It does not change part, which may be nil.
func (t *Table) Merge(part *Table, parents [][]byte, follower Follower) *diag.Error {
	if part == nil {
		return nil
	}
	a, e := t.aggregate, &evaluator{Follower: follower}
	choices := make([][]group, len(a.keys))
	for i, key := range a.keys {
		if key.isParents {
			choices[i], parents = a.keysOf(e, key, []json.RawMessage{parents[0]}), parents[1:]
		}
	}
	for _, from := range part.rows {
		for i, key := range a.keys {
			if !key.isParents {
				choices[i] = from.keys[i : i+1]
			}
		}
		eachKeys(choices, nil, func(keys []group) bool {
			t.mergeRow(keys, from)
			const perGroup = 1 << 10
			return e.SpendWork(perGroup)
		})
	}
	return e.err
}

// JSON returns {"columns": […], "rows": [[…]…]}, with the rows that having, sort and first leave.
func (t *Table) JSON() ([]byte, *diag.Error) {
	a := t.aggregate
	if len(a.keys) == 0 {
		t.rowFor(nil)
	}
	objects, e := []byte("["), &evaluator{row: tableRow{all: t.rows, across: map[*formula]map[*row]quantity{}}}
	for _, e.row.row = range slices.SortedStableFunc(slices.Values(t.rows), compareRows) {
		objects = append(jsonscan.Separate(objects), '{')
		for i, value := range a.values(e) {
			objects = append(jsonscan.AppendKey(objects, a.row.Fields[i].Name), value...)
		}
		objects = append(objects, '}')
	}
	fold := a.rows.NewFold(math.MaxInt)
	fold.Add(Value{Data: append(objects, ']')}, Shown{})
	outcome := fold.Outcome()
	out := []byte(`{"columns":[`)
	for _, column := range a.row.Fields {
		out = diag.AppendString(jsonscan.Separate(out), column.Name)
	}
	out = append(out, `],"rows":[`...)
	for _, object := range outcome.Items {
		out = append(jsonscan.Separate(out), '[')
		for _, value := range jsonscan.Members(object.Data) {
			out = append(jsonscan.Separate(out), value...)
		}
		out = append(out, ']')
	}
	return append(out, "]}"...), cmp.Or(e.err, outcome.Err)
}

// compareRows puts the largest first, and those of one size in the order of their keys.
func compareRows(a, b *row) int {
	order := b.count - a.count
	for i := 0; order == 0 && i < len(a.keys); i++ {
		order = compareKeys(a.keys[i].shown, b.keys[i].shown)
	}
	return order
}

// values returns the JSON for each column of the evaluator's row.
func (a *aggregate) values(e *evaluator) (values []string) {
	r := e.row
	for _, key := range r.keys {
		values = append(values, strings.TrimSuffix(key.shown, ","))
	}
	values = append(values, strconv.Itoa(r.count))
	for i, m := range a.measures[:a.shown] {
		values = append(values, r.cells[i].json(m))
	}
	for _, computed := range a.computed {
		values = append(values, computed(e).json())
	}
	return values
}

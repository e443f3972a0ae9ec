package shape

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/vars"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// This file puts directives in the terms of [graph.Shaping], for a source that can apply them.

// A describer gives a condition for the variables as they are, or reports that it cannot.
type describer func(*Operands) (graph.Condition, bool)

// describing describes a condition with its parts.
func describing(whole graph.Condition, parts ...condition) describer {
	return func(o *Operands) (graph.Condition, bool) {
		described := whole
		for _, part := range parts {
			if part.describe == nil {
				return whole, false
			}
			inner, ok := part.describe(o)
			if !ok {
				return whole, false
			}
			described.Parts = append(described.Parts, inner)
		}
		return described, true
	}
}

// sourceField returns the field of a step if it comes from the same source and is always read
// alike, or nil.
func (s step) sourceField() *graph.Field {
	if s.field == nil || s.field.Relation != nil || s.labels != nil || s.place.HidesText() {
		return nil
	}
	return s.field.Def
}

func (p path) fields() (fields []*graph.Field, isPlain bool) {
	for _, s := range p.steps {
		fields = append(fields, s.sourceField())
	}
	return fields, fields != nil && !slices.Contains(fields, nil)
}

func describeField(s step, inner condition) describer {
	if s.sourceField() == nil {
		return nil
	}
	return describing(graph.Condition{Kind: graph.OfField, Field: s.sourceField()}, inner)
}

// sourceOperand returns an operand as its source would write it.
func sourceOperand(operand []byte, constant scalar, t *schema.Type) []byte {
	switch {
	case constant.class == null:
		return []byte("null")
	case t.Kind == graph.Enum:
		return diag.AppendString(nil, constant.text)
	}
	return operand
}

var comparisonKinds = map[string]graph.ConditionKind{
	"eq": graph.Equal, "ne": graph.Equal, "lt": graph.Less, "lte": graph.AtMost, "gt": graph.Greater, "gte": graph.AtLeast,
}

func describeComparison(operator string, with graph.Condition) describer {
	with.Kind = comparisonKinds[operator]
	if with.Other == nil && jsonscan.IsNull(with.Operand) {
		with = graph.Condition{Kind: graph.IsNull}
	}
	if operator == "ne" {
		with = graph.Condition{Kind: graph.Not, Parts: []graph.Condition{with}}
	}
	return describing(with)
}

func describeIn(operands [][]byte) describer {
	return func(*Operands) (graph.Condition, bool) {
		values := slices.DeleteFunc(slices.Clone(operands), jsonscan.IsNull)
		in := graph.Condition{Kind: graph.In, Operand: jsonscan.Array(values)}
		if len(values) < len(operands) {
			in = graph.Condition{Kind: graph.Any, Parts: []graph.Condition{in, {Kind: graph.IsNull}}}
		}
		return in, true
	}
}

// A Use is how a request takes a list.
type Use struct {
	// Items is how many are wanted. TellsTotal reports that a note says how many there were.
	Items      int
	TellsTotal bool

	// IsOneTable reports that the list is the only one of its aggregate, since distinct counts
	// cannot be added up.
	IsOneTable bool
}

// Shapings returns what a source could be asked to do, best first: everything, so that it gives
// only the items wanted, or else the filter alone. l may be nil.
func (l *List) Shapings(values *vars.Values, use Use) (shapings []*graph.Shaping) {
	if !l.NeedsAll() {
		return nil
	}
	filtering := graph.Shaping{Items: graph.AllItems}
	if l.filter != nil {
		described, ok := describing(graph.Condition{Kind: graph.All}, *l.filter)(&Operands{Values: values, Compiled: CompiledTerms{}})
		if !ok {
			return nil
		}
		filtering.Filter = &described
	}
	whole, isPlain := filtering, true
	fieldsOf := func(p path) []*graph.Field {
		fields, ok := p.fields()
		isPlain = isPlain && ok
		return fields
	}
	for _, key := range l.order {
		whole.Order = append(whole.Order, graph.Order{Path: fieldsOf(key.path), Descending: key.descending})
	}
	if l.count {
		var counting graph.Summary
		for _, p := range l.groups {
			counting.Keys = append(counting.Keys, graph.GroupKey{Path: fieldsOf(p)})
		}
		whole.Summaries = append(whole.Summaries, counting)
	}
	if a := l.aggregate; a != nil {
		whole.Summaries = append(whole.Summaries, a.summary(fieldsOf))
		movesPeriods := a.zone != time.UTC && slices.ContainsFunc(a.keys, func(key groupKey) bool { return key.unit != "" })
		countsDistinct := slices.ContainsFunc(a.measures, func(m measure) bool { return m.kind == "distinct" })
		hasMedian := slices.ContainsFunc(a.measures, func(m measure) bool { return m.kind == "median" })
		isPlain = isPlain && !movesPeriods && !hasMedian && (use.IsOneTable || !countsDistinct)
	}
	if use.TellsTotal && whole.Order != nil && whole.Summaries == nil {
		whole.Summaries = []graph.Summary{{}}
	}
	if whole.Items = use.Items; isPlain {
		shapings = append(shapings, &whole)
	}
	if l.filter != nil && (len(l.order) > 0 || l.seesEvery()) {
		shapings = append(shapings, &filtering)
	}
	return shapings
}

// summary has a sum and a count in place of each avg, so that groups can be merged.
func (a *aggregate) summary(fieldsOf func(path) []*graph.Field) (s graph.Summary) {
	for _, key := range a.keys {
		if !key.isParents {
			s.Keys = append(s.Keys, graph.GroupKey{Path: fieldsOf(key.path), Period: key.unit})
		}
	}
	for _, m := range a.measures {
		functions := []string{m.kind}
		if m.kind == "avg" {
			functions = []string{"sum", "count"}
		}
		for _, function := range functions {
			s.Measures = append(s.Measures, graph.Measure{Function: function, Path: fieldsOf(m.path)})
		}
	}
	return s
}

// Less returns what is left of l once a source has done one of its shapings, which may be nil.
func (l *List) Less(done *graph.Shaping) *List {
	if done == nil {
		return l
	}
	left := *l
	left.filter, left.Wants = nil, l.wantsPastFilter
	if l.IsDoneBy(done) {
		left.order, left.count, left.aggregate, left.keyPaths, left.Wants = nil, false, nil, nil, nil
	}
	return &left
}

// IsDoneBy reports whether a shaping leaves nothing of l but @first.
func (l *List) IsDoneBy(s *graph.Shaping) bool {
	return len(s.Order) == len(l.order) && (s.Summaries != nil || !l.seesEvery())
}

// Summarised adds to the outcome of what is left of l the groups that its source has worked out.
func (l *List) Summarised(out Outcome, summaries []json.RawMessage, follower Follower) Outcome {
	e := &evaluator{Follower: follower}
	if !l.seesEvery() {
		for row := range sourceGroups(summaries[0]) {
			out.Matched = row.count(0)
		}
	}
	if l.count {
		var counted groups
		out.Matched = 0
		for row := range sourceGroups(summaries[0]) {
			key := group{items: row.count(len(l.groups))}
			for i, p := range l.groups {
				value := groupValue(e.sourceValue(row[i], p), p.typ.Named())
				key.id, key.shown = key.id+value.id, key.shown+value.shown
			}
			out.Matched += key.items
			counted.add(key)
		}
		out.Count = l.counted(out.Matched, counted)
	}
	if l.aggregate != nil {
		out.Table, out.Matched = l.aggregate.newTable(), 0
		for row := range sourceGroups(summaries[len(summaries)-1]) {
			out.Matched += out.Table.addSourceGroup(e, row)
		}
	}
	if out.Masked = out.Masked || e.redacted; e.err != nil {
		return Outcome{Err: e.err}
	}
	return out
}

// A sourceGroup has the values of one group, as [graph.Shaped] orders them.
type sourceGroup [][]byte

func sourceGroups(list []byte) iter.Seq[sourceGroup] {
	return func(yield func(sourceGroup) bool) {
		var row sourceGroup
		for object := range jsonscan.Items(list) {
			row = row[:0]
			for _, value := range jsonscan.Members(object) {
				row = append(row, value)
			}
			if !yield(row) {
				return
			}
		}
	}
}

func (g sourceGroup) count(at int) int {
	n, _ := strconv.Atoi(string(g[at])) // A null is none.
	return n
}

// sourceValue masks a value that a source took from the end of a path.
func (e *evaluator) sourceValue(value []byte, p path) []byte {
	last := p.steps[len(p.steps)-1]
	masked, _ := e.mask(Value{Data: value}, last.place, last.wire)
	return masked.Data
}

// addSourceGroup returns how many items the group has.
func (t *Table) addSourceGroup(e *evaluator, values sourceGroup) int {
	a := t.aggregate
	keys := make([]group, len(a.keys))
	for i, key := range a.keys {
		if !key.isParents {
			keys[i], values = a.keysOf(e, key, []json.RawMessage{e.sourceValue(values[0], key.path)})[0], values[1:]
		}
	}
	from := &row{count: values.count(0), cells: make([]cell, len(a.measures))}
	for i, m := range a.measures {
		c := &from.cells[i]
		if values = values[1:]; m.kind == "distinct" || m.kind == "count" {
			c.counted = values.count(0)
			continue
		}
		c.add(e, m, e.sourceValue(values[0], m.path))
		if m.kind == "avg" {
			values = values[1:]
			c.n = int64(values.count(0))
		}
	}
	// With no keys of its own, a list of no items has a group that the engine would not make.
	if from.count > 0 {
		t.mergeRow(keys, from)
	}
	return from.count
}

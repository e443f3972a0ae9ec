package mapping

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// The fields that test the rows on the many side of a link. [Rows] tests their number.
const (
	Some  = "some"
	None  = "none"
	Every = "every"
)

// Distinct is the field of a count that has the number of each column's different values.
const Distinct = "distinct"

// Having is the place of that argument of a count. One that has no group_by lacks it too.
const Having = GroupBy + 1

// Paths are what a table's inputs say beyond its own columns.
type Paths struct {
	// Related has the links by their names, and IsNull is the name in a where of the test
	// that a foreign key leads to no row.
	Related map[string]Link
	IsNull  string

	// These are the types in which a path that is given as text starts: in a where, in
	// group_by and in having. Their fields are in [Mapping.Columns] and [Mapping.Links].
	WhereType, GroupType, HavingType *graph.Type

	count                       *graph.Operation
	numbers, distinct, ofTotals *graph.Type
	ofList                      *graph.Type
}

var orderByCount = &graph.Type{
	Kind: graph.Input, Name: "order_by_count", ID: shared + "order_by_count", IDField: Rows, Fields: []*graph.Field{{Name: Rows, Type: direction}},
}

// addPaths lets filters, orders and counts follow the links, once every table has its own.
func (m *Mapping) addPaths(tables []*catalog.Table) {
	for _, step := range []func(*Table){m.prepareWhere, m.prepareCount, m.linkThrough, m.followLinks} {
		for _, from := range tables {
			step(m.tables[from])
		}
	}
}

// newLesserType returns a type that yields its name to that of any other table, as
// "orders_list_where" does to the where of a table named orders_list.
func (t *Table) newLesserType(kind graph.Kind, suffix string) *graph.Type {
	lesser := t.newType(kind, suffix)
	lesser.ID = "\U0010FFFF" + lesser.ID
	return lesser
}

func junctions(of *graph.Type) []*graph.Field {
	return []*graph.Field{{Name: And, Type: listOfNonNull(of)}, {Name: Or, Type: listOfNonNull(of)}, {Name: Not, Type: of}}
}

func hasField(t *graph.Type, name string) bool {
	return slices.ContainsFunc(t.Fields, func(f *graph.Field) bool { return names.Legal(f.Name) == name })
}

func (m *Mapping) prepareWhere(t *Table) {
	t.Related, t.WhereType, t.IsNull = map[string]Link{}, t.where, IsNull
	for hasField(t.where, t.IsNull) {
		t.IsNull += "_row"
	}
	if len(t.Referrers) > 0 || m.isLooselyReferredTo(t) {
		t.where.Fields = append(t.where.Fields, &graph.Field{Name: t.IsNull, Type: graph.Boolean})
	}
	t.ofList = t.newLesserType(graph.Input, "_list_where")
	t.ofList.RestField = Some
	t.ofList.Fields = append([]*graph.Field{
		{Name: Some, Type: t.where}, {Name: None, Type: t.where}, {Name: Every, Type: t.where}, {Name: Rows, Type: filters[graph.Int]},
	}, junctions(t.ofList)...)
}

// prepareCount gives a count its distinct and its having.
func (m *Mapping) prepareCount(t *Table) {
	if len(t.GroupType.Fields) == 0 {
		return
	}
	t.distinct, t.ofTotals = t.newLesserType(graph.Object, "_distinct"), t.newLesserType(graph.Input, "_totals_where")
	for _, tested := range t.where.Fields {
		c := m.Columns[tested]
		if c == nil || !c.Type.Ordered() {
			continue
		}
		different := t.field(c, graph.Int)
		different.Secrecy = graph.NotSecret
		total := &graph.Field{Name: tested.Name, Type: filters[graph.Decimal], Subjects: tested.Subjects, NullField: IsNull}
		t.distinct.Fields, t.ofTotals.Fields = append(t.distinct.Fields, different), append(t.ofTotals.Fields, total)
		m.Columns[different], m.Columns[total] = c, c
	}
	result, order := t.count.Result.Named(), t.count.Args[OrderBy].Type.Named()
	counted := []*graph.Field{result.Fields[0]}
	result.Fields = append(result.Fields, &graph.Field{Name: Distinct, Type: t.distinct, DerivedFrom: counted})
	order.Fields = append(order.Fields, &graph.Field{Name: Distinct, Type: t.order})
	having := t.newLesserType(graph.Input, "_having")
	tests := map[string]*graph.Type{Rows: filters[graph.Int], Group: t.where, Min: t.where, Max: t.where, Sum: t.ofTotals, Avg: t.ofTotals, Distinct: t.ofTotals}
	for _, f := range result.Fields {
		having.Fields = append(having.Fields, &graph.Field{Name: f.Name, Type: tests[f.Name]})
	}
	having.Fields = append(having.Fields, junctions(having)...)
	t.HavingType, t.count.Args = having, append(t.count.Args, &graph.Field{Name: "having", Type: having, DerivedFrom: counted})
	groupBy := t.count.Args[GroupBy]
	groupBy.Type.Named().TakesPaths = true
	groupBy.Rules = `Also "link.column", and "time:year" or quarter, month, week, day, hour.`
}

// followLinks adds each of a table's links to the types that can follow it.
func (m *Mapping) followLinks(t *Table) {
	for _, origin := range t.row.Fields {
		link, isLink := m.Links[origin]
		if !isLink {
			continue
		}
		t.Related[origin.Name] = link
		add := func(to, typ *graph.Type) *graph.Field {
			f := &graph.Field{Name: origin.Name, Type: typ, DerivedFrom: []*graph.Field{origin}}
			if to == nil || typ == nil || len(to.Fields) == 0 || len(typ.Fields) == 0 || hasField(to, f.Name) {
				return f
			}
			if to.Kind == graph.Object {
				f.Via = origin.Via // What is revealed of one table stops there.
			}
			to.Fields, m.Links[f] = append(to.Fields, f), link
			return f
		}
		far := link.Table
		if link.Many {
			add(t.where, far.ofList)
			add(t.order, orderByCount)
			continue
		}
		add(t.where, far.where).NullField = far.IsNull
		add(t.order, far.order)
		add(t.GroupType, far.GroupType)
		add(t.numbers, far.numbers)
		add(t.distinct, far.distinct)
		add(t.ofTotals, far.ofTotals)
	}
}

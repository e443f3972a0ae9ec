package mapping

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// The fields of a where that are not columns.
const (
	And = "and"
	Or  = "or"
	Not = "not"
)

// IsNull is the test that a null is short for.
const IsNull = "is_null"

// shared starts the ID of a type that all SQL sources have in common.
const shared = "skein:sql "

var direction = &graph.Type{Kind: graph.Enum, Name: "order_by", ID: shared + "order_by", Values: []graph.EnumValue{
	{Name: "asc"}, {Name: "desc"}, {Name: "asc_nulls_first"}, {Name: "asc_nulls_last"}, {Name: "desc_nulls_first"}, {Name: "desc_nulls_last"},
}}

var scalars = map[catalog.Kind]*graph.Type{
	catalog.Other: graph.String, catalog.Text: graph.String, catalog.Blob: graph.String, catalog.Enum: graph.String,
	catalog.Int: graph.Int, catalog.Float: graph.Float, catalog.Decimal: graph.Decimal, catalog.Bool: graph.Boolean,
	catalog.Date: graph.Date, catalog.Time: graph.Time, catalog.DateTime: graph.DateTime, catalog.UUID: graph.UUID,
	catalog.JSON: graph.JSON, catalog.Composite: graph.JSON, catalog.Array: graph.JSON, catalog.Any: graph.JSON,
}

// filters has the comparisons for each scalar.
var filters = func() map[*graph.Type]*graph.Type {
	filters := map[*graph.Type]*graph.Type{}
	for _, scalar := range scalars {
		filters[scalar] = newFilter(scalar, shared+scalar.Name)
	}
	return filters
}()

func newFilter(of *graph.Type, id string) *graph.Type {
	t := &graph.Type{Kind: graph.Input, Name: of.Name + "_filter", ID: id + " _filter", Derived: of.Kind == graph.Enum, IDField: "eq", ListField: "in"}
	for _, name := range []string{"eq", "ne", "gt", "gte", "lt", "lte"} {
		t.Fields = append(t.Fields, &graph.Field{Name: name, Type: of, TakesField: true})
	}
	t.Fields = append(t.Fields, &graph.Field{Name: "in", Type: listOfNonNull(of)})
	if of.Kind == graph.Scalar && !slices.Contains([]*graph.Type{graph.Int, graph.Float, graph.Decimal, graph.Boolean}, of) {
		t.Fields = append(t.Fields, &graph.Field{Name: "like", Type: graph.String}, &graph.Field{Name: "ilike", Type: graph.String})
	}
	t.Fields = append(t.Fields, &graph.Field{Name: IsNull, Type: graph.Boolean})
	return t
}

// An enum has no types if GraphQL cannot spell its labels.
type enum struct{ value, filter *graph.Type }

func (m *Mapping) enum(labels *catalog.Labels) enum {
	e, done := m.enums[labels]
	if done || labels == nil || len(labels.Values) == 0 {
		return e
	}
	if !slices.ContainsFunc(labels.Values, func(label string) bool { return !names.IsLegalEnumValue(label) }) {
		e.value = &graph.Type{
			Kind: graph.Enum, Name: qualified(labels.Schema, labels.Name), ID: "enum " + labels.Schema + "." + labels.Name,
			Derived: labels.Schema != "", Description: labels.Comment,
		}
		for _, label := range labels.Values {
			e.value.Values = append(e.value.Values, graph.EnumValue{Name: label})
		}
		e.filter = newFilter(e.value, e.value.ID)
	}
	m.enums[labels] = e
	return e
}

func (m *Mapping) valueType(t *catalog.Type) *graph.Type {
	if e := m.enum(t.Enum); e.value != nil {
		return e.value
	}
	if t.Flat() {
		return graph.ListOf(m.valueType(t.Elem))
	}
	return scalars[t.Kind]
}

// rules says what the GraphQL type of a column leaves out.
func (m *Mapping) rules(t *catalog.Type) string {
	switch {
	case t.Kind == catalog.Array:
		return m.rules(t.Elem)
	case t.Kind == catalog.Blob:
		return "Base64."
	case t.Kind == catalog.Other:
		return "SQL type " + t.Name + "."
	case t.Kind == catalog.Enum && m.enum(t.Enum).value == nil && len(t.Enum.Values) > 0:
		quoted := make([]string, len(t.Enum.Values))
		for i, label := range t.Enum.Values {
			quoted[i] = strconv.Quote(label)
		}
		return "One of " + strings.Join(quoted, ", ") + "."
	}
	return ""
}

func (m *Mapping) where(t *Table) *graph.Type {
	where := t.newType(graph.Input, "_where")
	where.Description = "Takes @filter's short forms."
	t.Tested = make(map[string]*catalog.Column, len(t.Columns))
	for _, c := range t.Columns {
		f := t.field(c, filters[scalars[c.Type.Kind]])
		if e := m.enum(c.Type.Enum); e.filter != nil {
			f.Type = e.filter
		}
		if f.Name == And || f.Name == Or || f.Name == Not {
			f.Name = t.unusedName(f.Name, "_column")
		}
		where.Fields = append(where.Fields, f)
		t.Tested[f.Name], m.Columns[f], f.NullField = c, c, IsNull
	}
	where.Fields = append(where.Fields, junctions(where)...)
	return where
}

package mapping

import (
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// The fields of a count, and of its order. All but Rows hold columns.
const (
	Rows  = "count"
	Group = "group"
	Sum   = "sum"
	Avg   = "avg"
	Min   = "min"
	Max   = "max"
)

func (m *Mapping) add(verb Verb, t *Table, op *graph.Operation) *graph.Operation {
	op.Name, op.Origin = string(verb)+"_"+t.Name, strings.ToUpper(string(verb))+" "+t.Title()
	if names.Pascal(t.Name) == "" {
		// Nothing would be left of the table's name, so it gets the stand-in of its type.
		op.Name = string(verb) + "_" + strings.TrimPrefix(names.Legal(t.Name), "_")
	}
	if t.Schema != "" {
		op.Domain = []string{t.Schema}
	}
	m.Graph.Operations = append(m.Graph.Operations, op)
	m.Operations[op] = Operation{verb, t}
	return op
}

func (m *Mapping) reads(t *Table) {
	summary := "List " + t.Name
	if t.View {
		summary += " (a view)"
	}
	if line, _, _ := strings.Cut(t.Comment, "\n"); line != "" {
		summary += ": " + line
	}
	t.list = m.add(List, t, &graph.Operation{
		Summary: summary, Effect: graph.Read, Args: m.listArgs(t, t.order), Paging: m.paging, Result: graph.ListOf(t.row), Subjects: t.subjectsWith(nil),
	})
	if t.Key != nil {
		t.get = m.add(Get, t, &graph.Operation{
			Summary: "Get one of " + t.Name, Effect: graph.Read, Args: m.keyArgs(t), Result: t.row, Subjects: t.subjectsWith(t.Key),
		})
	}
	m.count(t)
}

func (m *Mapping) listArgs(t *Table, order *graph.Type) []*graph.Field {
	if len(order.Fields) == 0 {
		// Nothing here has an order, but a list's arguments are always the same.
		for _, c := range t.Columns {
			order.Fields = append(order.Fields, t.field(c, direction))
		}
	}
	return append([]*graph.Field{{Name: "where", Type: t.where}, {Name: "order_by", Type: listOfNonNull(order)}}, m.bounds...)
}

func listOfNonNull(t *graph.Type) *graph.Type { return graph.ListOf(graph.NonNullOf(t)) }

func (m *Mapping) keyArgs(t *Table) []*graph.Field {
	args := make([]*graph.Field, len(t.Key))
	for i, c := range t.Key {
		args[i] = m.described(t, c)
		args[i].Type = graph.NonNullOf(args[i].Type)
	}
	return args
}

func (m *Mapping) count(t *Table) {
	result, order := t.newType(graph.Object, "_count"), t.newType(graph.Input, "_count_order_by")
	values, numbers, columns := t.newType(graph.Object, "_values"), t.newType(graph.Object, "_numbers"), t.newType(graph.Enum, "_column")
	hold := func(in *graph.Type, c *catalog.Column, typ *graph.Type) {
		f := t.field(c, typ)
		f.Secrecy = m.secrecy(c)
		in.Fields = append(in.Fields, f)
		m.Columns[f] = c
	}
	for _, c := range t.Columns {
		if c.Type.Ordered() {
			hold(values, c, m.valueType(c.Type))
			columns.Values = append(columns.Values, graph.EnumValue{Name: nameOf(c), Subjects: t.subjects[c]})
		}
		if c.Type.Numeric() || c.Type.Kind == catalog.Any {
			hold(numbers, c, graph.Decimal)
		}
	}
	result.Fields, order.Fields = []*graph.Field{{Name: Rows, Type: graph.Int}}, []*graph.Field{{Name: Rows, Type: direction}}
	for _, f := range []*graph.Field{
		{Name: Group, Type: values, Description: "The columns in group_by"},
		{Name: Sum, Type: numbers}, {Name: Avg, Type: numbers}, {Name: Min, Type: values}, {Name: Max, Type: values},
	} {
		if len(f.Type.Fields) > 0 {
			result.Fields = append(result.Fields, f)
			order.Fields = append(order.Fields, &graph.Field{Name: f.Name, Type: t.order})
		}
	}
	args := m.listArgs(t, order)
	if len(columns.Values) > 0 {
		args = append(args, &graph.Field{Name: "group_by", Type: listOfNonNull(columns)})
	}
	t.GroupType, t.numbers = values, numbers
	t.count = m.add(Count, t, &graph.Operation{
		Summary: "Count, sum or average " + t.Name + ", in total or with group_by",
		Effect:  graph.Read, Args: args, Paging: m.paging, Result: graph.ListOf(result), Subjects: t.subjectsWith(nil),
	})
}

func (m *Mapping) writes(t *Table) {
	insert, update := t.newType(graph.Input, "_insert"), t.newType(graph.Input, "_update")
	for _, c := range t.Columns {
		if c.Insertable {
			f := m.described(t, c)
			if c.Required {
				f.Type = graph.NonNullOf(f.Type)
			}
			insert.Fields = append(insert.Fields, f)
		}
		if c.Updatable {
			update.Fields = append(update.Fields, m.described(t, c))
		}
	}
	if len(insert.Fields) > 0 {
		m.add(Insert, t, &graph.Operation{
			Summary: "Add a row to " + t.Name, Effect: graph.Write, Result: t.row, Subjects: t.subjectsWith(nil),
			Args: []*graph.Field{{Name: input, Type: graph.NonNullOf(insert)}},
		})
	}
	if t.Key != nil && len(update.Fields) > 0 {
		args := m.keyArgs(t)
		for _, arg := range args {
			if arg.Name == input {
				arg.Name = t.unusedName(input, "_column")
			}
		}
		m.add(Update, t, &graph.Operation{
			Summary: "Change the given columns in one of " + t.Name, Effect: graph.Destructive, Result: t.row, Subjects: t.subjectsWith(t.Key),
			Args: append(args, &graph.Field{Name: input, Type: graph.NonNullOf(update)}),
		})
	}
	if t.Key != nil && t.Deletable {
		m.add(Delete, t, &graph.Operation{
			Summary: "Delete one of " + t.Name, Effect: graph.Destructive, Args: m.keyArgs(t), Result: t.row, Subjects: t.subjectsWith(t.Key),
		})
	}
	m.bulkWrites(t, insert, update)
}

const input = "input"

package mapping

import (
	"strconv"

	"github.com/skein-mcp/skein/graph"
)

// The verbs that write many rows. The arguments of UpdateMany are where, input and max,
// and DeleteMany lacks the second.
const (
	InsertMany Verb = "insert_many"
	UpdateMany Verb = "update_many"
	DeleteMany Verb = "delete_many"
)

// DefaultMax returns the most rows that an update or a delete changes if it has no max.
func (l Limits) DefaultMax() int {
	const usual = 100
	if l.Writes > 0 {
		return min(l.Writes, usual)
	}
	return usual
}

// bulkWrites adds the writes to many rows, given the inputs of those to one, which were added last.
func (m *Mapping) bulkWrites(t *Table, insert, update *graph.Type) {
	if t.Identity() == nil && !t.ReturnsWritten {
		return
	}
	singles := map[Verb]*graph.Operation{}
	for i := len(m.Graph.Operations) - 1; m.Graph.Operations[i].Effect != graph.Read; i-- {
		op := m.Graph.Operations[i]
		singles[m.Operations[op].Verb] = op
	}
	result := t.newType(graph.Object, "_many_result")
	result.Fields = []*graph.Field{{Name: Rows, Type: graph.Int}, {Name: "rows", Type: graph.ListOf(t.row)}}
	where := &graph.Field{Name: "where", Type: graph.NonNullOf(t.where)}
	most := &graph.Field{Name: "max", Type: graph.Int, Default: strconv.Itoa(m.Limits.DefaultMax()), Description: "If more rows match, none is changed."}
	if len(insert.Fields) > 0 {
		m.add(InsertMany, t, &graph.Operation{
			Summary: "Add several rows to " + t.Name, Effect: graph.Write, Many: true, Single: singles[Insert], Result: result, Subjects: t.subjectsWith(nil),
			Args: []*graph.Field{{Name: input, Type: graph.NonNullOf(listOfNonNull(insert))}},
		})
	}
	// Hiding a key is a way to stop a table's updates and deletes, so these need it too.
	if len(update.Fields) > 0 {
		m.add(UpdateMany, t, &graph.Operation{
			Summary: "Change the given columns in all " + t.Name + " that match", Effect: graph.Destructive, Many: true, Single: singles[Update], Finder: t.list,
			Args: []*graph.Field{where, {Name: input, Type: graph.NonNullOf(update)}, most}, Result: result, Subjects: t.subjectsWith(t.Key),
		})
	}
	if t.Deletable {
		m.add(DeleteMany, t, &graph.Operation{
			Summary: "Delete all " + t.Name + " that match", Effect: graph.Destructive, Many: true, Single: singles[Delete], Finder: t.list,
			Args: []*graph.Field{where, most}, Result: result, Subjects: t.subjectsWith(t.Key),
		})
	}
}

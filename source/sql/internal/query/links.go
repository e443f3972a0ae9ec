package query

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// join returns the conditions for the rows of far that a link leads to, given how to spell
// a column of the row that it starts from.
func (b *builder) join(near func(*catalog.Column) string, link mapping.Link, far *scope) []string {
	if link.Steps != nil {
		in, out := link.Steps[0], link.Steps[1]
		pairs := b.scope(in.Table, false)
		return []string{b.operands(far, out.Far) + " IN (" + b.selectOperands(pairs, out.Near, b.join(near, in, pairs)) + ")"}
	}
	join := make([]string, len(link.Far))
	for i, c := range link.Far {
		// The column referred to is on the left, since its collation is the key's.
		left, right := b.operand(far, c), b.Dialect.Operand(near(link.Near[i]), link.Near[i].Type)
		if link.Many {
			left, right = right, left
		}
		join[i] = left + " = " + right
		if link.Overlaps && i == len(link.Far)-1 {
			join[i] = left + " && " + right
		}
	}
	return join
}

func (b *builder) operandList(s *scope, columns []*catalog.Column) string {
	operands := make([]string, len(columns))
	for i, c := range columns {
		operands[i] = b.operand(s, c)
	}
	return strings.Join(operands, ", ")
}

// operands returns one column, or several as a row.
func (b *builder) operands(s *scope, columns []*catalog.Column) string {
	if len(columns) == 1 {
		return b.operand(s, columns[0])
	}
	return "(" + b.operandList(s, columns) + ")"
}

func (b *builder) selectOperands(s *scope, columns []*catalog.Column, conditions []string) string {
	return "SELECT " + b.operandList(s, columns) + " FROM " + s.from() + whereClause(conditions)
}

// countOf returns the number of rows that a link leads to.
func (b *builder) countOf(s *scope, link mapping.Link) string {
	far := b.scope(link.Table, false)
	return "(SELECT " + countRows + " FROM " + far.from() + whereClause(b.join(s.column, link, far)) + ")"
}

// A leftJoin puts the row that a foreign key leads to, or nulls, beside each row of a scope.
// Orders and groups use these. A where never does, so that a write can have one.
type leftJoin struct {
	name, table, on string
	far             *scope
}

func (s *scope) joinClauses() (clauses string) {
	for _, j := range s.joins {
		clauses += " LEFT JOIN " + j.table + " ON " + j.on + j.far.joinClauses()
	}
	return clauses
}

// joined returns the scope of the row that the link with a name leads to. It joins each once.
func (b *builder) joined(s *scope, name string) *scope {
	if at := slices.IndexFunc(s.joins, func(j leftJoin) bool { return j.name == name }); at >= 0 {
		return s.joins[at].far
	}
	link := s.Related[name]
	far := b.scope(link.Table, false)
	if link.Many {
		b.refuse("A row has many "+clip.Excerpt(name)+", so they give it no one value.", "Count from their own table, and group by the way back.")
		return far
	}
	far.foundBy = link.Far[0]
	on, identity := b.join(s.column, link, far), far.Key
	if far.RowID != nil {
		identity = []*catalog.Column{far.RowID}
	}
	isNotReferredTo := func(c *catalog.Column) bool { return !slices.Contains(link.Far, c) }
	switch isByKey := far.Key != nil && !slices.ContainsFunc(far.Key, isNotReferredTo); {
	case far.Inherited:
		b.refuse("Other tables inherit "+clip.Excerpt(far.Title())+", so "+clip.Excerpt(name)+" may lead to several rows.", "Use @sort or @aggregate.")
	case !isByKey && identity != nil:
		// SQLite lets a key refer to columns that are not unique, and no row may count twice.
		first := b.scope(link.Table, false)
		on = append(on, b.operands(far, identity)+" = ("+b.selectOperands(first, identity, b.join(s.column, link, first))+" LIMIT 1)")
	}
	s.joins = append(s.joins, leftJoin{name, far.from(), strings.Join(on, " AND "), far})
	return far
}

// longestPath is within the number of tables that every database can join.
const longestPath = 16

// path returns the fields that a caller's text names, from a type to one that leads no further.
// Nothing has checked the text, so each is looked up as this caller may see it. It returns nil
// after an error.
func (b *builder) path(on *graph.Type, text string) []*graph.Field {
	names := strings.Split(text, ".")
	if slices.ContainsFunc(on.Fields, func(f *graph.Field) bool { return f.Name == text }) {
		names = []string{text}
	}
	if len(names) > longestPath || b.Caller == nil || b.Caller.Field == nil {
		b.refuse("The path "+clip.Excerpt(text)+" cannot be followed.", "Name a nearer column.")
		return nil
	}
	fields := make([]*graph.Field, len(names))
	for i, name := range names {
		f, err := b.Caller.Field(on, name)
		if err != nil {
			b.fail(err)
			return nil
		}
		link, isLink := b.Mapping.Links[f]
		isAggregate := i == 0 && b.Mapping.Columns[f] == nil && slices.Contains(functions, f.Name) && !isLink
		isEnd := b.Mapping.Columns[f] != nil || isAggregate && f.Name == mapping.Rows
		leadsOn := isLink && !link.Many || isAggregate && !isEnd
		if isLast := i == len(names)-1; isLast && !isEnd || !isLast && !leadsOn {
			b.refuse("The path "+clip.Excerpt(text)+" does not lead to one column.", `Follow only foreign keys that lead to one row, and end with a column, as in "customer.name".`)
			return nil
		}
		fields[i], on = f, f.Type.Named()
	}
	return fields
}

// joinedAlong returns the column at the end of a path, in the scope that joins lead to.
func (b *builder) joinedAlong(s *scope, path []*graph.Field) (*scope, *catalog.Column) {
	for _, f := range path[:len(path)-1] {
		s = b.joined(s, f.Name)
	}
	return s, b.Mapping.Columns[path[len(path)-1]]
}

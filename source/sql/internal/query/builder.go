package query

import (
	"database/sql/driver"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A Compiler makes the statements for one database.
type Compiler struct {
	Dialect Dialect
	Mapping *mapping.Mapping

	// MaxReplyBytes bounds the JSON of a call, if it is positive.
	MaxReplyBytes int64

	// Caller is the call being compiled, which says what its caller may see. Without it, a path
	// that is given as text is refused.
	Caller *graph.Call
}

// mostParams is within what every database takes in one statement.
const mostParams = 30000

// A builder writes one statement. After an error it carries on, to no purpose.
type builder struct {
	Compiler

	params  []driver.Value
	aliases int
	err     *graph.Error

	tested []tested

	// isShaped reports that some list has a shaping, and declines that one cannot be done. doubts
	// are tests of the data, any of which means the same.
	isShaped, declines bool
	doubts             []string

	// bounds are the limits and offsets among params.
	bounds []int

	// standIns has what stands in for some parameters, by the order of their binding.
	standIns map[int]string
	bound    int

	// mayStream reports that a list at the root is the whole statement, and streams that it was
	// written as [Statement.Streams] says.
	mayStream, streams bool
}

func (b *builder) refuse(message, hint string) {
	b.fail(&graph.Error{Code: code.BadArgument, Message: message, Hint: hint})
}

func (b *builder) fail(err *graph.Error) {
	if b.err == nil {
		b.err = err
	}
}

// bind returns the placeholder of a new parameter.
func (b *builder) bind(value driver.Value) string {
	b.bound++
	if stand, ok := b.standIns[b.bound-1]; ok {
		return stand
	}
	b.params = append(b.params, value)
	if len(b.params) > mostParams {
		b.refuse("The arguments have more than "+strconv.Itoa(mostParams)+" values.", "Put the values for one column in a list for in, which may be of any length.")
	}
	return b.Dialect.Placeholder(len(b.params), false)
}

// param binds a caller's value for a column.
func (b *builder) param(value []byte, c *catalog.Column) string {
	param, err := b.Dialect.Param(value, c.Type)
	b.check(c, err)
	return b.bind(param)
}

func (b *builder) check(c *catalog.Column, err error) {
	if err != nil {
		b.refuse("The value for "+clip.Excerpt(c.Name)+" "+err.Error()+".", "Correct the value.")
	}
}

// A scope is one use of a table in a statement.
type scope struct {
	*mapping.Table
	alias string

	// With inner set, rows are chosen by a subquery, and outputs are what it must
	// give. So cells are made only for the rows that its limit lets through.
	inner   bool
	outputs []string

	joins []leftJoin

	// foundBy is set if a foreign key leads to the row, and is null only where it leads to none.
	foundBy *catalog.Column
}

func (b *builder) scope(t *mapping.Table, inner bool) *scope {
	b.aliases++
	return &scope{Table: t, alias: "t" + strconv.Itoa(b.aliases), inner: inner}
}

func (s *scope) from() string { return s.SQL + " AS " + s.alias + s.joinClauses() }

// column is a column as the clauses that choose rows see it.
func (s *scope) column(c *catalog.Column) string { return s.alias + "." + catalog.Quote(c.Name) }

// output is an expression over the table's columns as a cell sees it.
func (s *scope) output(expression string) string {
	if !s.inner {
		return expression
	}
	i := slices.Index(s.outputs, expression)
	if i < 0 {
		i, s.outputs = len(s.outputs), append(s.outputs, expression)
	}
	return s.alias + ".c" + strconv.Itoa(i)
}

// subquery returns the inner query, given what follows its FROM.
func (s *scope) subquery(from string) string {
	outputs := make([]string, len(s.outputs))
	for i, expression := range s.outputs {
		outputs[i] = expression + " AS c" + strconv.Itoa(i)
	}
	if len(outputs) == 0 {
		outputs = []string{"1"}
	}
	return "(SELECT " + strings.Join(outputs, ", ") + " FROM " + from + ") AS " + s.alias
}

func (b *builder) operand(s *scope, c *catalog.Column) string {
	return b.Dialect.Operand(s.column(c), c.Type)
}

func (b *builder) cell(s *scope, c *catalog.Column) string {
	return b.Dialect.Cell(s.output(s.column(c)), c.Type)
}

func whereClause(conditions []string) string {
	if len(conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

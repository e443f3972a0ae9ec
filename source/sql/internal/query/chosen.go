package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A write to many rows passes them between its statements in two forms. An identity is a row
// of the cells of [catalog.Table.Identity]. A record is a row that holds an identity, and then
// a row for each time that the result's rows are selected.

// mostIdentities is how many rows one statement names.
const mostIdentities = 2000

// A bulkField is a selected field of the result of a [Bulk]. rows is nil for the count.
type bulkField struct {
	graph.Selected
	rows *shape
}

func (w *Bulk) describeResult(b *builder) {
	for _, f := range b.merged(w.call.Selection) {
		field := bulkField{Selected: f}
		if f.Field.Name != mapping.Rows {
			field.rows = &shape{many: true, limit: mostRows}
			b.cells(b.scope(w.Table, false), f.Sub, field.rows)
		}
		w.results = append(w.results, field)
	}
}

// ShowsRows reports whether more than the count is selected.
func (w *Bulk) ShowsRows() bool {
	return slices.ContainsFunc(w.results, func(f bulkField) bool { return f.rows != nil })
}

func (b *builder) identity(s *scope) string {
	var cells []string
	for _, c := range s.Identity() {
		cells = append(cells, b.cell(s, c))
	}
	return b.Dialect.Row(cells)
}

func (w *Bulk) record(b *builder, s *scope) string {
	parts := []string{b.identity(s)}
	for _, f := range w.results {
		if f.rows != nil {
			parts = append(parts, b.Dialect.Row(b.cells(s, f.Sub, new(shape))))
		}
	}
	return b.Dialect.Row(parts)
}

// listWhere returns the statement for a list with a cell for each row that meets a condition.
// rest follows its order.
func (b *builder) listWhere(s *scope, cell, condition, rest string) Statement {
	var keys []string
	for _, c := range s.Identity() {
		keys = append(keys, b.operand(s, c))
	}
	if keys != nil {
		rest = " ORDER BY " + strings.Join(keys, ", ") + rest
	}
	return Statement{SQL: "SELECT " + b.Dialect.List(cell, s.subquery(s.from()+" WHERE "+condition+rest)), Params: b.params}
}

// Count returns the statement that gives, in digits, the number of rows that match.
func (w *Bulk) Count() Statement {
	b := &builder{Compiler: w.compiler}
	s := b.scope(w.Table, false)
	sql := "SELECT count(*) FROM " + s.from() + whereClause(b.written(s, w.call))
	return Statement{SQL: sql, Params: b.params}
}

// Sample returns the statement for the records of the first n rows that match.
func (w *Bulk) Sample(n int64) Statement {
	b := &builder{Compiler: w.compiler}
	s := b.scope(w.Table, true)
	return b.listWhere(s, w.record(b, s), b.condition(s, w.call.Args[mapping.Where]), " LIMIT "+b.bind(n))
}

// Choose returns the statement that locks the rows which match, up to one more than Max,
// and gives their identities.
func (w *Bulk) Choose() Statement {
	b := &builder{Compiler: w.compiler}
	s := b.scope(w.Table, true)
	return b.listWhere(s, b.identity(s), b.condition(s, w.call.Args[mapping.Where]), b.limitClause(w.Max, 0)+w.lock())
}

func (w *Bulk) lock() string {
	if w.Table.ReturnsWritten {
		return ""
	}
	return w.compiler.Dialect.(Locker).Lock()
}

// Change returns the statements that update or delete the rows with some identities.
func (w *Bulk) Change(identities [][]byte) ([]Statement, *graph.Error) {
	return w.inParts(identities, func(b *builder, part [][]byte) Statement {
		s := b.scope(w.Table, false)
		statement := w.change(b, s, func() string { return b.among(s, part, nil) })
		statement.Finds = len(part)
		return statement
	})
}

// Records returns the statements for the records of the rows with some identities. isStale
// says that those were read before an update, which may have set a part of them.
func (w *Bulk) Records(identities [][]byte, isStale bool) ([]Statement, *graph.Error) {
	var given map[*catalog.Column][]byte
	if isStale {
		given = w.given()
	}
	return w.inParts(identities, func(b *builder, part [][]byte) Statement {
		s := b.scope(w.Table, true)
		return b.listWhere(s, w.record(b, s), b.among(s, part, given), w.lock())
	})
}

func (w *Bulk) inParts(identities [][]byte, compile func(*builder, [][]byte) Statement) (statements []Statement, err *graph.Error) {
	for part := range slices.Chunk(identities, min(mostIdentities, mostParams/2/len(w.Table.Identity()))) {
		b := &builder{Compiler: w.compiler}
		statements = append(statements, compile(b, part))
		err = cmp.Or(err, b.err)
	}
	return statements, err
}

// among returns the test that a row has one of some identities, with the given values in place of theirs.
func (b *builder) among(s *scope, identities [][]byte, given map[*catalog.Column][]byte) string {
	columns, rows := s.Identity(), make([]string, len(identities))
	for i, identity := range identities {
		tests := make([]string, len(columns))
		for j, cell := range Cells(identity) {
			c, param := columns[j], ""
			if value := given[c]; value != nil {
				param = b.param(value, c)
			} else if stored, isExact := b.Dialect.CellParam(cell, c.Type); isExact && !jsonscan.IsNull(cell) {
				param = b.bind(stored)
			} else {
				b.err = cmp.Or(b.err, &graph.Error{
					Code: code.BadReply, Message: "A row of " + s.Title() + " has a key that cannot be read exactly.", Hint: "Nothing was changed. Leave that row out.", Unsent: true,
				})
				return never
			}
			tests[j] = Equal.Between(b.operand(s, c), b.Dialect.Comparand(param, c.Type))
		}
		rows[i] = joined(tests, " AND ", never)
	}
	return joined(rows, " OR ", never)
}

// Cells returns the rows of a list, or the cells of a row.
func Cells(list []byte) (cells [][]byte) {
	for r := (&reader{data: list}); r.nextCell(); {
		start := jsonscan.Space(list, r.at)
		r.skip()
		cells = append(cells, list[start:r.at])
	}
	return cells
}

func (r *reader) skip() {
	if r.peek() != '[' {
		r.cell()
		return
	}
	for r.nextCell() {
		r.skip()
	}
}

// InOrderOf sorts records as their identities are.
func InOrderOf(identities, records [][]byte) [][]byte {
	placed := map[string][]byte{}
	for _, record := range records {
		placed[string(Cells(record)[0])] = record
	}
	var sorted [][]byte
	for _, identity := range identities {
		if record := placed[string(identity)]; record != nil {
			sorted = append(sorted, record)
		}
	}
	if len(sorted) != len(records) {
		return records // A trigger has changed how a key is spelt.
	}
	return sorted
}

// Result returns the result of a write to count rows.
func (w *Bulk) Result(count int64, records [][]byte) graph.Result {
	parts := make([][][]byte, len(records))
	for i, record := range records {
		parts[i] = Cells(record)
	}
	var data jsonscan.Object
	var nested []graph.NestedPage
	at := 0
	for _, f := range w.results {
		if f.rows == nil {
			data.Add(f.Key, strconv.AppendInt(nil, count, 10))
			continue
		}
		at++
		rows := make([][]byte, len(parts))
		for i := range parts {
			rows[i] = parts[i][at]
		}
		list := (&reader{Decoder: w.compiler.Dialect, data: jsonscan.Array(rows), path: []step{{key: f.Key}}}).result(f.rows)
		if list.Err != nil {
			return list
		}
		data.Add(f.Key, list.Data)
		nested = append(nested, list.Nested...)
	}
	return graph.Result{Data: data.JSON(), Nested: nested}
}

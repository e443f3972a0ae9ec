package query

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A window is what a filter says of the instants in an unnormalized column. The exact
// tests cannot use the column's index, so the window adds a wider test that can.
type window struct {
	column   *catalog.Column
	from, to time.Time
}

func allOfTime(c *catalog.Column) window { return window{c, moment.Earliest, moment.Latest} }

func (w window) isIndexed() bool { return !w.column.Unindexed }

func (f filter) windowAt(c *catalog.Column) int {
	return slices.IndexFunc(f.windows, func(w window) bool { return w.column == c })
}

func (f filter) hasWindow(c *catalog.Column) bool { return f.windowAt(c) >= 0 }

// without returns the filter less its window on a column.
func (f filter) without(c *catalog.Column) filter {
	if at := f.windowAt(c); at >= 0 {
		f.windows = slices.Delete(slices.Clone(f.windows), at, at+1)
	}
	return f
}

// narrow notes that a column's times compare with a span as an operator says.
func (f *filter) narrow(c *catalog.Column, operator Operator, span moment.Span) {
	if !c.Type.Unnormalized || operator == NotEqual {
		return
	}
	if !f.hasWindow(c) {
		f.windows = append(f.windows, allOfTime(c))
	}
	w := &f.windows[f.windowAt(c)]
	if !operator.Accepts(-1) && span.Start.After(w.from) {
		w.from = span.Start
	}
	if !operator.Accepts(1) && span.End.Before(w.to) {
		w.to = span.End
	}
}

func (b *builder) timeFinder() TimeFinder { return b.Dialect.(TimeFinder) }

func (b *builder) bindTime(at time.Time) string { return b.bind(at.UTC().Format(time.RFC3339)) }

// conditions returns a filter's tests, with those for its windows.
func (b *builder) conditions(s *scope, f filter) []string {
	var near []string
	for _, w := range f.windows {
		if w.isIndexed() {
			near = append(near, b.near(s, w.column, b.bindTime(w.from), b.bindTime(w.to)))
		}
	}
	return append(near, f.tests...)
}

func (b *builder) near(s *scope, c *catalog.Column, from, to string) string {
	return b.timeFinder().Readable(s.SQL, catalog.Quote(c.Name), c.Type) + " AND " + b.timeFinder().Near(s.column(c), c.Type, from, to)
}

// byKeyOrByWindow returns two ways to read a run that is in the key's order, of which only one
// gives rows. A window that holds most of a table would be read whole to find its first rows, and
// the planner cannot see how wide it is. So the key is used if its first rows have enough.
func (b *builder) byKeyOrByWindow(s *scope, c choice, whole run, enough int64) []run {
	const rowsForEach = 3
	first := "SELECT * FROM " + s.from() + " WHERE " + cmp.Or(whole.test, always) + b.orderClause(whole.order) + " LIMIT " + b.bindBound(rowsForEach*enough)
	hasEnough := "(SELECT count(*) FROM (" + first + ") AS " + s.alias + whereClause(c.tests) + ") >= " + b.bindBound(enough)
	byKey, byWindow := whole, whole
	byKey.onlyIf, byKey.ignoresWindows, byWindow.onlyIf = hasEnough, true, "NOT ("+hasEnough+")"
	return []run{byKey, byWindow}
}

// narrowToRun returns the tables and the conditions of a run that is sorted by an
// unnormalized column. It first finds an edge: an instant that enough rows come before.
// Then only the rows between the run's start and that edge are sorted.
func (b *builder) narrowToRun(s *scope, c choice, r run, conditions []string, most string) (tables string, narrowed []string) {
	w, column, lead := allOfTime(r.times), s.column(r.times), c.terms[0]
	if at := c.windowAt(r.times); at >= 0 {
		w = c.windows[at]
	}
	from, to := r.from, r.to
	if from == "" {
		from = b.bindTime(w.from)
	}
	if to == "" {
		to = b.bindTime(w.to)
	}
	tables = s.from()
	// The limit of a count is of groups, and says nothing of how many rows they take.
	if isOneInstant := from == to; !isOneInstant && c.groupBy == "" {
		edge := s.alias + "_edge.at"
		tables = "(SELECT " + b.timeFinder().Edge(column, r.times.Type, from, to, tables+whereClause(conditions), most, lead.descending) + " AS at) AS " + s.alias + "_edge CROSS JOIN " + tables
		conditions = append([]string{"(" + edge + " IS NULL OR " + edge + lead.beyond() + "= " + lead.SQL + ")"}, conditions...)
		if lead.descending {
			from = "coalesce(" + edge + ", " + from + ")"
		} else {
			to = "coalesce(" + edge + ", " + to + ")"
		}
	}
	return tables, append([]string{b.near(s, r.times, from, to)}, conditions...)
}

// spanOf reads a caller's value for a column of times. It reports false for one that the
// database alone understands.
func (b *builder) spanOf(c *catalog.Column, value []byte) (moment.Span, bool) {
	text := string(jsonscan.Unquote(value))
	span, isTime := b.Dialect.Span(text, c.Type)
	if !isTime && !b.Dialect.TakesAsIs(text, c.Type) {
		b.refuse("The value for "+clip.Excerpt(c.Name)+", "+clip.Excerpt(value)+", is not a time.",
			`Write it as "2030-01", "2030-01-31" or "2030-01-31T09:30:00Z", or use like to match a value's text.`)
	}
	return span, isTime
}

// inTimes returns the test that a time is within one of values, and narrows a filter's windows by it.
func (b *builder) inTimes(f *filter, v value, values [][]byte) string {
	c := v.Column
	var spans []moment.Span
	var special [][]byte
	for _, value := range values {
		if span, isTime := b.spanOf(c, value); isTime {
			spans = append(spans, span)
		} else {
			special = append(special, value)
		}
	}
	var parts []string
	if special != nil {
		parts = append(parts, b.in(v, special))
	}
	if spans != nil {
		parts = append(parts, b.Dialect.InTimes(v.SQL, spans, c.Type, b.bind)...)
	}
	if spans != nil && special == nil {
		first := slices.MinFunc(spans, func(a, b moment.Span) int { return a.Start.Compare(b.Start) })
		last := slices.MaxFunc(spans, func(a, b moment.Span) int { return a.End.Compare(b.End) })
		f.narrow(c, Equal, moment.Span{Start: first.Start, End: last.End})
	}
	return joined(parts, " OR ", never)
}

// comparePeriod tests the text of a period, which is equal to every span that it has a part of.
func (b *builder) comparePeriod(v value, operator Operator, span moment.Span) string {
	write, last := moment.Periods[v.unit], span.End.Add(-time.Nanosecond)
	if span.IsInstant() {
		last = span.Start
	}
	test := func(operator Operator, at time.Time) string {
		return operator.Between(v.SQL, b.Dialect.Comparand(b.bind(write(at.UTC())), v.Type))
	}
	switch operator {
	case Less, AtLeast:
		return test(operator, span.Start)
	case AtMost, Greater:
		return test(operator, last)
	case Equal:
		return "(" + test(AtLeast, span.Start) + " AND " + test(AtMost, last) + ")"
	default:
		return "(" + test(Less, span.Start) + " OR " + test(Greater, last) + ")"
	}
}

// UnixTime is for a [Comparer]. It returns the seconds since 1970 of a number, read as
// [moment.FromNumber] reads it. exact is the same number as a decimal.
func UnixTime(number, exact string) string {
	const day = 24 * 60 * 60
	digits := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	seconds := "(CASE"
	for _, s := range moment.Scales {
		seconds += " WHEN " + number + " >= " + digits(s.Least) + " AND " + number + " < " + digits(s.Most) +
			" THEN floor((" + exact + " - " + digits(s.Number(0)) + ") * " + digits(day) + " / " + digits(s.Number(day)-s.Number(0)) + ")"
	}
	return seconds + " END)"
}

package query

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// SQLite takes TRUE for a column if a table has one of that name.
const always, never = "1 = 1", "1 = 0"

var operators = map[string]Operator{"eq": Equal, "ne": NotEqual, "gt": Greater, "gte": AtLeast, "lt": Less, "lte": AtMost}

// A subject is what a part of a filter is about.
type subject struct {
	*scope

	// root has the rows that the whole filter chooses among.
	root *scope

	// isRequired reports that the part is under no not and no or, so null may stand for false.
	isRequired bool

	// isGroup is set in a having. Within one of its fields, function is what that makes of a column.
	isGroup  bool
	function string
	groups   []group
}

// A value is what a test is of. One that is computed has a column of its own, in no index.
type value struct {
	SQL string
	*catalog.Column

	// unit is set if the value is the text of a period.
	unit string
}

func stored(s *scope, c *catalog.Column) value { return value{SQL: s.column(c), Column: c} }

func computed(name, sql string, t *catalog.Type) value {
	return value{SQL: sql, Column: &catalog.Column{Name: name, Type: t, Unindexed: true}}
}

// where returns the filter of a where argument, which may be null, together with some tests.
// Its traits are those of the argument alone.
func (b *builder) where(tests []string, s *scope, where []byte) filter {
	f := b.filterOf(subject{scope: s, root: s, isRequired: true}, where)
	f.tests = append(tests, f.tests...)
	return f
}

// condition returns the test for the rows that a write changes. It refuses a where that tests
// nothing, since that is more often a slip than a wish to change every row.
func (b *builder) condition(s *scope, where []byte) string {
	f := b.where(nil, s, where)
	if f.testsNothing() {
		b.refuse("The argument where tests nothing.", "Nothing was changed. Give it a test of a column, which some rows can fail.")
	}
	return b.conjunction(s, f)
}

// filterOf returns the filter of a where, with one test at most.
func (b *builder) filterOf(of subject, where []byte) filter {
	var f filter
	b.require(&f, of, where)
	if f.tests != nil {
		f.tests = []string{joined(f.tests, " AND ", always)}
	}
	return f
}

// require adds the tests of a where to a filter.
func (b *builder) require(f *filter, of subject, where []byte) {
	for key, tests := range jsonscan.Members(where) {
		switch name, c := string(key), of.Tested[string(key)]; {
		case c != nil && of.isGroup:
			b.requireOfValue(f, of, b.aggregate(of.scope, of.function, c, of.groups), tests)
		case c != nil:
			b.noteTests(of.scope, c, tests)
			b.requireOfValue(f, of, stored(of.scope, c), tests)
		case isJunction(name):
			b.junction(f, of, name, tests, b.require)
		case of.Related[name].Table != nil && name != of.IsNull:
			b.requireOfRelated(f, of, name, tests)
		default:
			b.requireIsNull(f, of, tests)
		}
	}
}

// joined joins conditions by halves, since a database bounds an expression's depth.
func joined(parts []string, operator, none string) string {
	const flat = 16
	switch n := len(parts); {
	case n == 0:
		return none
	case n == 1:
		return parts[0]
	case n > flat:
		parts = []string{joined(parts[:n/2], operator, none), joined(parts[n/2:], operator, none)}
	}
	return "(" + strings.Join(parts, operator) + ")"
}

// refuseNull refuses a null that does not stand for is_null: an operand, or the value of a
// variable. To ignore it or to match nothing would both mislead.
func (b *builder) refuseNull(place string) {
	b.refuse("The filter has null for "+clip.Excerpt(place)+", and nothing compares with null.", "Use {is_null: true} or {is_null: false}, or leave the test out.")
}

// noteTests notes what a column's tests could tell of its values.
func (b *builder) noteTests(s *scope, c *catalog.Column, tests []byte) {
	for operator := range jsonscan.Members(tests) {
		switch string(operator) {
		case mapping.IsNull: // A null is never masked.
		case "eq", "ne", "in":
			b.noteTested(s, c, byEquality)
		default:
			b.noteTested(s, c, byParts)
		}
	}
}

// requireOfValue adds the tests of one value to a filter.
func (b *builder) requireOfValue(f *filter, of subject, v value, tests []byte) {
	if jsonscan.IsNull(tests) {
		b.refuseNull(v.Name)
	}
	for key, operand := range jsonscan.Members(tests) {
		operator, t := string(key), traits{varies: true, needsRow: true}
		switch path, isReference := referenceIn(operand, v.Type); {
		case jsonscan.IsNull(operand):
			b.refuseNull(v.Name + "." + operator)
		case operator == mapping.IsNull:
			f.addNullTest(v, operand)
		case operator == "like", operator == "ilike":
			f.add(b.like(v, string(jsonscan.Unquote(operand)), operator == "ilike"), t)
		case operator == "in":
			values := slices.Collect(jsonscan.Items(operand))
			t.fails, t.seeks = values == nil, !v.Unindexed
			if v.Type.Dated() {
				f.add(b.inTimes(f, v, values), t)
			} else {
				f.add(b.in(v, values), t)
			}
		case isReference:
			t.refers = true
			f.add(b.compareWithField(of, v, operators[operator], path), t)
		default:
			t.seeks = operator == "eq" && !v.Unindexed
			f.add(b.comparison(f, v, operators[operator], operand), t)
		}
	}
}

func (f *filter) addNullTest(v value, isNull []byte) {
	if isNull[0] == 't' {
		f.add(v.isNull(), traits{varies: true})
		return
	}
	// This is not IS NOT NULL for a composite value that has a null in it.
	f.add("NOT ("+v.isNull()+")", traits{varies: true, needsRow: true})
}

func (b *builder) like(v value, pattern string, anyCase bool) string {
	if escapes := len(pattern) - len(strings.TrimRight(pattern, `\`)); escapes%2 == 1 {
		b.refuse("The pattern for "+clip.Excerpt(v.Name)+" ends with a backslash, which escapes the next character.", "Double it to match a backslash.")
	}
	return b.Dialect.Like(v.SQL, pattern, v.Type, anyCase, b.bind)
}

// comparison returns a test for a filter, and narrows the filter's windows by it.
func (b *builder) comparison(f *filter, v value, operator Operator, operand []byte) string {
	if v.Type == wholeNumber {
		// A count is always a number, and a dialect that made sure of that would count twice.
		return operator.Between(v.SQL, b.Dialect.Comparand(b.param(operand, v.Column), v.Type))
	}
	if span, isTime := moment.Parse(string(jsonscan.Unquote(operand))); isTime && v.unit != "" {
		return b.comparePeriod(v, operator, span)
	}
	if v.Type.Dated() {
		if span, isTime := b.spanOf(v.Column, operand); isTime {
			f.narrow(v.Column, operator, span)
			return b.Dialect.CompareTime(v.SQL, operator, span, v.Type, b.bind)
		}
	}
	test, err := b.Dialect.Compare(v.SQL, operator, operand, v.Type, b.bind)
	b.check(v.Column, err)
	return test
}

func (b *builder) in(v value, operands [][]byte) string {
	if !v.Type.Ordered() || v.unit != "" {
		parts := make([]string, len(operands))
		for i, operand := range operands {
			parts[i] = b.comparison(new(filter), v, Equal, operand)
		}
		return joined(parts, " OR ", never)
	}
	test, err := b.Dialect.In(v.SQL, operands, v.Type, b.bind)
	b.check(v.Column, err)
	return test
}

// byKey returns the conditions for the row whose key is the first of args. A key names one
// row, so a day in it is its midnight. If no row spells that as the caller did, any spelling will do.
func (b *builder) byKey(s *scope, args []json.RawMessage) []string {
	var loose filter
	values := make([]string, len(s.Key))
	for i, c := range s.Key {
		b.noteTested(s, c, byEquality)
		values[i] = b.Dialect.Comparand(b.param(args[i], c), c.Type)
		test := Equal.Between(b.operand(s, c), values[i])
		span, isTime := b.Dialect.Span(string(jsonscan.Unquote(args[i])), c.Type)
		if isTime && c.Type.Unnormalized && span.IsWithinDay() {
			span.End = span.Start
			loose.narrow(c, Equal, span)
			test = b.Dialect.CompareTime(s.column(c), Equal, span, c.Type, b.bind)
		}
		loose.tests = append(loose.tests, test)
	}
	if loose.windows == nil {
		return loose.tests
	}
	exactly := func(in *scope) string {
		tests := make([]string, len(values))
		for i, c := range s.Key {
			tests[i] = Equal.Between(b.operand(in, c), values[i])
		}
		return joined(tests, " AND ", always)
	}
	other := b.scope(s.Table, false)
	return append(b.conditions(s, loose), "("+exactly(s)+" OR NOT EXISTS (SELECT 1 FROM "+other.from()+" WHERE "+exactly(other)+"))")
}

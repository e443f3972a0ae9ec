package query

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// SQLite takes TRUE for a column if a table has one of that name.
const always, never = "1 = 1", "1 = 0"

var operators = map[string]Operator{"eq": Equal, "ne": NotEqual, "gt": Greater, "gte": AtLeast, "lt": Less, "lte": AtMost}

// A filter is tests that must all hold, with what they say of unnormalized times.
type filter struct {
	tests   []string
	windows []window
}

// where returns the filter of a where argument, which may be null, together with some tests.
func (b *builder) where(tests []string, s *scope, where []byte) filter {
	var f filter
	b.require(&f, s, where)
	if f.tests != nil {
		tests = append(tests, joined(f.tests, " AND ", always))
	}
	return filter{tests, f.windows}
}

func (b *builder) condition(s *scope, where []byte) string {
	return joined(b.conditions(s, b.where(nil, s, where)), " AND ", always)
}

// require adds the tests of a where to a filter.
func (b *builder) require(f *filter, s *scope, where []byte) {
	for name, value := range jsonscan.Members(where) {
		switch c := s.Tested[string(name)]; {
		case c != nil && jsonscan.IsNull(value):
			b.refuseNull(c, "")
		case c != nil:
			for operator, operand := range jsonscan.Members(value) {
				b.requireOf(f, s, c, string(operator), operand)
			}
		case jsonscan.IsNull(value):
		case string(name) == mapping.Not:
			f.tests = append(f.tests, "NOT ("+b.condition(s, value)+")")
		case string(name) == mapping.And:
			for item := range jsonscan.Items(value) {
				b.require(f, s, item)
			}
		default:
			var parts []string
			for item := range jsonscan.Items(value) {
				parts = append(parts, b.condition(s, item))
			}
			f.tests = append(f.tests, joined(parts, " OR ", never))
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

// refuseNull refuses a null, since to ignore it or to match nothing would both mislead.
func (b *builder) refuseNull(c *catalog.Column, operator string) {
	b.refuse("The argument where has null for "+clip.Excerpt(c.Name)+operator+", and nothing compares with null.", "Use {is_null: true} or {is_null: false}, or leave the test out.")
}

// requireOf adds one test of a column to a filter.
func (b *builder) requireOf(f *filter, s *scope, c *catalog.Column, operator string, value []byte) {
	if jsonscan.IsNull(value) {
		b.refuseNull(c, "."+operator)
		return
	}
	switch operator {
	case "is_null": // A null is never masked.
	case "eq", "ne", "in":
		b.noteTested(s, c, byEquality)
	default:
		b.noteTested(s, c, byParts)
	}
	switch {
	case operator == "is_null" && value[0] == 't':
		f.tests = append(f.tests, s.column(c)+" IS NULL")
	case operator == "is_null":
		// This is not IS NOT NULL for a composite value that has a null in it.
		f.tests = append(f.tests, "NOT ("+s.column(c)+" IS NULL)")
	case operator == "like", operator == "ilike":
		f.tests = append(f.tests, b.like(s, c, string(jsonscan.Unquote(value)), operator == "ilike"))
	case operator == "in" && c.Type.Dated():
		b.inTimes(f, s, c, slices.Collect(jsonscan.Items(value)))
	case operator == "in":
		f.tests = append(f.tests, b.in(s, c, slices.Collect(jsonscan.Items(value))))
	default:
		f.tests = append(f.tests, b.comparison(f, s, c, operators[operator], value))
	}
}

func (b *builder) like(s *scope, c *catalog.Column, pattern string, anyCase bool) string {
	if escapes := len(pattern) - len(strings.TrimRight(pattern, `\`)); escapes%2 == 1 {
		b.refuse("The pattern for "+clip.Excerpt(c.Name)+" ends with a backslash, which escapes the next character.", "Double it to match a backslash.")
	}
	return b.Dialect.Like(s.column(c), pattern, c.Type, anyCase, b.bind)
}

// comparison returns a test for a filter, and narrows the filter's windows by it.
func (b *builder) comparison(f *filter, s *scope, c *catalog.Column, operator Operator, value []byte) string {
	if c.Type.Dated() {
		if span, isTime := b.spanOf(c, value); isTime {
			f.narrow(c, operator, span)
			return b.Dialect.CompareTime(s.column(c), operator, span, c.Type, b.bind)
		}
	}
	test, err := b.Dialect.Compare(s.column(c), operator, value, c.Type, b.bind)
	b.check(c, err)
	return test
}

func (b *builder) in(s *scope, c *catalog.Column, values [][]byte) string {
	if !c.Type.Ordered() {
		parts := make([]string, len(values))
		for i, value := range values {
			parts[i] = b.comparison(new(filter), s, c, Equal, value)
		}
		return joined(parts, " OR ", never)
	}
	test, err := b.Dialect.In(s.column(c), values, c.Type, b.bind)
	b.check(c, err)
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

package query

import (
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A filter is tests that must all hold, with what they say of unnormalized times.
type filter struct {
	tests   []string
	windows []window
	traits
}

// traits are what the form of some tests shows of them. The zero value is that of no test.
type traits struct {
	// varies reports that the answer depends on the row, and fails that it is no all the same.
	varies, fails bool

	// needsRow reports that the tests are known not to hold for a row of nulls.
	needsRow bool

	// seeks reports that an index finds the rows by whole values, and refers that a test
	// reads the row that the whole filter is about.
	seeks, refers bool
}

// testsNothing reports whether the filter keeps every row by its form alone, as {},
// {column: {}} and {not: {or: []}} do. A test that merely holds for every value, such as
// like "%", is still a test.
func (t traits) testsNothing() bool { return !t.varies && !t.fails }

func (t traits) negated() traits {
	return traits{varies: t.varies && !t.fails, fails: t.testsNothing(), refers: t.refers}
}

func (t traits) and(other traits) traits {
	return traits{
		varies: t.varies || other.varies, fails: t.fails || other.fails, needsRow: t.needsRow || other.needsRow,
		seeks: t.seeks || other.seeks, refers: t.refers || other.refers,
	}
}

func (t traits) or(other traits) traits {
	keepsAll := t.testsNothing() || other.testsNothing()
	return traits{varies: !keepsAll, fails: t.fails && other.fails, needsRow: t.needsRow && other.needsRow, refers: t.refers || other.refers}
}

func (f *filter) add(test string, t traits) { f.merge(filter{tests: []string{test}, traits: t}) }

// merge adds the tests of a filter that has no windows.
func (f *filter) merge(other filter) {
	f.tests, f.traits = append(f.tests, other.tests...), f.and(other.traits)
}

// conjunction returns a filter as one test.
func (b *builder) conjunction(s *scope, f filter) string {
	return joined(b.conditions(s, f), " AND ", always)
}

func isJunction(name string) bool {
	return name == mapping.And || name == mapping.Or || name == mapping.Not
}

// junction adds an and, an or or a not, whose parts require reads. A null is no test.
func (b *builder) junction(f *filter, of subject, name string, value []byte, require func(*filter, subject, []byte)) {
	apart := func(where []byte) (string, traits) {
		var part filter
		of.isRequired = false
		require(&part, of, where)
		return b.conjunction(of.scope, part), part.traits
	}
	switch {
	case jsonscan.IsNull(value):
	case name == mapping.Not:
		test, t := apart(value)
		f.add("NOT ("+test+")", t.negated())
	case name == mapping.And:
		for item := range jsonscan.Items(value) {
			require(f, of, item)
		}
	default:
		var tests []string
		either := traits{fails: true, needsRow: true}
		for item := range jsonscan.Items(value) {
			test, t := apart(item)
			tests, either = append(tests, test), either.or(t)
		}
		f.add(joined(tests, " OR ", never), either)
	}
}

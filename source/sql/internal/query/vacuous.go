package query

import (
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// A truth is what a filter says of a row before the row is seen. Its values are in an order
// that makes "and" the least of two, "or" the greatest, and "not" the negative.
type truth int

const (
	ofNoRow truth = iota - 1
	ofSomeRows
	ofEveryRow
)

// testsNothing reports whether a where has no test, or holds of every row whatever its tests say.
func testsNothing(t *mapping.Table, where []byte) bool {
	var j judge
	return j.filter(t.Tested, where) == ofEveryRow || !j.sawTest
}

type judge struct{ sawTest bool }

// filter takes nil columns for a filter of related rows, whose columns it then knows by their form.
func (j *judge) filter(columns map[string]*catalog.Column, where []byte) truth {
	all := ofEveryRow
	for name, value := range jsonscan.Members(where) {
		all = min(all, j.term(columns, string(name), value))
	}
	return all
}

func (j *judge) term(columns map[string]*catalog.Column, name string, value []byte) truth {
	switch {
	case jsonscan.IsNull(value):
		return ofEveryRow
	case columns[name] != nil:
		return j.filter(nil, value)
	}
	switch name {
	case mapping.Not:
		return -j.filter(columns, value)
	case mapping.And:
		all := ofEveryRow
		for item := range jsonscan.Items(value) {
			all = min(all, j.filter(columns, item))
		}
		return all
	case mapping.Or:
		best := ofNoRow
		for item := range jsonscan.Items(value) {
			best = max(best, j.filter(columns, item))
		}
		return best
	case "every":
		return max(j.filter(nil, value), ofSomeRows)
	}
	_, isComparison := operators[name]
	isQuantifier := name == "some" || name == "none"
	if value[0] == '{' && !isComparison && !isQuantifier {
		return j.filter(nil, value)
	}
	j.sawTest = true
	switch {
	case name == "some":
		return min(j.filter(nil, value), ofSomeRows)
	case name == "none":
		return -min(j.filter(nil, value), ofSomeRows)
	case name == "in" && string(value) == "[]":
		return ofNoRow
	}
	return ofSomeRows
}

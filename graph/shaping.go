package graph

import "encoding/json"

// A Shaper is an [Executor] that can apply the directives on a list itself, as a database can.
// Its graph is selective.
type Shaper interface {
	Executor

	// CanShape reports whether it can do all of a shaping to the list of an operation, or else of
	// a field, that has these arguments. It must get just the answer that Skein would. An argument
	// that a relation is yet to fill is an empty object.
	CanShape(op *Operation, field *Field, args []json.RawMessage, shaping *Shaping) bool
}

// A Shaping is what a source is to do to a whole list. Values compare as they do in directives.
type Shaping struct {
	// Filter, if set, keeps the items that match.
	Filter *Condition

	// Order sorts them, with nulls last and ties in the list's own order.
	Order []Order

	// Summaries are each of all the items that the filter keeps.
	Summaries []Summary

	// Items is how many of them are wanted, which may be none or [AllItems].
	Items int
}

// A Condition is true or false of a value, and never unknown. A field of a null is null.
type Condition struct {
	Kind ConditionKind

	// Parts are the conditions that it combines or, if it has one, passes a value to.
	Parts []Condition

	// Field belongs to [OfField].
	Field *Field

	// Operand belongs to the comparisons and to [Like], and is a list for [In]. It has no null.
	// If it is nil, the value is compared with that at Other, from the item that is being filtered.
	Operand json.RawMessage
	Other   []*Field
}

// A ConditionKind says what a [Condition] tests.
type ConditionKind uint8

// The kinds of condition.
const (
	All ConditionKind = iota
	Any
	Not

	// OfField tests a field of an object, OfSome the items of a list, and OfLength their number.
	OfField
	OfSome
	OfLength

	IsNull

	// Equal is also true of two nulls. The other comparisons are false of a null.
	Equal
	Less
	AtMost
	Greater
	AtLeast
	In

	// Like takes a pattern with % and _, which \ escapes, and ignores case.
	Like
)

// An Order sorts by the value at a path from an item. A list at its end counts as its length.
type Order struct {
	Path       []*Field
	Descending bool
}

// A Summary groups items. With no keys it has one group, even of no items.
type Summary struct {
	Keys     []GroupKey
	Measures []Measure
}

// A GroupKey is a path from an item. If Period is year, quarter, month, week, day or hour, the
// items are grouped by that of the time there, in UTC, and a group's key is any of its times.
type GroupKey struct {
	Path   []*Field
	Period string
}

// A Measure is the exact sum, the min, the max, the count or the distinct count of the values at
// a path that are not null. The path may go through lists.
type Measure struct {
	Function string
	Path     []*Field
}

// A Shaped is a list in a result to which a [Shaping] has been done.
type Shaped struct {
	// Path is as in a [NestedPage], and is empty for the result itself.
	Path    []string
	Shaping *Shaping

	// Groups has a JSON list for each summary. A group is an object whose members, whatever
	// their names, are its keys, the number of its items, and its measures.
	Groups []json.RawMessage
}

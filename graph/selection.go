package graph

import "encoding/json"

// A Selection is what is wanted of a value of one object type. For an interface
// or a union there is one for each member of which anything is wanted.
type Selection struct {
	On     *Type
	Fields []Selected
}

// A Selected is one wanted field. A key may be wanted more than once, always
// with the same field and arguments.
type Selected struct {
	// Key is the name under which the value must be returned. It is a legal
	// GraphQL name if the field's is.
	Key   string
	Field *Field

	// Args holds a value for each of Field.Args, as in [Call.Args].
	Args []json.RawMessage

	// Items and Shaping are as in [Call], for a field that has [Field.Paging].
	Items   int
	Shaping *Shaping

	// Sub is empty for a leaf, and for a value of which only the type is wanted.
	// It may be shared with other fields.
	Sub []Selection
}

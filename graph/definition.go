package graph

import "encoding/json"

// A Definition is the part of a description that gives a field or a result its type.
type Definition interface {
	// Contradicted is told of a reply's value that could not be read as that type, so
	// that the source can tell the operator. It may be called concurrently, and often.
	Contradicted(Mismatch)
}

// A Mismatch is a value that does not have the type that its source declared.
type Mismatch struct {
	// Field is the [Field.Name], or empty for an operation's result. Type is its type.
	Field string
	Type  *Type

	// Sent is the value, which lies within Depth of that type's lists. It may hold
	// secrets, and is valid only during the call.
	Sent  json.RawMessage
	Depth int
}

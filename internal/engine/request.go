package engine

import (
	"encoding/json"
	"net/http"
)

// Only restricts a request to one kind of operation.
type Only uint8

// The restrictions that a face can ask for.
const (
	ReadsAndWrites Only = iota
	Reads
	Writes
)

// A Request is one GraphQL document with its inputs.
type Request struct {
	Query         string
	OperationName string

	// Variables is a JSON object, null or empty.
	Variables json.RawMessage

	// Strays names the undeclared arguments of the tool that was called. Any of
	// them may hold what was meant for a variable.
	Strays []string

	// Header holds the caller's headers. The engine forwards only those that
	// the policy allows.
	Header http.Header

	// Only refuses an operation of the other kind, with the code WRONG_TOOL.
	Only Only

	// Lenient accepts a variable whose number, boolean, list or object was
	// sent as a JSON string, as some MCP clients do, and a whole number for a
	// String.
	Lenient bool

	// Confirmed reports that the person has agreed to [Engine.Pending].
	Confirmed bool

	// AskAll replaces "add @all" in advice, for a caller who writes no GraphQL.
	AskAll string

	// Progress, if set, is told how many items @all has gathered so far, after
	// each page. The number only grows, and calls do not overlap.
	Progress func(items int)
}

// A Response is the answer to a [Request].
type Response struct {
	// JSON is the GraphQL response, compact and in valid UTF-8.
	JSON []byte

	// Refusal is the code of the first error if nothing was executed, in which
	// case JSON has no data. Otherwise it is empty.
	Refusal string

	// HasErrors reports that JSON lists an error, and Code is that of the first.
	HasErrors bool
	Code      string

	// Failed reports that nothing was executed, or that every call failed.
	Failed bool
}

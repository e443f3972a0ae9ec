package graph

import "encoding/json"

// A Page describes a result that is one part of a longer list.
type Page struct {
	// Items is the path of member names to the list in [Result.Data]. It is
	// empty if the data is the list.
	Items []string

	// More says whether there is a next page.
	More More

	// Total is how long the whole list is, or zero if that is unknown.
	Total int

	// Cursor fetches the next page when it is given back in [Call.Cursor], with
	// the same arguments. It is the same for the same page, and is never shown
	// to a caller. It is empty if More is NoMore or the page cannot be reached.
	Cursor string

	// Next holds the arguments, by their names in Operation.Args, that a caller
	// could change to get the next page, if there are any.
	Next map[string]json.RawMessage
}

// More is what is known about the page after this one.
type More uint8

// A next page is fetched for anything but NoMore, and a caller who did not ask
// for it is told of LikelyMore and SurelyMore.
const (
	NoMore More = iota

	// PossiblyMore is for a short page, which is no proof of the end.
	PossiblyMore

	// LikelyMore is for a full page with no other sign.
	LikelyMore

	SurelyMore
)

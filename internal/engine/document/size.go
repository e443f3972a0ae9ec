package document

import (
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
)

// Introspection has bounds of its own, so that no setting of the limits breaks
// the query that tools send, which selects about 230 fields.
const (
	mostMetaFields = 1000
	mostMetaLists  = 2
)

// leastFragments is the fewest uses of fragments that a field limit allows.
const leastFragments = 2000

// saturated is where counts stop, well short of overflow.
const saturated = 1 << 29

// A size measures selections as if their fragments were written out.
type size struct {
	fields, metaFields, fragments int

	// depth leaves out domains and introspection. metaLists is how deep the
	// lists of introspection that can recur are nested.
	depth, metaLists int
}

// include adds a sibling's size.
func (s *size) include(sibling size) {
	s.fields = min(s.fields+sibling.fields, saturated)
	s.metaFields = min(s.metaFields+sibling.metaFields, saturated)
	s.fragments = min(s.fragments+sibling.fragments, saturated)
	s.depth = max(s.depth, sibling.depth)
	s.metaLists = max(s.metaLists, sibling.metaLists)
}

func (s *size) check(limits Limits, at *ast.Position) diag.List {
	var errs diag.List
	if limits.Depth > 0 && s.depth > limits.Depth {
		errs = append(errs, diag.New(code.TooDeep, at, "The selection is %d levels deep; the depth limit is %d.", s.depth, limits.Depth).
			WithHint("Select fewer levels and fetch the rest in a second query, or have the operator raise Options.Limits.Depth."))
	}
	mostFragments := max(leastFragments, limits.Fields)
	switch {
	case limits.Fields == 0:
	case s.fields > limits.Fields:
		errs = append(errs, diag.New(code.TooComplex, at, "The document selects %s fields with its fragments written out; the limit is %d.",
			count(s.fields), limits.Fields).
			WithHint("Select fewer fields or split the query, or have the operator raise Options.Limits.Fields."))
	case s.fragments > mostFragments:
		errs = append(errs, diag.New(code.TooComplex, at, "The document uses fragments %s times; the limit is %d.", count(s.fragments), mostFragments).
			WithHint("Select the fields directly, or have the operator raise Options.Limits.Fields."))
	}
	const askForLess = "Ask for one type at a time with __type(name:), or use graphql_schema."
	if s.metaLists > mostMetaLists {
		errs = append(errs, diag.New(code.TooDeep, at,
			"Introspection nests fields, inputFields, interfaces or possibleTypes %d deep; the limit is %d.", s.metaLists, mostMetaLists).
			WithHint(askForLess))
	}
	if s.metaFields > mostMetaFields {
		errs = append(errs, diag.New(code.TooComplex, at, "Introspection selects %s fields; the limit is %d.", count(s.metaFields), mostMetaFields).
			WithHint(askForLess))
	}
	return errs
}

func count(n int) string {
	if n >= saturated {
		return "millions of"
	}
	return strconv.Itoa(n)
}

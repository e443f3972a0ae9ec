package document

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// A Key is a name that a caller gave a value for, and that nothing declares.
type Key struct {
	Name string

	// Off reports that the value is false or null.
	Off bool
}

// Gaps are the declared names that a request gives no value. Clients add keys of
// their own, so an undeclared key is passed over unless its value may have been
// meant for one of these. Variables and tools' arguments share that rule.
type Gaps struct {
	// Unset holds the inputs that any undeclared key may have been meant for.
	Unset []string

	// Optional holds those that only a key of a like name is taken for, such as
	// a tool's choice of format, which most calls leave out.
	Optional []string

	// Writes reports that the request changes data.
	Writes bool
}

// rehearsals are the folded names by which a caller asks that a write not be sent.
var rehearsals = []string{"dryrun", "dry", "preview", "simulate", "validateonly", "checkonly", "whatif", "noop"}

// Refuse returns an error for each of the first few keys that cannot be passed
// over. noun is what a declared name is called.
func (g Gaps) Refuse(noun string, keys []Key) (errs diag.List) {
	// Comparing names takes time for each pair of them, and no client adds this many keys.
	const mostCompared, mostErrors = 32, 5
	if len(keys) > mostCompared {
		g.Unset, g.Optional = slices.Concat(g.Unset, g.Optional), nil
	}
	for _, key := range keys {
		if hint := g.objection(key); hint != "" {
			errs = append(errs, diag.New(code.BadArgument, nil, "There is no %s %q.", noun, clip.Excerpt(key.Name)).WithHint(hint))
		}
		if len(errs) == mostErrors {
			break
		}
	}
	return errs
}

// objection returns the remedy for a key, or "" if it can be passed over.
func (g Gaps) objection(key Key) string {
	asksForRehearsal := !key.Off && slices.Contains(rehearsals, names.Fold(strings.ReplaceAll(key.Name, "-", "")))
	if g.Writes && asksForRehearsal {
		return "It would not hold the write back, so nothing was sent. Leave it out only to make the change."
	}
	if near := suggest.Near(key.Name, slices.Concat(g.Unset, g.Optional)); len(near) > 0 {
		return suggest.Question(near)
	}
	if len(g.Unset) > 0 {
		return "Leave it out, or use one of those that have no value: " + listOf(g.Unset) + "."
	}
	return ""
}

func listOf(declared []string) string {
	clipped := make([]string, len(declared))
	for i, name := range declared {
		clipped[i] = clip.Excerpt(name)
	}
	return suggest.List(clipped, 20)
}

// Package discover tells a model what a schema offers, in answers whose size
// does not grow with the API.
//
// Start with [New]. It sees only what the schema exposes, and it scopes only
// what is shown: execution always uses the whole graph.
package discover

import (
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/skein-mcp/skein/internal/schema"
)

// Budgets are in bytes, of which a token takes about four.
const (
	// inlineSDL is the most SDL that is ever returned whole. It is under the
	// 10 KiB at which the strictest clients cut a result.
	inlineSDL = 9 << 10

	// resourceSDL is the same for the schema resource.
	resourceSDL = 64 << 10

	// sliceBudget is what one name gets, and answerBudget what all get together.
	sliceBudget  = 3600
	answerBudget = 9 << 10
)

// A Guide answers questions about one schema. It is safe for concurrent use.
type Guide struct {
	schema *schema.Schema

	// whole is the SDL with short descriptions, or "" if it is too large.
	whole  func() string
	slices *lru.Cache[string, answer]
}

type answer struct {
	text  string
	found bool
}

// New returns a guide to s. It does no work until it is asked something.
func New(s *schema.Schema) *Guide {
	const cachedSlices = 256
	g := &Guide{schema: s}
	g.slices, _ = lru.New[string, answer](cachedSlices) // Only a size below one fails.
	g.whole = sync.OnceValue(func() string { return g.sdl(inlineSDL, func(text string) string { return brief(text, 240) }) })
	return g
}

func (g *Guide) sdl(limit int, shorten func(string) string) string {
	p := schema.Printer{Shorten: shorten}
	if !p.Schema(g.schema, limit) {
		return ""
	}
	return p.String()
}

// Resource returns the whole SDL if a model could read it, and otherwise the
// overview.
func (g *Guide) Resource() string {
	if sdl := g.sdl(resourceSDL, nil); sdl != "" {
		return sdl
	}
	return "# The SDL is too large to read whole.\n" + g.overview()
}

// Describe returns the part of the schema that the names ask for, or a first
// look at it if there are none. found is false if no name means anything, and
// text then says what was probably meant.
func (g *Guide) Describe(names []string) (text string, found bool) {
	const longestKey = 1 << 10
	key := strings.Join(names, "\x00")
	a, cached := g.slices.Get(key)
	if !cached {
		if a = g.describe(names); len(key) <= longestKey {
			g.slices.Add(key, a)
		}
	}
	return a.text, a.found
}

func (g *Guide) describe(names []string) answer {
	if len(names) == 0 {
		if sdl := g.whole(); sdl != "" {
			return answer{sdl + "\n# Next: graphql_query.\n", true}
		}
		return answer{g.overview(), true}
	}
	return g.slice(names)
}

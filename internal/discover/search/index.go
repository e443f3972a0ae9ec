package search

import (
	"strings"
	"sync"

	"github.com/skein-mcp/skein/internal/schema"
)

// An Index ranks a fixed set of operations. It is safe for concurrent use.
type Index struct {
	vocabulary
	entries []entry
	byName  map[string][]int32

	// postings, rarity and titled are indexed by term. titled reports that the
	// term is in some operation's title, and so is one of the API's own words.
	postings [][]posting
	rarity   []float32
	titled   []bool

	// collections holds the last term of each plural segment that an id follows.
	collections map[term]bool

	// finders remembers the answer of [Index.Finder] for each argument.
	finders sync.Map

	listers func() *listers
	nouns   func() []noun
}

// An entry is what ranking needs to know of an operation besides its terms.
type entry struct {
	op     *schema.Operation
	route  route
	action action
	prior  float32

	// ofCaller reports that the operation is about the caller's own things.
	ofCaller bool
}

// A posting is one term's place in one operation.
type posting struct {
	entry int32

	// strength is the term's saturated frequency, from 0 to 1. share is how
	// much of the operation's title it makes up.
	strength, share float32
}

// New indexes ops.
func New(ops []*schema.Operation) *Index {
	x := &Index{
		vocabulary:  vocabulary{byStem: map[string]term{}, byPair: map[[2]term]term{}},
		entries:     make([]entry, len(ops)),
		byName:      namesOf(ops),
		collections: map[term]bool{},
	}
	a := newAnalyzer(&x.vocabulary)
	docs := make([]document, len(ops))
	for i, op := range ops {
		r := routeOf(op)
		docs[i] = a.document(op, r)
		x.entries[i] = entry{op: op, route: r, action: actionOf(op, a.verb(&docs[i])), prior: priorOf(op, r), ofCaller: r.isOfCaller()}
		x.noteCollections(a, r)
	}
	newIndexer(x, a, docs).post()
	x.listers = sync.OnceValue(func() *listers { return newListers(x.entries) })
	x.nouns = sync.OnceValue(x.collectNouns)
	return x
}

func (x *Index) noteCollections(a *analyzer, r route) {
	for i := 1; i < len(r); i++ {
		if r[i].parameter && !r[i-1].parameter && strings.HasSuffix(r[i-1].text, "s") {
			if terms := a.text(r[i-1].text); len(terms) > 0 {
				x.collections[terms[len(terms)-1]] = true
			}
		}
	}
}

// priorOf favours the operations that most requests are about: those near the
// root of the API, and still in use.
func priorOf(op *schema.Operation, r route) float32 {
	prior := 1 / (1 + depthCost*float32(len(r)))
	if op.Def.Deprecation != "" {
		prior *= deprecated
	}
	return prior
}

// exact returns the operations whose address, name, path or origin is text. An
// address comes first, and an origin may have its method in lower case.
func (x *Index) exact(text string) []int32 {
	if method, path, ok := strings.Cut(text, " /"); ok {
		text = strings.ToUpper(method) + " /" + path
	}
	return x.byName[text]
}

func namesOf(ops []*schema.Operation) map[string][]int32 {
	byName := make(map[string][]int32, 3*len(ops))
	for i, op := range ops {
		byName[op.Address] = []int32{int32(i)}
	}
	for i, op := range ops {
		for _, name := range [...]string{op.Field.Name, op.Def.Name, op.Def.Origin, op.Def.Path} {
			same := byName[name]
			if name != "" && name != op.Address && (same == nil || same[len(same)-1] != int32(i)) {
				byName[name] = append(same, int32(i))
			}
		}
	}
	return byName
}

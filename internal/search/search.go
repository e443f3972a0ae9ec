// Package search ranks the operations of a schema against a request in words.
//
// Start with [New]. It sees only the operations that it is given.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
)

// An Index ranks a fixed set of operations. It is safe for concurrent use.
type Index struct {
	ops      []*schema.Operation
	postings map[string]map[int]float64
}

// A Result is the answer to one request.
type Result struct {
	// Hits are best first.
	Hits []Hit

	// Weak reports that the match is poor. Nouns then holds the API's own
	// nearest nouns, or its main ones.
	Weak  bool
	Nouns []string
}

// A Hit is an operation that may serve a request.
type Hit struct {
	Operation *schema.Operation

	// Step is the part of the request that the hit answers, if it has several.
	Step string

	// Supplies names an argument of another hit, if this one is there because
	// it finds a value for it.
	Supplies string
}

// New indexes ops.
func New(ops []*schema.Operation) *Index {
	x := &Index{ops: ops, postings: map[string]map[int]float64{}}
	for i, op := range ops {
		terms := stems(op.Address + " " + op.Def.Path + " " + op.Def.Summary)
		for _, term := range terms {
			if x.postings[term] == nil {
				x.postings[term] = map[int]float64{}
			}
			x.postings[term][i] += 10 / float64(len(terms))
		}
	}
	return x
}

// Search returns at most limit hits for text.
func (x *Index) Search(text string, limit int) Result {
	scores := make([]float64, len(x.ops))
	for _, term := range stems(text[:min(len(text), 1000)]) {
		idf := math.Log(1 + float64(len(x.ops))/float64(1+len(x.postings[term])))
		for i, tf := range x.postings[term] {
			scores[i] += idf * tf / (tf + 1)
		}
	}
	var order []int
	for i, op := range x.ops {
		if text == op.Address || text == op.Field.Name || text == op.Def.Origin {
			scores[i] += 1000
		}
		if scores[i] > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	r := Result{Weak: len(order) == 0}
	for _, i := range order[:min(len(order), max(limit, 0))] {
		r.Hits = append(r.Hits, Hit{Operation: x.ops[i]})
	}
	return r
}

// Finder returns the read that finds a value for arg, an id-like argument of
// op, or nil if none clearly does.
func (x *Index) Finder(op *schema.Operation, arg *schema.Field) *schema.Operation {
	collection, _, found := strings.Cut(op.Def.Path, "/{"+arg.Wire+"}")
	for _, other := range x.ops {
		if found && other.IsRead() && other.Def.Path == collection {
			return other
		}
	}
	return nil
}

// Mentions returns a test of whether text speaks of a field or an argument
// with a given name.
func Mentions(text string) func(name string) bool {
	said := stems(text[:min(len(text), 1000)])
	return func(name string) bool {
		parts := stems(name)
		return len(parts) > 0 && !slices.ContainsFunc(parts, func(s string) bool { return !slices.Contains(said, s) })
	}
}

package search

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/skein-mcp/skein/internal/schema"
)

// An Index ranks a fixed set of operations. It is safe for concurrent use.
type Index struct {
	vocabulary
	entries []entry

	// postings, rarity and titled are indexed by term. titled reports that the
	// term is in some operation's title, and so is one of the API's own words.
	postings [][]posting
	rarity   []float32
	titled   []bool

	finders func() *finders
	nouns   func() []noun
}

// An entry is what ranking needs to know of an operation besides its terms.
type entry struct {
	op     *schema.Operation
	route  route
	action action
	prior  float32

	// callers reports that the operation is about the caller's own things.
	callers bool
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
		vocabulary: vocabulary{byStem: map[string]term{}, byPair: map[[2]term]term{}},
		entries:    make([]entry, len(ops)),
	}
	a := newAnalyzer(&x.vocabulary)
	docs := make([]document, len(ops))
	for i, op := range ops {
		r := routeOf(op)
		docs[i] = a.document(op, r)
		x.entries[i] = entry{op: op, route: r, action: a.action(op, &docs[i]), prior: priorOf(op, r), callers: r.isCallers()}
	}
	newPoster(x, a, docs).post()
	x.finders = sync.OnceValue(func() *finders { return newFinders(x.entries) })
	x.nouns = sync.OnceValue(x.collectNouns)
	return x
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

// A poster fills an index's postings from its documents.
type poster struct {
	*Index
	analyzer *analyzer
	docs     []document
	pairs    [][]term
	average  [fieldCount]float32

	// frequency and mass are indexed by term, and are zero between documents.
	// seen lists the terms of the current one.
	frequency, mass []float32
	seen            []term
}

func newPoster(x *Index, a *analyzer, docs []document) *poster {
	p := &poster{Index: x, analyzer: a, docs: docs, pairs: make([][]term, len(docs))}
	var filled [fieldCount]float32
	for i := range docs {
		p.pairs[i] = p.pairsOf(&docs[i])
		for f, terms := range docs[i] {
			p.average[f] += float32(len(terms))
			filled[f] += float32(min(len(terms), 1))
		}
	}
	for f := range p.average {
		p.average[f] /= max(filled[f], 1)
	}
	p.frequency, p.mass = make([]float32, len(x.stems)), make([]float32, len(x.stems))
	return p
}

func (p *poster) pairsOf(d *document) []term {
	var pairs []term
	for _, terms := range [][]term{d[summaryField], d[pathField]} {
		for i := 1; i < len(terms); i++ {
			pairs = append(pairs, p.addPair(terms[i-1], terms[i]))
		}
	}
	return pairs
}

func (p *poster) post() {
	p.measureTerms()
	for i := range p.docs {
		p.count(i)
		total := p.weighTitle(i)
		for _, t := range p.seen {
			f := p.frequency[t]
			p.postings[t] = append(p.postings[t], posting{entry: int32(i), strength: f / (f + saturation), share: p.mass[t] / total})
			p.frequency[t], p.mass[t] = 0, 0
		}
	}
}

// measureTerms finds how rare each term is, and makes room for its postings.
func (p *poster) measureTerms() {
	n := len(p.stems)
	p.postings, p.rarity, p.titled = make([][]posting, n), make([]float32, n), make([]bool, n)
	counts, presence, total := make([]int, n), make([]float32, n), 0
	for i := range p.docs {
		p.count(i)
		for _, t := range p.seen {
			// A passing mention makes a term less common than a title does.
			presence[t] += min(p.frequency[t], 1)
			counts[t]++
			p.frequency[t] = 0
		}
		total += len(p.seen)
		for _, t := range slices.Concat(append(p.docs[i][:titleEnd:titleEnd], p.pairs[i])...) {
			p.titled[t] = true
		}
	}
	all := make([]posting, total)
	for t, count := range counts {
		p.postings[t], all = all[:0:count], all[count:]
		p.rarity[t] = p.rarityOf(max(presence[t], 1))
	}
}

// rarityOf is BM25's inverse document frequency.
func (x *Index) rarityOf(operations float32) float32 {
	n := float64(operations)
	return float32(math.Log(1 + (float64(len(x.entries))-n+0.5)/(n+0.5)))
}

// count finds the weighted frequency of each term of document i.
func (p *poster) count(i int) {
	p.seen = p.seen[:0]
	for f, terms := range &p.docs[i] {
		b := detailLength
		if field(f) < titleEnd {
			b = titleLength
		}
		p.tally(terms, fieldWeights[f]/(1-b+b*float32(len(terms))/p.average[f]))
	}
	p.tally(p.pairs[i], fieldWeights[summaryField])
}

func (p *poster) tally(terms []term, weight float32) {
	for _, t := range terms {
		if p.frequency[t] == 0 {
			p.seen = append(p.seen, t)
		}
		p.frequency[t] += weight
	}
}

// weighTitle finds how much each term says about what operation i is, and
// returns the total.
func (p *poster) weighTitle(i int) float32 {
	d := &p.docs[i]
	total := float32(math.SmallestNonzeroFloat32)
	for _, terms := range [][]term{d[summaryField], d[pathField], p.analyzer.text(p.entries[i].route.head())} {
		for _, t := range terms {
			if !p.analyzer.plain[p.stems[t]] {
				p.mass[t] += p.rarity[t]
				total += p.rarity[t]
			}
		}
	}
	return total
}

// exact returns the operations whose address, name or origin is text.
func (x *Index) exact(text string) []int32 {
	var byAddress, others []int32
	for i := range x.entries {
		switch op := x.entries[i].op; {
		case op.Address == text:
			byAddress = append(byAddress, int32(i))
		case op.Field.Name == text, op.Def.Name == text, op.Def.Path == text && text != "",
			len(text) == len(op.Def.Origin) && strings.EqualFold(op.Def.Origin, text):
			others = append(others, int32(i))
		}
	}
	return append(byAddress, others...)
}

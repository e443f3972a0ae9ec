package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/suggest"
)

// A noun is the API's own word for a kind of thing.
type noun struct {
	text string
	// uses counts the operations that are about it.
	uses int
}

// collectNouns returns the words that routes are made of, most used first.
func (x *Index) collectNouns() []noun {
	var nouns []noun
	places, spelled := map[string]int{}, map[string]string{}
	for i := range x.entries {
		for _, s := range x.entries[i].route {
			if s.parameter {
				continue
			}
			text, ok := spelled[s.text]
			if !ok {
				text = nounOf(s.text)
				spelled[s.text] = text
			}
			if _, ok := places[text]; !ok {
				places[text], nouns = len(nouns), append(nouns, noun{text: text})
			}
			nouns[places[text]].uses++
		}
	}
	nouns = slices.DeleteFunc(nouns, func(n noun) bool { return n.text == "" || n.text == "search" })
	slices.SortStableFunc(nouns, func(a, b noun) int { return cmp.Compare(b.uses, a.uses) })
	return nouns
}

// nounOf spells a segment as words, without a plain verb. In "files.remote.add"
// the noun is the first part.
func nounOf(segment string) string {
	const mostWords = 3
	l := english()
	segment, _, _ = strings.Cut(segment, ".")
	var parts []string
	for word := range words(segment) {
		word = strings.ToLower(word)
		if !l.isNoise(word) && (isInflected(word) || !l.plain[l.stem(word)]) {
			parts = append(parts, word)
		}
	}
	return strings.Join(parts[:min(len(parts), mostWords)], " ")
}

// nearestNouns offers words to rephrase a request with: those spelled like its
// own, those of its first hits, and then the API's main ones.
func (x *Index) nearestNouns(steps []step, hits []Hit) []string {
	const most, fromHits, wordsTried = 10, 3, 6
	var all, near []string
	for _, n := range x.nouns() {
		all = append(all, n.text)
	}
	tried := 0
	for _, s := range steps {
		for _, t := range s.tokens {
			if tried < wordsTried && len(t.word) > 3 && x.isUnknown(t) {
				alike := slices.DeleteFunc(slices.Clone(all), func(text string) bool { return text[0] != t.word[0] })
				near, tried = append(near, suggest.Near(t.word, alike)...), tried+1
			}
		}
	}
	for _, hit := range hits[:min(len(hits), fromHits)] {
		near = append(near, nounOf(routeOf(hit.Operation).head()))
	}
	var nouns []string
	seen := map[string]bool{"": true}
	for _, text := range append(near, all...) {
		if len(nouns) == most {
			break
		}
		if key := english().phrase(text); !seen[key] {
			nouns, seen[key] = append(nouns, text), true
		}
	}
	return nouns
}

package search

import "strings"

// A term is a stem, or two stems that stand side by side in either order.
type term int32

const noTerm term = -1

// A vocabulary numbers the terms of one index.
type vocabulary struct {
	byStem map[string]term
	byPair map[[2]term]term

	// stems has the stem of each term, or "" for a pair.
	stems []string
}

func (v *vocabulary) add(stem string) term {
	t, ok := v.byStem[stem]
	if !ok {
		t = term(len(v.stems))
		v.byStem[stem], v.stems = t, append(v.stems, stem)
	}
	return t
}

func (v *vocabulary) addPair(a, b term) term {
	key := [2]term{min(a, b), max(a, b)}
	t, ok := v.byPair[key]
	if !ok {
		t = term(len(v.stems))
		v.byPair[key], v.stems = t, append(v.stems, "")
	}
	return t
}

// find returns the term of a stem, or of the last two stems of a phrase.
func (v *vocabulary) find(phrase string) term {
	if i := strings.LastIndexByte(phrase, ' '); i >= 0 {
		before := phrase[strings.LastIndexByte(phrase[:i], ' ')+1 : i]
		return v.findPair(v.find(before), v.find(phrase[i+1:]))
	}
	if t, ok := v.byStem[phrase]; ok {
		return t
	}
	return noTerm
}

func (v *vocabulary) findPair(a, b term) term {
	if t, ok := v.byPair[[2]term{min(a, b), max(a, b)}]; ok {
		return t
	}
	return noTerm
}

// Package partial ties a source's partial errors to the nulls that they explain.
//
// Whoever walks a reply carries its [Tree] down beside the value, and reports an
// error on meeting its null. So the error's path follows aliases, filters and sorts,
// and an error about something unselected is never seen.
package partial

import (
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// mostLocated bounds the errors of a reply whose nulls are looked for, since each
// search reads the reply.
const mostLocated = 100

// A Fault is the failure of the field at Path, in a source's keys and indexes.
type Fault struct {
	Err  *diag.Error
	Path []string
}

// Shifted returns the fault as it is once n items are put before those of the list at a path.
func (f Fault) Shifted(list []string, n int) Fault {
	if len(f.Path) <= len(list) || !slices.Equal(f.Path[:len(list)], list) {
		return f
	}
	if index, err := strconv.Atoi(f.Path[len(list)]); err == nil {
		f.Path = slices.Clone(f.Path)
		f.Path[len(list)] = strconv.Itoa(index + n)
	}
	return f
}

// A Tree holds the faults at and below one value. A nil Tree has none.
type Tree struct {
	// Here explain why the value is null, with paths that start at it. At the root of
	// a reply, they are the faults whose null was not found.
	Here []Fault

	// First is the earliest error at or below the value.
	First *diag.Error

	below map[string]*Tree
}

// Locate returns the tree of a reply's faults.
func Locate(data []byte, faults []Fault) *Tree {
	if len(faults) == 0 {
		return nil
	}
	root := &Tree{First: faults[0].Err}
	for i, fault := range faults {
		depth := 0
		if i < mostLocated {
			depth = depthOfNull(data, fault.Path)
		}
		at := root
		for _, key := range fault.Path[:depth] {
			at = at.grow(key, fault.Err)
		}
		at.Here = append(at.Here, Fault{fault.Err, fault.Path[depth:]})
	}
	return root
}

// depthOfNull returns how many keys of path lead to a null, or zero if none do.
func depthOfNull(data []byte, path []string) int {
	value := jsonscan.Get(data)
	for i, key := range path {
		value = child(value, key)
		if jsonscan.Peek(value, 0) == 'n' {
			return i + 1
		}
	}
	return 0
}

func child(value []byte, key string) []byte {
	index, err := strconv.Atoi(key)
	if err != nil {
		return jsonscan.Get(value, key)
	}
	for item := range jsonscan.Items(value) {
		if index == 0 {
			return item
		}
		index--
	}
	return nil
}

func (t *Tree) grow(key string, err *diag.Error) *Tree {
	if t.below == nil {
		t.below = map[string]*Tree{}
	}
	if t.below[key] == nil {
		t.below[key] = &Tree{First: err}
	}
	return t.below[key]
}

// Member returns the tree of an object's member.
func (t *Tree) Member(key string) *Tree {
	if t == nil {
		return nil
	}
	return t.below[key]
}

// Item returns the tree of a list's item.
func (t *Tree) Item(index int) *Tree {
	if t == nil {
		return nil
	}
	return t.below[strconv.Itoa(index)]
}

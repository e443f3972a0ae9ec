package demo

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

// maxRows bounds each table. With the bounds on text, the blog stays within a
// few tens of megabytes.
const maxRows = 1000

// A table holds rows by id. An id is never given out twice.
type table[T any] struct {
	noun   string
	rows   map[int64]*T
	lastID int64
}

func newTable[T any](noun string, seed ...*T) table[T] {
	t := table[T]{noun: noun, rows: map[int64]*T{}}
	for _, row := range seed {
		t.lastID++
		t.rows[t.lastID] = row
	}
	return t
}

// insert adds the row that build makes for the next id.
func (t *table[T]) insert(build func(id int64) *T) (*T, *failure) {
	if len(t.rows) >= maxRows {
		return nil, &failure{http.StatusInsufficientStorage, fmt.Sprintf("the demo holds at most %d %ss; restart it to begin again", maxRows, t.noun)}
	}
	t.lastID++
	t.rows[t.lastID] = build(t.lastID)
	return t.rows[t.lastID], nil
}

// find returns the row whose id is in the request's path.
func (t *table[T]) find(r *http.Request) (*T, *failure) {
	text := r.PathValue(t.noun + "_id")
	if id, err := strconv.ParseInt(text, 10, 64); err == nil && t.rows[id] != nil {
		return t.rows[id], nil
	}
	return nil, &failure{http.StatusNotFound, fmt.Sprintf("no %s has the id %.20s", t.noun, text)}
}

// page returns the rows that match, oldest first, within the request's limit
// and offset.
func (t *table[T]) page(r *http.Request, match func(*T) bool) ([]*T, *failure) {
	var broken rules
	limit := broken.number(r, "limit", 20, 1, 100)
	offset := broken.number(r, "offset", 0, 0, unbounded)
	if failed := broken.failure(); failed != nil {
		return nil, failed
	}
	rows := []*T{}
	for _, id := range slices.Sorted(maps.Keys(t.rows)) {
		if match(t.rows[id]) {
			rows = append(rows, t.rows[id])
		}
	}
	rows = rows[min(offset, len(rows)):]
	return rows[:min(limit, len(rows))], nil
}

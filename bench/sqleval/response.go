//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// A response is what "skein query" prints.
type response struct {
	Data       map[string]any
	Errors     []json.RawMessage
	Extensions struct {
		Counts     map[string]any
		Aggregates map[string]struct{ Rows []row }
	}
}

// answerAlias marks the root field that holds the answer, in a document with several.
const answerAlias = "answer"

// table returns the one table that the response offers as its answer: that of its
// @aggregate, or else its root field with the nesting undone.
func (r response) table() ([]row, error) {
	if len(r.Errors) > 0 {
		return nil, fmt.Errorf("the response has errors")
	}
	root := answerAlias
	if len(r.Data) == 1 {
		root = slices.Collect(maps.Keys(r.Data))[0]
	}
	value, found := r.Data[root]
	if !found || len(r.Extensions.Aggregates) > 1 {
		return nil, fmt.Errorf("a document has one root field or one named %q, and at most one @aggregate", answerAlias)
	}
	for _, aggregate := range r.Extensions.Aggregates {
		return aggregate.Rows, nil
	}
	records := r.flatten(root, value, true)
	columns := map[string]bool{}
	for _, record := range records {
		for column := range record {
			columns[column] = true
		}
	}
	names := slices.Sorted(maps.Keys(columns))
	rows := make([]row, len(records))
	for i, record := range records {
		for _, name := range names {
			rows[i] = append(rows[i], record[name])
		}
	}
	return rows, nil
}

// A record is a row by its columns' paths, less their indexes.
type record map[string]any

// flatten gives a record for each innermost item, which repeats its parents' values. It
// drops no parent: one with an empty list has nulls there. A list with a @count is its count.
func (r response) flatten(path string, value any, outermost bool) []record {
	column := listIndex.ReplaceAllString(path, "")
	if count, counted := r.Extensions.Counts[path]; counted {
		return countRecords(column, count)
	}
	switch value := value.(type) {
	case []any:
		var records []record
		for i, item := range value {
			records = append(records, r.flatten(fmt.Sprintf("%s[%d]", path, i), item, false)...)
		}
		if len(records) == 0 && !outermost {
			return []record{{}}
		}
		return records
	case map[string]any:
		records := []record{{}}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			records = combine(records, r.flatten(path+"."+key, value[key], outermost))
		}
		return records
	}
	return []record{{column: value}}
}

// countRecords gives a record for a plain count, or one for each group of a count with "by".
func countRecords(column string, count any) (records []record) {
	grouped, isGrouped := count.(map[string]any)
	if !isGrouped {
		return []record{{column: count}}
	}
	groups, _ := grouped["by"].([]any)
	for _, group := range groups {
		cells, _ := group.([]any)
		r := record{}
		for i, cell := range cells {
			r[fmt.Sprintf("%s#%d", column, i)] = cell
		}
		records = append(records, r)
	}
	return records
}

func combine(left, right []record) (records []record) {
	for _, l := range left {
		for _, r := range right {
			both := maps.Clone(l)
			maps.Copy(both, r)
			records = append(records, both)
		}
	}
	return records
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

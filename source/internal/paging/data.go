package paging

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// below returns the errors that concern the value at a path, with paths that start there.
// One about a value that holds it gets an empty path.
func below(failures []*graph.Error, path []string) []*graph.Error {
	var found []*graph.Error
	for _, err := range failures {
		if hasPrefix(err.Path, path) || hasPrefix(path, err.Path) {
			found = append(found, withPath(err, err.Path[min(len(path), len(err.Path)):]))
		}
	}
	return found
}

func withPath(err *graph.Error, path []string) *graph.Error {
	moved := *err
	moved.Path = path
	return &moved
}

// withoutOverlap returns the page's value and errors, less the items that were read already.
func (r *reading) withoutOverlap() ([]byte, []*graph.Error) {
	value, failures, overlap := r.value, r.failures, r.at.Overlap
	if overlap == 0 {
		return value, failures
	}
	for _, list := range r.lists {
		items := slices.Collect(jsonscan.Items(jsonscan.Get(value, list.keys...)))
		value = jsonscan.Set(value, jsonscan.Array(items[min(overlap, len(items)):]), list.keys...)
		var kept []*graph.Error
		for _, err := range failures {
			if depth := len(list.keys); len(err.Path) > depth && hasPrefix(err.Path, list.keys) {
				index, _ := strconv.Atoi(err.Path[depth])
				if index < overlap {
					continue
				}
				err = withPath(err, slices.Concat(list.keys, []string{strconv.Itoa(index - overlap)}, err.Path[depth+1:]))
			}
			kept = append(kept, err)
		}
		failures = kept
	}
	return value, failures
}

// appendSeen appends a value without the fields that only Skein asked for.
func appendSeen(out, value []byte) []byte {
	switch {
	case !bytes.Contains(value, []byte(unseenPrefix)):
	case value[0] == '{':
		out = append(out, '{')
		for name, member := range jsonscan.Members(value) {
			if !bytes.HasPrefix(name, []byte(unseenPrefix)) {
				out = appendSeen(jsonscan.AppendKey(out, string(name)), member)
			}
		}
		return append(out, '}')
	case value[0] == '[':
		out = append(out, '[')
		for item := range jsonscan.Items(value) {
			out = appendSeen(jsonscan.Separate(out), item)
		}
		return append(out, ']')
	}
	return append(out, value...)
}

// seenFailures drops the errors of unseen fields, but for those that explain a null which
// the caller will see.
func seenFailures(value []byte, failures []*graph.Error) []*graph.Error {
	var seen []*graph.Error
	for _, err := range failures {
		if holder, isUnseen := unseenHolder(err); !isUnseen {
			seen = append(seen, err)
		} else if jsonscan.IsNull(valueAt(value, holder)) {
			seen = append(seen, withPath(err, holder))
		}
	}
	return seen
}

// unseenHolder returns the path of the object whose unseen field failed, if one did.
func unseenHolder(err *graph.Error) (path []string, isUnseen bool) {
	i := slices.IndexFunc(err.Path, func(key string) bool { return strings.HasPrefix(key, unseenPrefix) })
	return err.Path[:max(i, 0)], i >= 0
}

// valueAt follows keys and indexes.
func valueAt(value []byte, path []string) []byte {
	for _, part := range path {
		index, err := strconv.Atoi(part)
		if err != nil {
			value = jsonscan.Get(value, part)
			continue
		}
		items := slices.Collect(jsonscan.Items(value))
		if index < 0 || index >= len(items) {
			return nil
		}
		value = items[index]
	}
	return value
}

package program

import (
	"bytes"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// startsAsJSON matches a line that is meant as JSON, unlike "[INFO] working" or "[1] done".
var startsAsJSON = lazy.Regexp(`^[\[\s]*($|"|\{\s*($|["}])|(true|false|null|[-\d.]+\]*|\]+)\s*,|(true|false|null|[-\d.]+)\s*$)`)

// readValues returns the JSON values in a program's output, and the lines beside them.
// It reports false if the output is only text, or if a value is broken or cut short,
// since the others would then pass for the whole.
func readValues(text []byte, lines bool) (values [][]byte, prose []byte, ok bool) {
	// A value may fail far from where it starts. After enough of those, each must fit
	// its line, so that the time stays linear.
	const mostFailures = 64
	failures := 0
	for at, lineEnd := jsonscan.Space(text, 0), 0; at < len(text); at = jsonscan.Space(text, at) {
		if at >= lineEnd {
			line, _, _ := bytes.Cut(text[at:], []byte("\n"))
			lineEnd = at + len(line)
		}
		within, opens := text, isContainer(text[at:])
		if failures >= mostFailures {
			within = text[:lineEnd]
		}
		if opens || lines || prose == nil {
			end := jsonscan.Value(within, at)
			if end != jsonscan.Bad && endsValue(text[end:], opens) {
				values, at = append(values, text[at:end]), end
				continue
			}
		}
		if opens {
			failures++
			if startsAsJSON().Match(text[at:lineEnd]) {
				return nil, nil, false
			}
		}
		prose = append(append(prose, text[at:lineEnd]...), '\n')
		at = lineEnd
	}
	// A number among lines of text is more of the text.
	return values, prose, prose == nil || slices.ContainsFunc(values, isContainer) && !holdsRecords(prose, values)
}

var continuesJSON = lazy.Regexp(`(?m)^(,\s*($|[\[{"])|[\]}][\s,\]}]*$)`)

// holdsRecords reports whether text has more of what the values have, as when a progress
// message shares its line with a record.
func holdsRecords(text []byte, values [][]byte) bool {
	if continuesJSON().Match(text) {
		return true
	}
	for firstKey := range jsonscan.Members(firstItem(values[0])) {
		return bytes.Contains(text, []byte(`{"`+string(firstKey)+`":`))
	}
	return false
}

// firstItem returns the first item of a list that has one, and any other value as it is.
func firstItem(value []byte) []byte {
	for item := range jsonscan.Items(value) {
		return item
	}
	return value
}

// endsValue reports whether rest can follow a value, which it cannot in "[1] done".
func endsValue(rest []byte, bracketed bool) bool {
	rest = bytes.TrimLeft(rest, " \t\r")
	return len(rest) == 0 || rest[0] == '\n' || bracketed && isContainer(rest)
}

func isArray(value []byte) bool     { return value[0] == '[' }
func isObject(value []byte) bool    { return value[0] == '{' }
func isContainer(value []byte) bool { return isArray(value) || isObject(value) }

func all(values [][]byte, test func([]byte) bool) bool {
	return !slices.ContainsFunc(values, func(value []byte) bool { return !test(value) })
}

// joinValues makes one result of type t from all that a program printed: the items of a
// list, an array for each page, or an envelope for each. It returns nil if they are none of those.
func joinValues(values [][]byte, t *graph.Type, lines bool) []byte {
	isList := t.Kind == graph.List
	switch {
	case len(values) == 0 && !lines && !isList:
		return []byte("null")
	case len(values) == 0:
		return []byte("[]")
	case len(values) == 1 && !lines:
		return values[0]
	}
	item := graph.JSON
	if isList {
		item = t.Of.Nullable()
	}
	// Go prints null for a page with no items.
	pages := slices.DeleteFunc(slices.Clone(values), jsonscan.IsNull)
	if len(pages) > 0 && all(pages, isArray) && (isList || t == graph.JSON) {
		if items := itemsOf(pages); arePages(items, item, lines && (!isList || len(values) > 1)) {
			return jsonscan.Array(items)
		}
		return jsonscan.Array(values)
	}
	isRecord := func(value []byte) bool { return hasFieldOf(value, item) }
	mayBeEnvelopes := t.Kind == graph.Object || t == graph.JSON && !lines || item.Kind == graph.Object && !slices.ContainsFunc(values, isRecord)
	if mayBeEnvelopes && all(values, isObject) {
		var m merger
		if merged := m.merge(values); m.lists == 1 && !m.differs {
			return merged
		}
	}
	mayMix := item.Kind == graph.List || item == graph.JSON && lines
	if !isList && t != graph.JSON || slices.ContainsFunc(values, isArray) && !mayMix {
		return nil
	}
	return jsonscan.Array(values)
}

// joinGathered returns data as one list, or one envelope, if it is an array of pages where t
// has no place for those. Any other data is returned as it is.
func joinGathered(data []byte, t *graph.Type) []byte {
	item := t
	if t.Kind == graph.List {
		item = t.Of.Nullable()
	}
	first := firstItem(data)
	isOrdinary := t.Kind == graph.List && !isArray(first) && (!isObject(first) || hasFieldOf(first, item))
	if !isArray(data) || item.Kind == graph.List || item == graph.JSON || isOrdinary {
		return data
	}
	pages := slices.DeleteFunc(slices.Collect(jsonscan.Items(data)), jsonscan.IsNull)
	if t.Kind == graph.List && all(pages, isArray) {
		return jsonscan.Array(itemsOf(pages))
	}
	isRecord := func(value []byte) bool { return t.Kind == graph.List && hasFieldOf(value, item) }
	if len(pages) > 0 && item.Kind == graph.Object && all(pages, isObject) && !slices.ContainsFunc(pages, isRecord) {
		var m merger
		if merged := m.merge(pages); m.lists == 1 && !m.differs {
			return merged
		}
	}
	return data
}

// arePages reports whether the arrays that hold these items are pages, and not items
// themselves, as the rows of a table are.
func arePages(items [][]byte, item *graph.Type, oneOnEachLine bool) bool {
	switch {
	case item.Kind == graph.List:
		return all(items, isArray)
	case item == graph.JSON && oneOnEachLine:
		return all(items, isObject)
	}
	return true
}

func itemsOf(arrays [][]byte) (items [][]byte) {
	for _, array := range arrays {
		items = slices.AppendSeq(items, jsonscan.Items(array))
	}
	return items
}

// hasFieldOf reports whether a value is an object with one of the fields of t, in any letter case.
func hasFieldOf(value []byte, t *graph.Type) bool {
	for key := range jsonscan.Members(value) {
		if slices.ContainsFunc(t.Fields, func(f *graph.Field) bool { return lettersOf([]byte(f.Name)) == lettersOf(key) }) {
			return true
		}
	}
	return false
}

// A merger joins the envelopes of one list's pages.
type merger struct {
	// lists counts the lists that have items, and differs reports a member that tells the
	// objects apart, as it would if they were records.
	lists   int
	differs bool
}

// merge joins the values at one place of each envelope. What is about paging is the last page's.
func (m *merger) merge(values [][]byte) []byte {
	last := values[len(values)-1]
	present := slices.DeleteFunc(slices.Clone(values), jsonscan.IsNull)
	switch {
	case len(present) == 0:
		return last
	case all(present, isArray):
		items := itemsOf(present)
		m.lists += min(1, len(items))
		return jsonscan.Array(items)
	case len(present) < len(values) || !all(values, isObject):
		m.differs = m.differs || !all(values, func(value []byte) bool { return bytes.Equal(value, last) })
		return last
	}
	var keys []string
	members := map[string][][]byte{}
	for i, value := range values {
		for key, member := range jsonscan.Members(value) {
			if members[string(key)] == nil {
				// The envelopes of one list have few keys, and those of records may have any number.
				const mostKeys = 64
				if len(keys) == mostKeys {
					m.differs = true
					return last
				}
				keys, members[string(key)] = append(keys, string(key)), make([][]byte, len(values))
			}
			members[string(key)][i] = member
		}
	}
	var merged jsonscan.Object
	for _, key := range keys {
		column := members[key]
		member := column[len(column)-1]
		holdsList := slices.ContainsFunc(column, func(value []byte) bool { return jsonscan.Peek(value, 0) == '[' })
		if holdsList || !pageKey().MatchString(lettersOf([]byte(key))) {
			member = m.merge(column)
		}
		if member != nil {
			merged.Add(key, member)
		}
	}
	return merged.JSON()
}

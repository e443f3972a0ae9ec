package program

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// wantedFields returns the value of a fields flag, which names at least one.
func wantedFields(call *graph.Call) string {
	var wanted []string
	for _, selection := range call.Selection {
		for _, f := range selection.Fields {
			if !slices.Contains(wanted, f.Field.Name) {
				wanted = append(wanted, f.Field.Name)
			}
		}
	}
	if wanted == nil {
		return call.Operation.Result.Named().Fields[0].Name
	}
	return strings.Join(wanted, ",")
}

// rekey puts each selected value under the key that it is wanted by, since a
// selective source answers aliases itself.
func rekey(result *graph.Result, selection []graph.Selection, limit int64) *graph.Error {
	if len(result.Data) == 0 || !mayHaveAlias(selection) && startsAsSelected(result.Data, selection) {
		return nil
	}
	r := rekeyer{limit: limit}
	r.value(result.Data, selection)
	if r.full() {
		return &graph.Error{Code: code.ReplyTooLarge, Hint: "Select each field under fewer aliases.",
			Message: "the selected fields come to more than " + diag.Size(limit) + " (Options.Limits.ReplyBytes)"}
	}
	if r.stranger != nil {
		return &graph.Error{Code: code.BadReply, Message: "the output has an object with none of its declared fields", Quote: keysOf(r.stranger),
			Hint: "The operator should correct the command's shape."}
	}
	result.Data = r.out
	if page := result.Page; page != nil {
		if paths := keyedPaths(page.Items, selection); len(paths) > 0 {
			page.Items, page.Also = paths[0], paths[1:]
		} else {
			result.Page = nil
		}
	}
	return nil
}

// startsAsSelected reports whether the first record has a selected field as it is spelt.
// The engine takes a selective source at its word, and would not notice if it had none.
func startsAsSelected(data []byte, selections []graph.Selection) bool {
	data = firstItem(data)
	isThere := func(f graph.Selected) bool { return len(jsonscan.Get(data, f.Field.Name)) > 0 }
	return len(selections) == 0 || !isObject(data) || slices.ContainsFunc(selections[0].Fields, isThere)
}

// keyedPaths returns each path of keys at which rekey puts the value at a path of names.
func keyedPaths(path []string, selections []graph.Selection) (paths [][]string) {
	if len(path) == 0 || len(selections) == 0 {
		return [][]string{path}
	}
	for _, f := range mergeKeys(selections) {
		if f.Field.Name == path[0] {
			for _, rest := range keyedPaths(path[1:], f.Sub) {
				paths = append(paths, append([]string{f.Key}, rest...))
			}
		}
	}
	return paths
}

// mayHaveAlias spares most replies a copy. Fragments can make a short selection stand
// for millions of fields, so after enough of them it takes the answer for yes.
func mayHaveAlias(selections []graph.Selection) bool {
	const mostSearched = 1000
	queue := slices.Clone(selections)
	for i := 0; i < len(queue); i++ {
		for _, f := range queue[i].Fields {
			queue = append(queue, f.Sub...)
			if f.Key != f.Field.Name || len(queue) > mostSearched {
				return true
			}
		}
	}
	return false
}

type rekeyer struct {
	out   []byte
	limit int64

	// stranger is an object with none of its type's fields, which would come out as a row of nulls.
	stranger []byte
}

func (r *rekeyer) full() bool { return r.limit > 0 && int64(len(r.out)) > r.limit }

func (r *rekeyer) value(data []byte, selections []graph.Selection) {
	switch {
	case r.full():
	case len(selections) > 0 && data[0] == '[':
		r.out = append(r.out, '[')
		for item := range jsonscan.Items(data) {
			r.out = jsonscan.Separate(r.out)
			r.value(item, selections)
		}
		r.out = append(r.out, ']')
	case len(selections) > 0 && data[0] == '{':
		r.object(data, selections)
	default:
		r.out = append(r.out, data...)
	}
}

// mergeKeys merges the fields that are wanted more than once under one key.
func mergeKeys(selections []graph.Selection) (fields []graph.Selected) {
	for _, selection := range selections {
		for _, f := range selection.Fields {
			if i := slices.IndexFunc(fields, func(other graph.Selected) bool { return other.Key == f.Key }); i >= 0 {
				fields[i].Sub = slices.Concat(fields[i].Sub, f.Sub)
			} else {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

func (r *rekeyer) object(data []byte, selections []graph.Selection) {
	t := selections[0].On
	if !hasFieldOf(data, t) && keysOf(data) != "" {
		r.stranger = data
	}
	r.out = append(r.out, '{')
	for _, f := range mergeKeys(selections) {
		if member := memberOf(data, f.Field.Name, t); member != nil {
			r.out = jsonscan.AppendKey(r.out, f.Key)
			r.value(member, f.Sub)
		}
	}
	r.out = append(r.out, '}')
}

// memberOf returns the value under a name or else, as the engine does, under another letter case of it.
func memberOf(object []byte, name string, t *graph.Type) (found []byte) {
	if exact := jsonscan.Get(object, name); len(exact) > 0 {
		return exact
	}
	for key, value := range jsonscan.Members(object) {
		isKey := func(f *graph.Field) bool { return f.Name == string(key) }
		if lettersOf(key) == lettersOf([]byte(name)) && !slices.ContainsFunc(t.Fields, isKey) {
			found = value
		}
	}
	return found
}

func keysOf(object []byte) string {
	var keys []string
	for key := range jsonscan.Members(object) {
		keys = append(keys, clip.Excerpt(key))
	}
	return suggest.List(keys, 20)
}

package program

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/program/manifest"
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
		return manifest.Element(call.Operation.Result).Fields[0].Name
	}
	return strings.Join(wanted, ",")
}

// rekey puts each selected value under the key that it is wanted by, since a
// selective source answers aliases itself.
func rekey(data []byte, selection []graph.Selection, limit int64) ([]byte, *graph.Error) {
	if !hasAlias(selection, map[*graph.Selection]bool{}) {
		return data, nil
	}
	r := rekeyer{limit: limit}
	if r.value(data, selection); r.full() {
		return nil, &graph.Error{Code: code.ReplyTooLarge, Hint: "Select each field under fewer aliases.",
			Message: "the selected fields come to more than " + diag.Size(limit) + " (Options.Limits.ReplyBytes)"}
	}
	return r.out, nil
}

func hasAlias(selections []graph.Selection, seen map[*graph.Selection]bool) bool {
	if len(selections) == 0 || seen[&selections[0]] {
		return false
	}
	seen[&selections[0]] = true
	return slices.ContainsFunc(selections[0].Fields, func(f graph.Selected) bool { return f.Key != f.Field.Name || hasAlias(f.Sub, seen) })
}

type rekeyer struct {
	out   []byte
	limit int64
}

func (r *rekeyer) full() bool { return r.limit > 0 && int64(len(r.out)) > r.limit }

func (r *rekeyer) value(data []byte, selections []graph.Selection) {
	switch {
	case r.full():
	case len(selections) > 0 && data[0] == '[':
		r.out = append(r.out, '[')
		for item := range jsonscan.Items(data) {
			r.separate('[')
			r.value(item, selections)
		}
		r.out = append(r.out, ']')
	case len(selections) > 0 && data[0] == '{':
		r.object(data, selections)
	default:
		r.out = append(r.out, data...)
	}
}

// object merges the fields that are wanted more than once under one key.
func (r *rekeyer) object(data []byte, selections []graph.Selection) {
	var fields []graph.Selected
	for _, selection := range selections {
		for _, f := range selection.Fields {
			if i := slices.IndexFunc(fields, func(other graph.Selected) bool { return other.Key == f.Key }); i >= 0 {
				fields[i].Sub = slices.Concat(fields[i].Sub, f.Sub)
			} else {
				fields = append(fields, f)
			}
		}
	}
	r.out = append(r.out, '{')
	for _, f := range fields {
		if member := jsonscan.Get(data, f.Field.Name); len(member) > 0 {
			r.separate('{')
			r.out = append(diag.AppendString(r.out, f.Key), ':')
			r.value(member, f.Sub)
		}
	}
	r.out = append(r.out, '}')
}

func (r *rekeyer) separate(opening byte) {
	if r.out[len(r.out)-1] != opening {
		r.out = append(r.out, ',')
	}
}

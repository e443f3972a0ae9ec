package query

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A shape says how to read a cell: as a leaf, a row, or a list of rows.
type shape struct {
	// path is the keys that lead to the cell, and label the last as JSON has it.
	path  []string
	label []byte

	leaf   *catalog.Type
	fields []*shape
	many   bool
	limit  int64
}

func (s *shape) add(key string) *shape {
	field := &shape{path: append(slices.Clip(s.path), key), label: append(diag.AppendString(nil, key), ':')}
	s.fields = append(s.fields, field)
	return field
}

// A reader writes a reply as JSON, in one pass.
type reader struct {
	Decoder

	data []byte
	at   int
	bad  bool
	out  []byte

	// more reports that the outermost list has rows past its limit, and cut lists
	// the others that do. place is the cells that follow the last row's fields.
	more  bool
	cut   []*shape
	place []byte
}

func (r *reader) result(s *shape) graph.Result {
	if len(r.data) == 0 {
		return graph.Result{}
	}
	r.value(s)
	if r.bad {
		return graph.Result{Err: &graph.Error{Code: code.BadReply, Message: "The database's reply could not be read.", Hint: "Select fewer columns, to find the one at fault."}}
	}
	result := graph.Result{Data: r.out}
	for _, list := range r.cut {
		result.Cut = append(result.Cut, list.path)
	}
	return result
}

func (r *reader) peek() byte {
	r.at = jsonscan.Space(r.data, r.at)
	return jsonscan.Peek(r.data, r.at)
}

// nextCell passes a bracket or a comma, and reports whether a cell follows.
func (r *reader) nextCell() bool {
	c := r.peek()
	if c != '[' && c != ',' && c != ']' {
		r.bad = true
		return false
	}
	r.at++
	if c == '[' && r.peek() == ']' {
		r.at++
		return false
	}
	return c != ']'
}

// cell passes a leaf, and returns it.
func (r *reader) cell() []byte {
	marked := r.peek() == 'x'
	start := r.at
	if marked {
		r.at++
	}
	r.at = jsonscan.Value(r.data, r.at)
	if r.at == jsonscan.Bad {
		r.at, r.bad = len(r.data), true
		return nil
	}
	return r.data[start:r.at]
}

func (r *reader) value(s *shape) {
	switch {
	case r.peek() == 'n':
		r.out = append(r.out, r.cell()...)
	case s.leaf != nil:
		if cell := r.cell(); cell != nil {
			r.out = r.AppendJSON(r.out, cell, s.leaf)
		}
	case s.many:
		r.list(s)
	default:
		r.row(s)
	}
}

func (r *reader) list(s *shape) {
	r.out = append(r.out, '[')
	for n := int64(0); r.nextCell(); n++ {
		mark, cut, place := len(r.out), len(r.cut), r.place
		if n > 0 {
			r.out = append(r.out, ',')
		}
		r.row(s)
		if n < s.limit {
			continue
		}
		// This row is only the sign that there is more.
		r.out, r.cut, r.place = r.out[:mark], r.cut[:cut], place
		if s.path == nil {
			r.more = true
		} else if !slices.Contains(r.cut, s) {
			r.cut = append(r.cut, s)
		}
	}
	r.out = append(r.out, ']')
}

func (r *reader) row(s *shape) {
	r.out = append(r.out, '{')
	for i, field := range s.fields {
		if i > 0 {
			r.out = append(r.out, ',')
		}
		r.nextCell()
		r.out = append(r.out, field.label...)
		r.value(field)
	}
	r.out = append(r.out, '}')
	start := r.at
	for r.nextCell() {
		r.cell()
		r.place = r.data[start:r.at]
	}
}

// Package project writes the part of a result that a plan selects, straight
// from a source's JSON bytes or, for introspection, from the schema.
//
// Start with [Reply]. Replies are believed over the schema: a missing field is
// null, any scalar passes for any other, and a value of the wrong shape costs
// only its own field.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// The reasons that a whole value could not be written.
var (
	ErrSyntax   = errors.New("not valid JSON")
	ErrTooLarge = errors.New("past the limit")
)

// mostErrors bounds the errors listed for one reply, whose every row may have
// the same fault.
const mostErrors = 10

// A span is where a value lies in a reply. The zero span is a missing value.
type span struct{ start, end int }

type projector struct {
	data, out []byte
	limit     int
	err       error

	root    *plan.Node
	path    []diag.Step
	errs    diag.List
	dropped int

	// spans is a stack, with one entry for each node of each open object.
	spans []span
	name  []byte
}

var projectors = sync.Pool{New: func() any { return new(projector) }}

// Reply appends to out what the call selects from data, and returns the errors
// of the fields in it. It gives up if out grows past limit bytes. If the call's
// type is non-null and its value is null, it appends nothing.
func Reply(out, data []byte, call plan.Call, limit int) ([]byte, diag.List, error) {
	p := projectors.Get().(*projector) //nolint:errcheck // The pool holds nothing else.
	defer func() {
		*p = projector{path: p.path[:0], spans: p.spans[:0], name: p.name[:0]}
		projectors.Put(p)
	}()
	start := jsonscan.Space(data, 0)
	if start == len(data) {
		data, start = []byte("null"), 0
	}
	p.data, p.out, p.limit, p.root = data, out, limit, call.Node
	p.path = append(p.path, call.Path...)

	end, _ := p.value(call.Node, call.Field.Type, start)
	if p.err == nil && jsonscan.Space(data, end) != len(data) {
		p.err = ErrSyntax
	}
	if p.err == nil && !utf8.Valid(p.out[len(out):]) {
		p.out = append(p.out[:len(out)], bytes.ToValidUTF8(p.out[len(out):], []byte("\uFFFD"))...)
	}
	if p.err == nil && len(p.out) > limit {
		p.err = ErrTooLarge
	}
	if p.err != nil {
		return p.out[:len(out)], nil, p.err
	}
	if p.dropped > 0 {
		last := p.errs[len(p.errs)-1]
		last.Message += fmt.Sprintf(" %d more values of this reply are null for such reasons.", p.dropped)
	}
	return p.out, p.errs, nil
}

// value writes the value at i as type t, and returns its end. ok is false if
// it is a null that t forbids, which the nearest nullable parent then becomes.
func (p *projector) value(n *plan.Node, t *schema.Type, i int) (end int, ok bool) {
	mark := len(p.out)
	switch inner := t.Nullable(); {
	case jsonscan.Peek(p.data, i) == 'n':
		return p.skip(i), p.null(n, t)
	case inner.Kind == graph.List:
		end, ok = p.list(n, inner, i)
	case n.Sub != nil:
		end, ok = p.object(n, i)
	default:
		end = p.skip(i)
		ok = p.err == nil && p.leaf(n, inner, span{i, end})
	}
	return end, ok || p.undo(t, mark)
}

// undo replaces what was written since mark by null, if t allows it.
func (p *projector) undo(t *schema.Type, mark int) bool {
	p.out = p.out[:mark]
	if t.Kind == graph.NonNull {
		return false
	}
	p.out = append(p.out, "null"...)
	return true
}

func (p *projector) null(n *plan.Node, t *schema.Type) bool {
	if t.Kind == graph.NonNull {
		p.fail(n, code.BadReply, func() (string, string) {
			return "The reply has no value for " + n.Field.Name + ", whose type " + t.String() + " needs one.", "Leave this field out."
		})
	}
	return p.undo(t, len(p.out))
}

// skip returns the end of the value at i. After an error it is the reply's end.
func (p *projector) skip(i int) int {
	if i = jsonscan.Value(p.data, i); i == jsonscan.Bad {
		return p.abort(ErrSyntax)
	}
	return i
}

func (p *projector) abort(err error) int {
	if p.err == nil {
		p.err = err
	}
	return len(p.data)
}

// leaf writes a scalar or an enum value.
func (p *projector) leaf(n *plan.Node, t *schema.Type, at span) bool {
	value := p.data[at.start:at.end]
	switch {
	case value[0] == '{' || value[0] == '[':
		// An operation's whole reply is never thrown away for its shape.
		if (t.Specified() || t.IsText() || t.Kind == graph.Enum) && n != p.root {
			return p.wrongShape(n, t, at)
		}
		p.out = jsonscan.AppendCompact(p.out, value)
	case n.EnumNames != nil && value[0] == '"':
		if name, renamed := n.EnumNames[string(p.unquote(value))]; renamed {
			p.out = append(p.out, name...)
			return true
		}
		fallthrough
	default:
		p.out = append(p.out, value...)
	}
	return true
}

// unquote returns a string's text, which is valid until the next call.
func (p *projector) unquote(quoted []byte) []byte {
	p.name, _ = jsontext.AppendUnquote(p.name[:0], quoted) // The syntax is checked, and bad UTF-8 is replaced.
	return p.name
}

func (p *projector) list(n *plan.Node, t *schema.Type, i int) (end int, ok bool) {
	if jsonscan.Peek(p.data, i) != '[' {
		end = p.skip(i)
		return end, p.wrongShape(n, t, span{i, end})
	}
	p.out = append(p.out, '[')
	if i = jsonscan.Space(p.data, i+1); jsonscan.Peek(p.data, i) == ']' {
		p.out = append(p.out, ']')
		return i + 1, true
	}
	depth := len(p.path)
	defer func() { p.path = p.path[:depth] }()
	ok = true
	for index := 0; p.err == nil; index++ {
		if ok {
			p.path = append(p.path[:depth], diag.Step{Index: index})
			i, ok = p.value(n, t.Of, i)
		} else {
			i = p.skip(i)
		}
		switch i = jsonscan.Space(p.data, i); {
		case len(p.out) > p.limit:
			p.abort(ErrTooLarge)
		case jsonscan.Peek(p.data, i) == ',':
			p.out, i = append(p.out, ','), jsonscan.Space(p.data, i+1)
		case jsonscan.Peek(p.data, i) == ']':
			p.out = append(p.out, ']')
			return i + 1, ok
		default:
			p.abort(ErrSyntax)
		}
	}
	return len(p.data), false
}

func (p *projector) wrongShape(n *plan.Node, t *schema.Type, at span) bool {
	if p.err != nil {
		return false
	}
	p.fail(n, code.BadReply, func() (string, string) {
		return "The API describes this as " + t.String() + " but sent " + diag.Clip(p.data[at.start:at.end]),
			"The API's description is wrong here; use the excerpt, or leave this field out."
	})
	return false
}

// fail records an error at the current path. words gives its message and hint.
func (p *projector) fail(n *plan.Node, errorCode string, words func() (string, string)) {
	if len(p.errs) >= mostErrors {
		p.dropped++
		return
	}
	message, hint := words()
	p.errs = append(p.errs, &diag.Error{Code: errorCode, Message: message, Hint: hint, At: n.At(), Path: slices.Clone(p.path)})
}

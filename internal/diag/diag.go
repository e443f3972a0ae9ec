// Package diag holds the errors of a GraphQL response, as data.
package diag

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vektah/gqlparser/v2/ast"
)

// An Error is one entry of a response's errors.
type Error struct {
	// Message says what happened, and Hint what to do next.
	Code, Message, Hint string

	// At is the place in the document, or nil.
	At *ast.Position

	Path []PathPart

	// Status is the upstream's HTTP status, or zero.
	Status int

	// Applied reports that the message says a write took effect.
	Applied bool
}

// A PathPart is one part of a path into a result: a Key or, without one, an Index.
type PathPart struct {
	Key   string
	Index int
}

// New returns an error with a formatted message. at may be nil.
func New(code string, at *ast.Position, format string, args ...any) *Error {
	return &Error{Code: code, At: at, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets the hint to the sentences that are not empty, and returns e.
func (e *Error) WithHint(sentences ...string) *Error {
	e.Hint = ""
	for _, s := range sentences {
		if s != "" && e.Hint != "" {
			e.Hint += " "
		}
		e.Hint += s
	}
	return e
}

// A List is the errors of one response, in order.
type List []*Error

// AppendJSON appends the list as a JSON array.
func (l List) AppendJSON(out []byte) []byte {
	out = append(out, '[')
	for i, e := range l {
		if i > 0 {
			out = append(out, ',')
		}
		out = e.appendJSON(out)
	}
	return append(out, ']')
}

// Response returns a GraphQL response that has the errors and no data.
func (l List) Response() []byte { return append(l.AppendJSON([]byte(`{"errors":`)), '}') }

// MarshalJSON returns the list as a JSON array.
func (l List) MarshalJSON() ([]byte, error) { return l.AppendJSON(nil), nil }

func (e *Error) appendJSON(out []byte) []byte {
	out = AppendString(append(out, `{"message":`...), e.Message)
	if e.At != nil {
		out = fmt.Appendf(out, `,"locations":[{"line":%d,"column":%d}]`, e.At.Line, max(e.At.Column, 1))
	}
	if len(e.Path) > 0 {
		separator := `,"path":[`
		for _, part := range e.Path {
			out, separator = append(out, separator...), ","
			if part.Key != "" {
				out = AppendString(out, part.Key)
			} else {
				out = strconv.AppendInt(out, int64(part.Index), 10)
			}
		}
		out = append(out, ']')
	}
	out = AppendString(append(out, `,"extensions":{"code":`...), e.Code)
	if e.Status != 0 {
		out = strconv.AppendInt(append(out, `,"status":`...), int64(e.Status), 10)
	}
	if e.Hint != "" {
		out = AppendString(append(out, `,"hint":`...), e.Hint)
	}
	return append(out, "}}"...)
}

// AppendString appends s as a JSON string, with invalid UTF-8 replaced.
func AppendString[Text ~string | ~[]byte](out []byte, s Text) []byte {
	out, _ = jsontext.AppendQuote(out, s) // The only error reports that replacement.
	return out
}

// PathString returns a path as "input.items[0].name".
func PathString(path []PathPart) string {
	var b strings.Builder
	for i, part := range path {
		switch {
		case part.Key == "":
			fmt.Fprintf(&b, "[%d]", part.Index)
		case i > 0:
			b.WriteString("." + part.Key)
		default:
			b.WriteString(part.Key)
		}
	}
	return b.String()
}

// Size returns a number of bytes in the largest unit that keeps it whole.
func Size(n int64) string {
	switch {
	case n >= 1<<20 && n%(1<<20) == 0:
		return strconv.FormatInt(n>>20, 10) + " MiB"
	case n >= 1<<10 && n%(1<<10) == 0:
		return strconv.FormatInt(n>>10, 10) + " KiB"
	}
	return strconv.FormatInt(n, 10) + " bytes"
}

// CodeOf returns the code of err, or "" if err is nil.
func CodeOf(err *Error) string {
	if err == nil {
		return ""
	}
	return err.Code
}

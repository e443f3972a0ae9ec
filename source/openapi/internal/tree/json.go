package tree

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

type jsonParser struct {
	builder
	dec *jsontext.Decoder
}

func parseJSON(name string, text []byte) (*File, error) {
	// A value is first in its container or follows a comma. The second bound
	// is for a text that is nearly all commas.
	values := bytes.Count(text, []byte(",")) + bytes.Count(text, []byte("{")) + bytes.Count(text, []byte("["))
	p := jsonParser{
		builder: newBuilder(name, text, min(values, len(text)/8)),
		dec: jsontext.NewDecoder(bytes.NewBuffer(text),
			jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
	}
	root, err := p.value(0)
	if err != nil {
		return nil, p.explain(err)
	}
	if rest := bytes.TrimLeft(text[p.offset():], " \t\r\n"); len(rest) > 0 {
		return nil, &SyntaxError{p.file.line(uint32(len(text) - len(rest))), "text follows the JSON value"}
	}
	return p.finish(root), nil
}

func (p *jsonParser) offset() uint32 { return uint32(p.dec.InputOffset()) }

func (p *jsonParser) value(depth int) (entry, error) {
	switch p.dec.PeekKind() {
	case '{':
		return p.container(Object, '}', depth)
	case '[':
		return p.container(Array, ']', depth)
	}
	raw, err := p.dec.ReadValue()
	if err != nil {
		return entry{}, err
	}
	size := uint32(len(raw))
	e := entry{kind: Number, pos: p.offset() - size, value: span{p.offset() - size, size}}
	switch raw[0] {
	case 'n':
		e.kind = Null
	case 't', 'f':
		e.kind = Bool
	case '"':
		e.kind, e.escaped = String, bytes.IndexByte(raw, '\\') >= 0
		if !e.escaped {
			e.value = span{e.value.at + 1, size - 2}
		}
	}
	return e, nil
}

func (p *jsonParser) container(kind Kind, end jsontext.Kind, depth int) (entry, error) {
	if _, err := p.dec.ReadToken(); err != nil {
		return entry{}, err
	}
	pos, mark := p.offset()-1, len(p.pending)
	if depth >= maxDepth {
		return entry{}, tooDeep(p.file.line(pos))
	}
	for p.dec.PeekKind() != end {
		child, err := p.child(kind, depth+1)
		if err != nil {
			return entry{}, err
		}
		p.pending = append(p.pending, child)
	}
	if _, err := p.dec.ReadToken(); err != nil {
		return entry{}, err
	}
	return entry{kind: kind, pos: pos, value: p.seal(kind, mark)}, nil
}

func (p *jsonParser) child(parent Kind, depth int) (entry, error) {
	if parent == Array {
		return p.value(depth)
	}
	key, err := p.value(depth)
	if err != nil {
		return entry{}, err
	}
	if key.escaped {
		// The literal has been validated but for its UTF-8, which this mends.
		text, _ := jsontext.AppendUnquote(nil, p.file.bytes(key.value))
		key.value = p.store(string(text))
	}
	member, err := p.value(depth)
	member.key, member.pos = key.value, key.pos
	return member, err
}

func (p *jsonParser) explain(err error) error {
	if ours, ok := errors.AsType[*SyntaxError](err); ok {
		return ours
	}
	pos := p.offset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && syntax.Err != nil {
		pos, err = uint32(syntax.ByteOffset), syntax.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &SyntaxError{p.file.line(pos), "the JSON ends too soon"}
	}
	return &SyntaxError{p.file.line(pos), err.Error()}
}

// blankComments returns a copy of text with spaces for its comments and
// trailing commas, so that everything else stays on its line.
func blankComments(text []byte) []byte {
	out := bytes.Clone(text)
	comma := -1 // The last comma, while only blanks have followed it.
	for i := 0; i < len(out); i++ {
		switch c := out[i]; c {
		case ' ', '\t', '\r', '\n':
		case ',':
			comma = i
		case '"':
			i, comma = closingQuote(out, i), -1
		case '/':
			i += max(blankComment(out[i:])-1, 0)
		default:
			if comma >= 0 && (c == '}' || c == ']') {
				out[comma] = ' '
			}
			comma = -1
		}
	}
	return out
}

func closingQuote(text []byte, opening int) int {
	i := opening + 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

// blankComment blanks the comment that text starts with, and returns its length.
func blankComment(text []byte) int {
	var closer string
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		closer = "\n"
	case bytes.HasPrefix(text, []byte("/*")):
		closer = "*/"
	default:
		return 0
	}
	if i := bytes.Index(text[2:], []byte(closer)); i >= 0 {
		text = text[:2+i+len(closer)]
	}
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
	return len(text)
}

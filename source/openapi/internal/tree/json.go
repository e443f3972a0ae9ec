package tree

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A jsonParser scans for itself, which is faster than a decoder, and asks
// one only what is wrong with a text that it cannot read.
type jsonParser struct {
	builder
	text []byte

	// tooDeep is the offset of a container that is nested too deep, or zero.
	tooDeep int
}

func parseJSON(name string, text []byte) (*File, error) {
	// A value is first in its container or follows a comma. The second bound
	// is for a text that is nearly all commas.
	values := bytes.Count(text, []byte(",")) + bytes.Count(text, []byte("{")) + bytes.Count(text, []byte("["))
	p := jsonParser{builder: newBuilder(name, text, min(values, len(text)/8)), text: text}
	var root entry
	end := p.value(&root, skipBlanks(text, 0), 0)
	if end == jsonscan.Bad {
		return nil, p.explain()
	}
	if end = skipBlanks(text, end); end < len(text) {
		return nil, &SyntaxError{p.file.line(uint32(end)), "text follows the JSON value"}
	}
	return p.finish(root), nil
}

// skipBlanks takes indentation, which can be half of a text, eight spaces at a time.
func skipBlanks(text []byte, i int) int {
	if jsonscan.Peek(text, i) == '\n' {
		for i++; i+8 <= len(text) && string(text[i:i+8]) == "        "; {
			i += 8
		}
	}
	return jsonscan.Space(text, i)
}

// value reads the value at i into e, and returns its end or [jsonscan.Bad].
func (p *jsonParser) value(e *entry, i, depth int) int {
	first := jsonscan.Peek(p.text, i)
	switch e.pos = uint32(i); first {
	case '{':
		e.kind = Object
		return p.container(e, i, '}', depth)
	case '[':
		e.kind = Array
		return p.container(e, i, ']', depth)
	}
	end := jsonscan.Value(p.text, i)
	if end == jsonscan.Bad {
		return end
	}
	switch e.kind, e.value = Number, (span{uint32(i), uint32(end - i)}); first {
	case 'n':
		e.kind = Null
	case 't', 'f':
		e.kind = Bool
	case '"':
		if e.kind, e.escaped = String, bytes.IndexByte(p.text[i:end], '\\') >= 0; !e.escaped {
			e.value = span{e.value.at + 1, e.value.size - 2}
		}
	}
	return end
}

func (p *jsonParser) container(e *entry, i int, closer byte, depth int) int {
	if depth >= maxDepth {
		p.tooDeep = i
		return jsonscan.Bad
	}
	mark := len(p.pending)
	for i = skipBlanks(p.text, i+1); jsonscan.Peek(p.text, i) != closer; i = skipBlanks(p.text, i) {
		if len(p.pending) > mark {
			if jsonscan.Peek(p.text, i) != ',' {
				return jsonscan.Bad
			}
			i = skipBlanks(p.text, i+1)
		}
		var child entry
		if e.kind == Array {
			i = p.value(&child, i, depth+1)
		} else {
			i = p.member(&child, i, depth+1)
		}
		if i == jsonscan.Bad {
			return i
		}
		p.pending = append(p.pending, child)
	}
	e.value = p.seal(e.kind, mark)
	return i + 1
}

func (p *jsonParser) member(e *entry, i, depth int) int {
	start, keyEnd, escaped := jsonscan.Key(p.text, i)
	if start == jsonscan.Bad {
		return start
	}
	if e.key = (span{uint32(i + 1), uint32(keyEnd - i - 2)}); escaped {
		// The literal has been validated but for its UTF-8, which this mends.
		key, _ := jsontext.AppendUnquote(nil, p.text[i:keyEnd])
		e.key = p.store(string(key))
	}
	end := p.value(e, start, depth)
	e.pos = uint32(i)
	return end
}

func (p *jsonParser) explain() error {
	if p.tooDeep > 0 {
		return tooDeep(p.file.line(uint32(p.tooDeep)))
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(p.text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var err error
	for err == nil {
		_, err = dec.ReadToken()
	}
	pos := uint32(dec.InputOffset())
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

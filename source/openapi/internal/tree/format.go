package tree

import "github.com/go-json-experiment/json/jsontext"

// Literal returns n as compact JSON, but with numbers as they were written. It
// gives up, cheaply, if that takes more than limit bytes.
func (n Node) Literal(limit int) (string, bool) {
	out, ok := n.appendLiteral(nil, limit)
	if !ok || !n.Exists() {
		return "", false
	}
	return string(out), true
}

func (n Node) appendLiteral(out []byte, limit int) ([]byte, bool) {
	switch n.Kind() {
	case Array, Object:
		return n.appendContainer(out, limit)
	case String:
		out = appendQuoted(out, n.Text())
	case Number:
		out = append(out, n.Text()...)
	case Bool:
		if n.IsTrue() {
			out = append(out, "true"...)
		} else {
			out = append(out, "false"...)
		}
	default:
		out = append(out, "null"...)
	}
	return out, len(out) <= limit
}

func (n Node) appendContainer(out []byte, limit int) ([]byte, bool) {
	e := n.entry()
	brackets := "[]"
	if e.kind == Object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	ok := len(out) < limit
	for i := e.value.at; ok && i < e.value.at+e.value.size; i++ {
		if i > e.value.at {
			out = append(out, ',')
		}
		if e.kind == Object {
			out = append(appendQuoted(out, string(n.file.bytes(n.file.entries[i].key))), ':')
		}
		out, ok = n.file.node(i).appendLiteral(out, limit)
	}
	return append(out, brackets[1]), ok && len(out) < limit
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Invalid UTF-8 is replaced.
	return out
}

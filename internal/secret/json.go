package secret

import (
	"bytes"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

const quotedMarker = `"` + Marker + `"`

// Mask returns a JSON value at p with its secrets replaced, and whether it had any.
// If not, it is the value itself. Null, booleans and empty strings are never secrets.
// The value must be valid.
func (p Place) Mask(value []byte) (masked []byte, found bool) {
	if p.shown || len(value) == 0 {
		return value, false
	}
	if value[0] != '{' && value[0] != '[' {
		if with := p.replacement(value, 0); with != nil {
			return with, true
		}
		return value, false
	}
	return p.mask(value, 0)
}

// IsMasked reports whether a value that [Place.Mask] returned is the marker, or a
// list that has it.
func IsMasked(value []byte) bool {
	for item := range jsonscan.Items(value) {
		if string(item) == quotedMarker {
			return true
		}
	}
	return string(value) == quotedMarker
}

// HasMarker reports whether a value that [Place.Mask] returned has the marker anywhere.
func HasMarker(value []byte) bool { return bytes.Contains(value, []byte(Marker)) }

// IsLabelled reports whether an object has a label that says that its payload is a secret.
func IsLabelled(object []byte) bool {
	for name, value := range jsonscan.Members(object) {
		if labels(string(name), value) {
			return true
		}
	}
	return false
}

// labels reports whether a member says that the payload beside it is a secret.
func labels(name string, value []byte) bool {
	switch value[0] {
	case 't':
		return lastRole(name)&flagWord != 0
	case '"':
		return len(value) <= longestName && lastRole(name)&labelWord != 0 && Named(string(jsonscan.Unquote(value)))
	}
	return false
}

// mostNested bounds how often JSON is looked for within a string of other JSON.
const mostNested = 3

// replacement returns what stands for a scalar at p, or nil if it stays. nested counts
// the strings that it lies within.
func (p Place) replacement(value []byte, nested int) []byte {
	switch first := value[0]; {
	case first == '"' && len(value) == len(`""`), first == 't', first == 'f', first == 'n':
		return nil
	case p.hides(value):
		return []byte(quotedMarker)
	case first != '"' || !MayBeWithin(value):
		return nil
	}
	text := jsonscan.Unquote(value)
	masked, found := p.maskText(text, nested)
	if !found {
		return nil
	}
	return diag.AppendString(nil, string(masked))
}

// hides reports whether a string or a number at p is a secret as a whole.
func (p Place) hides(value []byte) bool {
	if value[0] != '"' {
		return p.HidesNumber()
	}
	return p == Marked || p.HidesText() && !isPlainlyPublic(value)
}

// maskText masks the content of a string, which may itself be JSON.
func (p Place) maskText(text []byte, nested int) ([]byte, bool) {
	switch {
	case p.inFile:
		return replace(text, byForm(nil, text))
	case nested < mostNested && isJSONContainer(text):
		return Place{}.mask(text, nested+1)
	}
	return replace(text, inLine(byForm(nil, text), text))
}

func isJSONContainer(text []byte) bool {
	text = bytes.Trim(text, " \t\r\n")
	first := jsonscan.Peek(text, 0)
	return (first == '{' || first == '[') && jsonscan.Value(text, 0) == len(text)
}

// An edit replaces a part of a value. With nothing to put there, it masks every
// scalar in that part.
type edit struct {
	start, end int
	with       []byte
}

// A walker reads a value once and lists the edits that it needs, in order.
type walker struct {
	data   []byte
	nested int
	edits  []edit
}

// deepest bounds the walker's stack. What lies deeper is masked unread.
const deepest = 1000

func (p Place) mask(value []byte, nested int) ([]byte, bool) {
	w := walker{data: value, nested: nested}
	w.value(p, jsonscan.Space(value, 0), 0)
	if len(w.edits) == 0 {
		return value, false
	}
	out, at := make([]byte, 0, len(value)), 0
	for _, e := range w.edits {
		out = append(out, value[at:e.start]...)
		if e.with != nil {
			out = append(out, e.with...)
		} else {
			out = appendAllMasked(out, value[e.start:e.end])
		}
		at = e.end
	}
	return append(out, value[at:]...), true
}

// value walks the value at i, and returns its end.
func (w *walker) value(p Place, i, depth int) int {
	first := w.data[i]
	switch {
	case first == '{' && depth < deepest:
		return w.object(p, i, depth+1)
	case first == '[' && depth < deepest:
		for i = jsonscan.Space(w.data, i+1); w.data[i] != ']'; i = w.next(i) {
			i = w.value(p.Item(), i, depth+1)
		}
		return i + 1
	}
	end := jsonscan.Value(w.data, i)
	if first == '{' || first == '[' {
		w.edits = append(w.edits, edit{start: i, end: end})
	} else if with := p.replacement(w.data[i:end], w.nested); with != nil {
		w.edits = append(w.edits, edit{i, end, with})
	}
	return end
}

// next goes from the end of a member or an item to the next, or to the closing bracket.
func (w *walker) next(i int) int {
	i = jsonscan.Space(w.data, i)
	if w.data[i] == ',' {
		return jsonscan.Space(w.data, i+1)
	}
	return i
}

func (w *walker) object(p Place, i, depth int) int {
	// A label may come after its payload, so payloads wait for the object's end.
	var few [2]edit
	payloads, labelled, firstEdit := few[:0], false, len(w.edits)
	for i = jsonscan.Space(w.data, i+1); w.data[i] != '}'; i = w.next(i) {
		start, nameEnd, _ := jsonscan.Key(w.data, i)
		name := jsonscan.Unquote(w.data[i:nameEnd])
		name = name[max(0, len(name)-longestName):]
		i = w.value(p.Key(string(name)), start, depth)
		switch r := lastRole(string(name)); {
		case r&payloadWord != 0:
			payloads = append(payloads, edit{start: start, end: i})
		case r&(labelWord|flagWord) != 0:
			labelled = labelled || labels(string(name), w.data[start:i])
		}
	}
	if labelled && len(payloads) > 0 {
		w.edits = append(w.edits[:firstEdit], merged(w.edits[firstEdit:], payloads)...)
	}
	return i + 1
}

// merged returns both lists of edits in order, less those that lie within a payload.
func merged(edits, payloads []edit) []edit {
	all := make([]edit, 0, len(edits)+len(payloads))
	for _, payload := range payloads {
		for ; len(edits) > 0 && edits[0].start < payload.end; edits = edits[1:] {
			if edits[0].start < payload.start {
				all = append(all, edits[0])
			}
		}
		all = append(all, payload)
	}
	return append(all, edits...)
}

// appendAllMasked appends a value with every string and number masked, and its keys kept.
func appendAllMasked(out, value []byte) []byte {
	for i := 0; i < len(value); {
		c := value[i]
		if c != '"' && c != '-' && !isDigit(c) {
			out, i = append(out, c), i+1
			continue
		}
		end := jsonscan.Value(value, i)
		if isKey := jsonscan.Peek(value, jsonscan.Space(value, end)) == ':'; isKey || string(value[i:end]) == `""` {
			out = append(out, value[i:end]...)
		} else {
			out = append(out, quotedMarker...)
		}
		i = end
	}
	return out
}

package wire

import (
	"errors"
	"fmt"
	"strconv"
)

// Brackets repeat a name for every value below it, so without bounds a small
// argument could become a huge request.
const (
	maxDeepName  = 1 << 10
	maxDeepNames = 4 << 20
)

var delimitedStyles = map[Style]string{SpaceDelimited: " ", PipeDelimited: "|", TabDelimited: "\t"}

// delimiter returns what joins the items of a value that is not exploded.
func delimiter(style Style, e *escaper) string {
	if plain, ok := delimitedStyles[style]; ok {
		return string(appendEscaped(nil, plain, e))
	}
	return ","
}

// appendJoined writes v without a name. Items are parted by sep, and an
// object's keys from their values by assign.
func appendJoined(dst []byte, v value, sep, assign string, e *escaper) []byte {
	if !composite(v) {
		return appendEscaped(dst, textOf(v), e)
	}
	for i, m := range present(v) {
		if i > 0 {
			dst = append(dst, sep...)
		}
		if v.Kind() == '{' {
			dst = append(appendEscaped(dst, m.Name, e), assign...)
		}
		dst = appendEscaped(dst, textOf(m.Value), e)
	}
	return dst
}

// appendUnnamed writes v as a path or a header holds it: in the simple, label
// or a delimited style.
func appendUnnamed(dst []byte, p *Param, v value, e *escaper) []byte {
	if p.MediaType != "" {
		return appendEscaped(dst, textAs(v, p.MediaType), e)
	}
	sep := delimiter(p.Style, e)
	if p.Style == Label {
		dst = append(dst, '.')
		if p.Explode {
			sep = "."
		}
	}
	if p.Explode {
		return appendJoined(dst, v, sep, "=", e)
	}
	return appendJoined(dst, v, sep, sep, e)
}

// pairs writes the styles that name their values: those of a query, a form, a
// cookie, and matrix.
type pairs struct {
	buf []byte

	// sep parts the pairs. Matrix puts it before the first too, and leaves
	// out the "=" of an empty value.
	sep    string
	matrix bool

	// form sends null and empty values, which a body keeps and a URL drops.
	form bool

	// values escapes values. If it is nil, names are not escaped either.
	values *escaper

	// taken, if set, reports a name that a value's keys must not produce.
	taken func(name string) bool

	deepNames int
}

// name starts a pair.
func (w *pairs) name(name string) {
	if len(w.buf) > 0 || w.matrix {
		w.buf = append(w.buf, w.sep...)
	}
	if w.values == nil {
		w.buf = append(w.buf, name...)
	} else {
		w.buf = appendEscaped(w.buf, name, strict)
	}
	w.buf = append(w.buf, '=')
}

// end finishes a pair.
func (w *pairs) end() {
	if last := len(w.buf) - 1; w.matrix && w.buf[last] == '=' {
		w.buf = w.buf[:last]
	}
}

func (w *pairs) add(name string, text []byte) {
	w.name(name)
	w.buf = appendEscaped(w.buf, text, w.values)
	w.end()
}

// param writes a parameter.
func (w *pairs) param(p *Param, v value) error {
	if p.MediaType != "" {
		w.add(p.Name, textAs(v, p.MediaType))
		return nil
	}
	return w.styled(p.Name, v, p.Style, p.Explode)
}

func (w *pairs) styled(name string, v value, style Style, explode bool) error {
	switch {
	case !composite(v):
		w.add(name, textOf(v))
	case style == DeepObject:
		return w.deep(name, v)
	case !explode:
		sep := delimiter(style, w.values)
		w.name(name)
		w.buf = appendJoined(w.buf, v, sep, sep, w.values)
		w.end()
	case v.Kind() == '[':
		for _, item := range present(v) {
			w.add(name, textOf(item.Value))
		}
	default:
		return w.exploded(v)
	}
	return nil
}

// exploded writes an object's members under their own names.
func (w *pairs) exploded(object value) error {
	for _, m := range membersOf(object) {
		if absent(m.Value) && !w.form {
			continue
		}
		if err := w.checkKey(m.Name); err != nil {
			return err
		}
		if m.Value.Kind() != '[' {
			w.add(m.Name, textOf(m.Value))
			continue
		}
		for _, item := range present(m.Value) {
			if err := w.countName(m.Name); err != nil {
				return err
			}
			w.add(m.Name, textOf(item.Value))
		}
	}
	return nil
}

// deep writes a composite as name[key][0]=value.
func (w *pairs) deep(name string, v value) error {
	members := membersOf(v)
	// Servers take an empty value to unset a field, which is what an empty list means.
	if len(members) == 0 && w.form {
		w.add(name, nil)
	}
	for i, m := range members {
		if v.Kind() == '[' {
			m.Name = strconv.Itoa(i)
		}
		inner := name + "[" + m.Name + "]"
		err := errors.Join(w.countName(inner), w.checkKey(inner))
		switch {
		case err != nil:
		case composite(m.Value):
			err = w.deep(inner, m.Value)
		case w.form || !absent(m.Value):
			w.add(inner, textOf(m.Value))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// countName holds the names that a value repeats to their bounds.
func (w *pairs) countName(name string) error {
	w.deepNames += len(name)
	if len(name) > maxDeepName || w.deepNames > maxDeepNames {
		return errors.New("its keys are too long or too deeply nested to send")
	}
	return nil
}

func (w *pairs) checkKey(name string) error {
	if w.taken != nil && w.taken(name) {
		return refusal{fmt.Sprintf("the key %.60q would set another parameter, a credential or the method", name), "leave it out"}
	}
	return nil
}

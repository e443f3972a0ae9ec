package wire

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/skein-mcp/skein/internal/upstream"
)

// appendQuery writes the server's query, the template's, and the arguments'.
func (b *builder) appendQuery(dst []byte, template string) ([]byte, error) {
	w := pairs{buf: append(dst, b.Server.RawQuery...), sep: "&"}
	if err := b.writeFixed(&w, template); err != nil {
		return nil, err
	}
	fixed := string(w.buf)
	var p *Param
	w.taken = func(name string) bool {
		return b.declaredBesides(p, name) || b.credentialName(InQuery, name) || upstream.HasParam(fixed, name) ||
			upstream.OverridesMethod(name)
	}
	for i := range b.Params {
		p = &b.Params[i]
		v := b.arg(i)
		if absent(v) || p.In != InQuery && p.In != InQueryString {
			continue
		}
		w.values = strict
		if p.AllowReserved {
			w.values = reservedInQuery
		}
		var err error
		switch {
		case p.In == InQueryString:
			err = w.whole(p.MediaType, v)
		case upstream.HasParam(b.auth.query, p.Name), template != "" && b.fillsPlaceholder(i):
			// Already sent, as a credential or through its placeholder.
		case upstream.HasParam(fixed, p.Name):
			err = agreesWithFixed(fixed, p.Name, v)
		default:
			err = w.param(p, v)
		}
		if err != nil {
			return nil, badArgument(p.Arg, err)
		}
	}
	return w.buf, nil
}

// writeFixed writes the query that is part of a path's template. A pair whose
// placeholder has no value is left out, and so is one without a value of its
// own that an argument will supply.
func (b *builder) writeFixed(w *pairs, template string) error {
	for rest := template; rest != ""; {
		var pair string
		pair, rest, _ = cutOutside(rest, '&')
		name, content, _ := strings.Cut(pair, "=")
		i := b.find(InQuery, name)
		isSupplied := content == "" && i >= 0 && !absent(b.arg(i))
		if pair == "" || isSupplied {
			continue
		}
		out := w.buf
		if len(out) > 0 {
			out = append(out, '&')
		}
		out, given, omitted := b.appendFixedPair(out, pair)
		switch {
		case omitted == nil:
			w.buf = out
		case given != nil:
			return badArgument(given.Arg, refusal{"it is sent in one value with " + omitted.Arg, "give both or neither"})
		}
	}
	return nil
}

// appendFixedPair also returns one of the pair's parameters that has a value, and
// one that has none.
func (b *builder) appendFixedPair(dst []byte, template string) (out []byte, given, omitted *Param) {
	for {
		before, i, after := b.cutPlaceholder(template)
		dst, template = appendEscaped(dst, before, literalQuery), after
		switch {
		case i < 0:
			return dst, given, omitted
		case absent(b.arg(i)):
			omitted = &b.Params[i]
		default:
			given = &b.Params[i]
			dst = appendInPlace(dst, given, b.arg(i), strict)
		}
	}
}

// agreesWithFixed keeps an argument from turning one operation into another
// that differs only in its fixed query.
func agreesWithFixed(fixed, name string, v value) error {
	values, _ := url.ParseQuery(fixed) // A malformed pair fixes nothing.
	if want := values.Get(name); want != string(textOf(v)) {
		return fmt.Errorf("this operation fixes it as %q", want)
	}
	return nil
}

// whole writes a value that is the entire query.
func (w *pairs) whole(mediaType string, v value) error {
	isJSON := upstream.ClassOf(mediaType) == upstream.JSON
	if v.Kind() == '{' && !isJSON {
		return w.exploded(v)
	}
	if len(w.buf) > 0 {
		w.buf = append(w.buf, '&')
	}
	if isJSON {
		w.buf = appendEscaped(w.buf, v, strict)
		return nil
	}
	start := len(w.buf)
	w.buf = appendEscaped(w.buf, strings.TrimPrefix(string(textOf(v)), "?"), literalQuery)
	for pair := range strings.SplitSeq(string(w.buf[start:]), "&") {
		name, _ := upstream.CutPair(pair)
		if err := w.checkKey(name); err != nil {
			return err
		}
	}
	return nil
}

// declaredBesides reports whether name would set a parameter that shares the
// location of p, other than p. Below p, as in p[key], only that very name does.
func (b *builder) declaredBesides(p *Param, name string) bool {
	below := strings.HasPrefix(name, p.Name+"[")
	for i := range b.Params {
		other := &b.Params[i]
		if other == p || other.In != p.In && p.In != InQueryString {
			continue
		}
		if strings.EqualFold(name, other.Name) || !below && sets(name, other.Name) {
			return true
		}
	}
	return false
}

// sets reports whether a server could take name for target: many ignore case,
// and read name[] and name[key] as name.
func sets(name, target string) bool {
	if len(name) > len(target) && name[len(target)] == '[' {
		name = name[:len(target)]
	}
	return strings.EqualFold(name, target)
}

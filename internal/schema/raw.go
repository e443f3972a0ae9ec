package schema

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/secret"
)

// FieldOrRaw is [Type.Field], but gives [RawField] on a source's type with no field of that name.
func (t *Type) FieldOrRaw(name string) *Field {
	f := t.Field(name)
	if f == nil && name == RawField.Name && t.IsComposite() && t.Def != nil {
		return RawField
	}
	return f
}

// RawFields returns what [RawField] shows of a type whose source sends only what it is
// asked for: every scalar that needs no arguments.
func (t *Type) RawFields() []*Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f *Field) bool { return !isRawField(f) })
}

func isRawField(f *Field) bool { return f.Type.Named().IsLeaf() && len(f.RequiredArgs()) == 0 }

// A Raw gives the value of [RawField] for the objects of one type at one place. Past where
// a value follows the schema, any object may be a record in the wrong place. So it then goes
// by the loose names of the withheld fields and the secret ones.
type Raw struct {
	typ             *Type
	place           secret.Place
	hidden, secrets []string

	// masked is set on the copy that writes one value.
	masked bool
}

// NewRaw returns the Raw for values of type t that lie at place.
func (s *Schema) NewRaw(t *Type, place secret.Place) *Raw {
	s.hiddenOnce.Do(s.findHiddenKeys)
	r := &Raw{typ: t, place: place, hidden: s.hidden, secrets: looseAll(SecretFields(t, place))}
	if !place.IsShown() {
		r.secrets = append(r.secrets, s.marked...)
	}
	return r
}

// Of returns a value as it was sent, less what is withheld and with its secrets masked.
// It need not fit the type.
func (r *Raw) Of(value []byte) (shown []byte, masked bool) {
	w := *r
	shown = w.value(nil, value, w.typ, w.place, 0)
	return shown, w.masked
}

// findHiddenKeys finds the loose names under which a reply may have something withheld: such a
// field, or the bare id of an object whose id is one. So it does for the fields that their
// sources mark as secrets, whose names may not show it.
func (s *Schema) findHiddenKeys() {
	s.hidden = looseAll(s.concealed)
	for _, t := range s.Types {
		for _, f := range t.Fields {
			if t.MayHoldWithheld && f.Type.Named().hidesID() {
				s.hidden = append(s.hidden, Loose(f.Wire))
			}
			if t.IsComposite() && !t.Selective && !f.revealed && f.Def != nil && f.Def.Secrecy == graph.Secret {
				s.marked = append(s.marked, Loose(f.Wire))
			}
		}
	}
	s.hidden, s.marked = sortedSet(s.hidden), sortedSet(s.marked)
}

// hidesID reports whether a bare value in the place of an object of type t is a withheld field.
func (t *Type) hidesID() bool {
	return t.Def != nil && t.Def.IDField != "" && fieldByWire(t.withheld, t.Def.IDField) != nil
}

func looseAll(keys []string) []string {
	loose := make([]string, len(keys))
	for i, key := range keys {
		loose[i] = Loose(key)
	}
	return loose
}

// deepestRaw bounds the walk, in which each level reads those below it again.
const deepestRaw = 32

func (r *Raw) value(out, value []byte, t *Type, place secret.Place, depth int) []byte {
	t = t.Named()
	switch {
	case depth > deepestRaw:
		r.masked = true
		return diag.AppendString(out, secret.Marker)
	case value[0] == '[' && t.IsComposite():
		out = append(out, '[')
		for item := range jsonscan.Items(value) {
			out = r.value(jsonscan.Separate(out), item, t, place, depth+1)
		}
		return append(out, ']')
	case value[0] == '{' && t.IsAbstract():
		if member := typeByWire(t.Members, string(jsonscan.Unquote(jsonscan.Get(value, TypenameField.Name)))); member != nil {
			return r.object(out, value, member, place, depth)
		}
		return append(out, "null"...)
	case value[0] == '{' && t.IsComposite():
		return r.object(out, value, t, place, depth)
	case t.hidesID():
		return append(out, "null"...)
	}
	value, masked := place.Mask(r.undeclared(nil, value, depth))
	r.masked = r.masked || masked
	return append(out, value...)
}

func (r *Raw) object(out, object []byte, t *Type, place secret.Place, depth int) []byte {
	isLabelled := !place.IsShown() && secret.IsLabelled(object)
	out = append(out, '{')
	for key, value := range jsonscan.Members(object) {
		declared, _ := t.Declared(key)
		f, name := fieldByWire(t.Fields, declared), string(key)
		memberType, memberPlace := JSON, r.placeOf(name, place)
		switch {
		case t.Selective && (f == nil || !isRawField(f)):
			continue
		case declared != "" && f != nil:
			memberType, memberPlace = f.Type, f.Place(t, place)
		case fieldByWire(t.withheld, declared) != nil, slices.Contains(r.hidden, Loose(name)):
			continue
		}
		if isLabelled && secret.IsPayload(name) && !memberPlace.IsShown() {
			memberPlace = secret.Marked
		}
		out = r.value(jsonscan.AppendKey(out, name), value, memberType, memberPlace, depth+1)
	}
	return append(out, '}')
}

// placeOf returns where an undeclared member lies.
func (r *Raw) placeOf(name string, outer secret.Place) secret.Place {
	if slices.Contains(r.secrets, Loose(name)) {
		return secret.Marked
	}
	return outer.Key(name)
}

// quotesRecord reports whether text is JSON that has the key of a withheld or a secret field.
func (r *Raw) quotesRecord(text []byte) bool {
	if first := jsonscan.Peek(text, jsonscan.Space(text, 0)); first != '{' && first != '[' {
		return false
	}
	for word := range strings.FieldsFuncSeq(string(text), func(c rune) bool { return c == '"' || c == '\\' }) {
		if loose := Loose(word); slices.Contains(r.hidden, loose) || slices.Contains(r.secrets, loose) {
			return true
		}
	}
	return false
}

// undeclared appends a value that no type describes.
func (r *Raw) undeclared(out, value []byte, depth int) []byte {
	isContainer := value[0] == '{' || value[0] == '['
	if value[0] == '"' && r.quotesRecord(jsonscan.Unquote(value)) {
		r.masked = true
		return diag.AppendString(out, secret.Marker)
	}
	if !isContainer || len(r.hidden) == 0 && len(r.secrets) == 0 {
		return jsonscan.AppendCompact(out, value)
	}
	if depth > deepestRaw {
		return r.value(out, value, JSON, secret.Marked, depth)
	}
	out = append(out, value[0])
	for item := range jsonscan.Items(value) {
		out = r.undeclared(jsonscan.Separate(out), item, depth+1)
	}
	for key, member := range jsonscan.Members(value) {
		switch loose := Loose(string(key)); {
		case slices.Contains(r.hidden, loose):
		case slices.Contains(r.secrets, loose):
			out = r.value(jsonscan.AppendKey(out, string(key)), member, JSON, secret.Marked, depth+1)
		default:
			out = r.undeclared(jsonscan.AppendKey(out, string(key)), member, depth+1)
		}
	}
	return append(out, value[len(value)-1])
}

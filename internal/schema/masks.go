package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/secret"
)

type placedType struct {
	*Type
	secret.Place
}

// visitMasked calls visit for each masked field that values of the open types can hold.
// enters says whether to look within a field.
func visitMasked(open []placedType, enters func(*Field) bool, visit func(owner *Type, f *Field)) {
	seen := map[placedType]bool{}
	// It keeps a stack of its own, since a chain of types may be of any length.
	for len(open) > 0 {
		at := open[len(open)-1]
		open = open[:len(open)-1]
		if seen[at] || !at.IsComposite() {
			continue
		}
		seen[at] = true
		for _, member := range at.Members {
			open = append(open, placedType{member, at.Place})
		}
		for _, f := range at.AllFields() {
			if f.Relation != nil && !f.Relation.IsResolver() {
				continue
			}
			inner := f.Place(at.Type, at.Place)
			if Hides(f.Type, inner) {
				visit(at.Type, f)
			} else if !f.Type.Named().IsLeaf() && enters(f) {
				open = append(open, placedType{f.Type.Named(), inner})
			}
		}
	}
}

func secretNames(t *Type, place secret.Place, enters func(*Field) bool) []string {
	var found []string
	visitMasked([]placedType{{t.Named(), place}}, enters, func(_ *Type, f *Field) { found = append(found, f.sourceName()) })
	return sortedSet(found)
}

func entersAll(*Field) bool { return true }

// IsCredential reports whether t is a record that is named for the secret which it holds.
func IsCredential(t *Type) bool { return t.Named().IsComposite() && secret.IsTopic(t.Named().Wire) }

// SecretFields returns the source's names of the masked fields that a value of type t
// may hold, at any depth.
func SecretFields(t *Type, place secret.Place) []string { return secretNames(t, place, entersAll) }

// SecretFields is the function of that name for the operation's reply.
func (o *Operation) SecretFields() []string {
	if known := o.secretFields.Load(); known != nil {
		return *known
	}
	found := SecretFields(o.Field.Type, o.Place())
	o.secretFields.Store(&found)
	return found
}

// ItemSecrets returns the source's names of the masked fields of the records in a value
// of type t, whether it is one of them, a list or an envelope.
func ItemSecrets(t *Type, place secret.Place) []string {
	outer := t.Named()
	return secretNames(t, place, func(f *Field) bool {
		isListInEnvelope := f.Type.Nullable().Kind == graph.List && t.Nullable() == outer && slices.Contains(outer.Fields, f)
		return isListInEnvelope || secret.IsEnvelope(f.Wire)
	})
}

// A Mask is a field, a column or a whole reply that is masked.
type Mask struct {
	// Name is what reveals it, as a glob.
	Name, Reason string
}

// Masks returns what is masked whatever its value is, sorted by name.
func (s *Schema) Masks() []Mask {
	var masks []Mask
	var replies []placedType
	for _, op := range s.Operations {
		t, place := op.Field.Type.Named(), op.Place()
		isOneSecret := t.IsLeaf() && mayBeSecret(t) && place.HidesText()
		if isOneSecret || op.HidesFile() {
			masks = append(masks, Mask{op.Address, "the read fetches credentials"})
		} else if !place.IsShown() {
			replies = append(replies, placedType{t, place})
		}
	}
	visitMasked(replies, entersAll, func(owner *Type, f *Field) { masks = append(masks, s.maskOf(owner, f)) })
	slices.SortFunc(masks, func(a, b Mask) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Reason, b.Reason))
	})
	return slices.CompactFunc(masks, func(a, b Mask) bool { return a.Name == b.Name })
}

func (s *Schema) maskOf(owner *Type, f *Field) Mask {
	m := Mask{owner.Name + "." + f.Name, "it holds the secret of a credential"}
	switch {
	case secret.Named(f.sourceName()):
		m.Reason = "its name is a secret's"
	case f.Def != nil && f.Def.Secrecy == graph.Secret && len(f.Def.Subjects) == 0:
		m.Reason = "its source marks it as a secret"
	}
	if len(f.subjects()) > 0 {
		m.Name = subjectName(s.mounts[owner.graph].legalPrefix(), f.Def.Subjects[0])
	}
	return m
}

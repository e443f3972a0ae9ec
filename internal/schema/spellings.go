package schema

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// spellings finds the declared fields of an object, withheld ones too, by a reply's keys.
type spellings struct {
	exact map[string]string

	// loose gives the declared key for a loose one, or "" if several fields have it.
	loose map[string]string
}

// Loose returns a key without what differs between userName, UserName, user_name and user-name.
func Loose(key string) string {
	if key == "" {
		return ""
	}
	// A mark at the start is no separator: _links is not links.
	return strings.ToLower(key[:1] + separators.Replace(key[1:]))
}

var separators = strings.NewReplacer("_", "", "-", "")

// Declared returns the key under which t's source declares a field that a reply has under
// key, perhaps in another letter case. It is "" if there is none, or no single one.
func (t *Type) Declared(key []byte) (declared string, isExact bool) {
	s := t.spellings.Load()
	if s == nil {
		s = newSpellings(t.Def.Fields)
		t.spellings.Store(s)
	}
	if declared, isExact = s.exact[string(key)]; isExact {
		return declared, true
	}
	return s.loose[Loose(string(key))], false
}

func newSpellings(fields []*graph.Field) *spellings {
	s := &spellings{exact: make(map[string]string, len(fields)), loose: make(map[string]string, len(fields))}
	for _, f := range fields {
		s.exact[f.Name] = f.Name
		loose := Loose(f.Name)
		if _, taken := s.loose[loose]; taken {
			s.loose[loose] = ""
		} else {
			s.loose[loose] = f.Name
		}
	}
	return s
}

// IsDescribed reports whether t is an object that a description says a backend sends, so
// that a reply may disagree with it. A source that is told what to send, or that resolves
// fields itself, knows its own keys.
func (t *Type) IsDescribed() bool {
	hasResolver := slices.ContainsFunc(t.Relations, func(f *Field) bool { return f.Relation.IsResolver() })
	return t.Kind == graph.Object && t.Def != nil && !t.Selective && !hasResolver
}

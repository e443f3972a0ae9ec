package schema

import (
	"slices"
	"strings"
)

// TypeCalled returns the type that a document means by a name, or nil. The name may
// lack its source's prefix if only one type then fits, and if it is no other type's own.
func (s *Schema) TypeCalled(name string) *Type {
	if s.types[name] != nil || s.DeniedType(name) != nil || SharedScalar(name) != nil {
		return s.types[name]
	}
	if prefixed := s.PrefixedTypes(name); len(prefixed) == 1 {
		return prefixed[0]
	}
	return nil
}

// PrefixedTypes returns the types that have the name after their source's prefix. One that
// is withheld is not among them, so it cannot betray itself by making a name ambiguous.
func (s *Schema) PrefixedTypes(name string) []*Type {
	var types []*Type
	for _, m := range s.mounts {
		if m.prefix() == "" {
			continue
		}
		if t := s.types[m.legalPrefix()+"_"+name]; t != nil {
			types = append(types, t)
		}
	}
	slices.SortFunc(types, func(a, b *Type) int { return strings.Compare(a.Name, b.Name) })
	return types
}

package types

import (
	"cmp"
	"maps"
	"slices"
)

// mergeDetails fills in everything about s but its kind, from its members.
func mergeDetails(s *shape, j combinator, members []*shape) {
	s.format = mergeFormat(j, members)
	switch {
	case s.kind == list:
		var items []*term
		for _, m := range members {
			if m.item != nil {
				items = append(items, m.item)
			}
		}
		s.item = joinTerms(j, items)
	case s.isScalar() && j == allOf:
		s.values, s.openEnum = intersectValues(members)
	case s.isScalar():
		s.values, s.openEnum = uniteValues(members)
	default:
		s.properties = mergeProperties(j, members)
		s.required = mergeRequired(j, members)
		s.extraKeys = slices.ContainsFunc(members, func(m *shape) bool {
			if j == allOf {
				return m.extraKeys && !onlyRefines(m, s)
			}
			return m.extraKeys || m.isBareObject() && len(m.required) == 0 && !isClosed(m)
		})
	}
}

// onlyRefines reports whether a union only narrows some of the properties that
// are written beside it. The other keys that it allows are then those beside it.
func onlyRefines(union, whole *shape) bool {
	written := whole.home.Get("properties")
	isUnion := whole.home.Get("oneOf").Exists() || whole.home.Get("anyOf").Exists()
	return isUnion && len(union.properties) > 0 && len(union.properties) < written.Len() &&
		!slices.ContainsFunc(union.properties, func(p property) bool { return !written.Get(p.name).Exists() })
}

// isClosed reports whether a bare object is meant to be empty, not free-form.
func isClosed(s *shape) bool {
	return s.home.Get("additionalProperties").Exists() || s.home.Get("properties").Exists() || s.home.Get("maxProperties").Exists()
}

func mergeFormat(j combinator, members []*shape) string {
	format := members[0].format
	for _, m := range members[1:] {
		if j == anyOf && m.format != format {
			return ""
		}
		format = cmp.Or(m.format, format)
	}
	return format
}

// mergeProperties lists every property in the order of its first appearance.
func mergeProperties(j combinator, members []*shape) []property {
	var properties []property
	positions := map[string]int{}
	repeats := map[int][]property{}
	for _, m := range members {
		for _, p := range m.properties {
			if i, seen := positions[p.name]; seen {
				repeats[i] = append(repeats[i], p)
			} else {
				positions[p.name], properties = len(properties), append(properties, p)
			}
		}
	}
	for i := range properties {
		if others := repeats[i]; others != nil {
			properties[i] = mergeProperty(j, append([]property{properties[i]}, others...))
		}
		if j == anyOf && 1+len(repeats[i]) < len(members) {
			properties[i].partial = true
		}
	}
	return properties
}

// anyTerm is a schema that allows anything.
var anyTerm = &term{read: unconstrained}

// mergeProperty joins the definitions of one property. What only some members
// of a union say about it must not narrow what the others allow.
func mergeProperty(j combinator, definitions []property) property {
	merged := property{name: definitions[0].name, partial: j == allOf}
	terms := make([]*term, len(definitions))
	for i, p := range definitions {
		terms[i] = p.term
		if j == anyOf {
			merged.partial = merged.partial || p.partial
			continue
		}
		merged.partial = merged.partial && p.partial
		if p.partial && slices.ContainsFunc(definitions, func(q property) bool { return q.term != p.term }) {
			terms[i] = joinTerms(anyOf, []*term{p.term, anyTerm})
		}
	}
	merged.term = joinTerms(j, terms)
	return merged
}

// mergeRequired returns the keys that any member of an allOf requires, or that
// every member of a union does. One that only some members do is false.
func mergeRequired(j combinator, members []*shape) map[string]bool {
	required := map[string]bool{}
	maps.Copy(required, members[0].required)
	for _, m := range members[1:] {
		for name, always := range m.required {
			required[name] = required[name] || j == allOf && always
		}
		if j == anyOf {
			for name := range required {
				required[name] = required[name] && m.required[name]
			}
		}
	}
	return required
}

// joinTerms returns nil if there are no terms.
func joinTerms(j combinator, terms []*term) *term {
	terms = slices.Compact(terms)
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	default:
		return &term{combinator: j, members: terms}
	}
}

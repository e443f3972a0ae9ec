package types

import (
	"cmp"
	"maps"
	"slices"
)

// mergeDetails fills in everything about s but its kind, from its members.
func mergeDetails(s *shape, j joint, members []*shape) {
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
	case s.isScalar() && j == every:
		s.values, s.openEnum = intersectValues(members)
	case s.isScalar():
		s.values, s.openEnum = uniteValues(members)
	default:
		s.properties = mergeProperties(j, members)
		s.required = mergeRequired(j, members)
		s.extraKeys = slices.ContainsFunc(members, func(m *shape) bool {
			return m.extraKeys || j == either && m.isBareObject() && len(m.required) == 0 && !isClosed(m)
		})
	}
}

// isClosed reports whether a bare object is meant to be empty, not free-form.
func isClosed(s *shape) bool {
	return s.home.Get("additionalProperties").Exists() || s.home.Get("properties").Exists() || s.home.Get("maxProperties").Exists()
}

func mergeFormat(j joint, members []*shape) string {
	format := members[0].format
	for _, m := range members[1:] {
		if j == either && m.format != format {
			return ""
		}
		format = cmp.Or(m.format, format)
	}
	return format
}

// mergeProperties lists every property in the order of its first appearance.
func mergeProperties(j joint, members []*shape) []property {
	var properties []property
	positions := map[string]int{}
	repeats := map[int][]*term{}
	for _, m := range members {
		for _, p := range m.properties {
			i, seen := positions[p.name]
			switch {
			case !seen:
				positions[p.name] = len(properties)
				properties = append(properties, p)
			case p.term != properties[i].term:
				repeats[i] = append(repeats[i], p.term)
			}
		}
	}
	for i, terms := range repeats {
		properties[i].term = joinTerms(j, append([]*term{properties[i].term}, terms...))
	}
	return properties
}

// mergeRequired returns the keys that any member of an allOf requires, or that
// every member of a union does.
func mergeRequired(j joint, members []*shape) map[string]bool {
	required := map[string]bool{}
	maps.Copy(required, members[0].required)
	for _, m := range members[1:] {
		if j == every {
			maps.Copy(required, m.required)
		} else {
			maps.DeleteFunc(required, func(name string, _ bool) bool { return !m.required[name] })
		}
	}
	return required
}

// joinTerms returns nil if there are no terms.
func joinTerms(j joint, terms []*term) *term {
	switch terms = slices.Compact(terms); len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	default:
		return &term{joint: j, members: terms}
	}
}

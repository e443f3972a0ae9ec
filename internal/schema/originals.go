package schema

import (
	"slices"
	"strings"
	"unicode"
)

// Original returns a source's name if it has letters that GraphQL cannot spell, and
// otherwise "". The legal name then says little or nothing, so readers need this one.
func Original(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
		return name
	}
	return ""
}

// WithOriginal starts a description with the [Original] of a name, where no cut loses it.
func WithOriginal(name, description string) string {
	switch {
	case Original(name) == "", strings.HasPrefix(description, name):
		return description
	case description == "":
		return name
	default:
		return name + ": " + description
	}
}

// noteOriginal records one of the source's names for d, which may have several.
func (d *Domain) noteOriginal(name string) {
	if Original(name) != "" && !slices.Contains(d.originals, name) {
		d.originals = append(d.originals, name)
	}
}

// Originals returns the [Original] names of d and of the domains above it.
func (d *Domain) Originals() string {
	var all []string
	for ; d != nil; d = d.Parent {
		all = append(all, d.originals...)
	}
	return strings.Join(all, " ")
}

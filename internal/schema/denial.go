package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
)

// A Denial says why a part of a schema is withheld. A schema lists no such
// part. One that scopes withhold can still be looked up by name, so that a
// caller who asks for it is told what it needs.
type Denial struct {
	// Scopes are sorted. They are empty if the operator's filters are the cause.
	Scopes []string

	reason string
}

// ForScopes reports whether d, which may be nil, is for want of scopes.
func (d *Denial) ForScopes() bool { return d != nil && len(d.Scopes) > 0 }

// and returns a denial for the reasons of both. other may be nil.
func (d *Denial) and(other *Denial) *Denial {
	if other == nil || other == d {
		return d
	}
	return &Denial{Scopes: sortedSet(slices.Concat(d.Scopes, other.Scopes)), reason: d.reason}
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// Forbid returns the error for a caller who asks for what is denied.
func (d *Denial) Forbid(what string) *diag.Error {
	noun := "scope"
	if len(d.Scopes) > 1 {
		noun = "scopes"
	}
	return diag.New(code.Forbidden, nil, "This caller may not use %s.", what).
		WithHint("It needs the " + noun + " " + strings.Join(d.Scopes, ", ") + "; leave it out, or ask the user to grant that.")
}

// Denied returns the field, input field or enum value of t that has the given
// name and that scopes withhold, or nil.
func (t *Type) Denied(name string) *Field { return denied(t.withheld, name) }

// DeniedArg is [Type.Denied] for arguments.
func (f *Field) DeniedArg(name string) *Field { return denied(f.AllArgs(), name) }

func denied(fields []*Field, name string) *Field {
	if f := fieldNamed(fields, name); f != nil && f.Denial.ForScopes() {
		return f
	}
	return nil
}

// AllArgs returns the arguments with those that are withheld, so that each is
// at the index that a call has it at.
func (f *Field) AllArgs() []*Field {
	if f.allArgs != nil {
		return *f.allArgs
	}
	return f.Args
}

// Mutation returns the type that a mutation selects on, or nil if the server
// allows no writes. Unlike Root.Mutation, it is there when scopes deny them all.
func (s *Schema) Mutation() *Type { return cmp.Or(s.deniedMutation, s.Root.Mutation) }

// DeniedType returns the type with the given name if scopes withhold it, or all
// that leads to it. Only in the first case are its fields withheld too.
func (s *Schema) DeniedType(name string) *Type {
	if s.types[name] != nil {
		return nil
	}
	return s.typesBeforeScopes[name]
}

// LostMember returns why the member that the source calls wire was taken out of
// an interface or a union, or nil if it was not.
func (t *Type) LostMember(wire string) *Denial {
	return typeByWire(t.lostMembers, wire).denial()
}

// HasLostMembers reports whether [Type.LostMember] can return anything.
func (t *Type) HasLostMembers() bool { return len(t.lostMembers) > 0 }

// These accept nil, for a part that a schema does not have.

func (t *Type) denial() *Denial {
	if t == nil {
		return nil
	}
	return t.Denial
}

func (f *Field) denial() *Denial {
	if f == nil {
		return nil
	}
	return f.Denial
}

func (t *Type) isDenied() bool      { return t.denial() != nil }
func (f *Field) isDenied() bool     { return f.denial() != nil }
func (o *Operation) isDenied() bool { return o.Field.isDenied() }

// Package vars holds the variables of a request: those that its caller gave, and the late
// ones that @export, @each and _read set as it runs.
//
// Start with [Values]. A late value came from a backend, so it is only ever data: it is not
// read as a filter, nor searched for ${…}.
package vars

import (
	"slices"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// Values are the variables as they are at one point of a request. They are immutable, and
// nil has none.
type Values struct {
	// given has JSON in the source's names. One that was left unset is absent.
	given map[string][]byte
	late  map[string]bool
	bound *binding

	writes, isRehearsal bool
}

// A binding is a late variable's value, as a result would show it, or why it has none.
type binding struct {
	name  string
	value []byte
	lack  string
	outer *binding
}

// New returns the values at the start of a request whose steps will set the late ones. writes
// reports that it is a mutation.
func New(given map[string][]byte, late map[string]bool, writes bool) *Values {
	if len(given) == 0 && len(late) == 0 {
		return nil
	}
	return &Values{given: given, late: late, writes: writes}
}

// Given returns a variable that the caller gave, or nil.
func (v *Values) Given(name string) []byte {
	if v == nil {
		return nil
	}
	return v.given[name]
}

// IsLate reports whether a step sets the variable.
func (v *Values) IsLate(name string) bool { return v != nil && v.late[name] }

// HasLate reports whether a step sets any. Only then does ${name} mean anything in a string.
func (v *Values) HasLate() bool { return v != nil && len(v.late) > 0 }

// With returns the values with a late variable set.
func (v *Values) With(name string, value []byte) *Values {
	return v.with(binding{name: name, value: value})
}

// Lacking returns the values with a late variable that failed to get one. why ends the
// sentence "$name has no value, because".
func (v *Values) Lacking(name, why string) *Values { return v.with(binding{name: name, lack: why}) }

func (v *Values) with(b binding) *Values {
	inner := *v
	b.outer, inner.bound = v.bound, &b
	return &inner
}

// Rehearsal returns the values for checking a call before its turn. A late variable that is
// not yet set is then no error.
func (v *Values) Rehearsal() *Values {
	if !v.HasLate() {
		return v
	}
	inner := *v
	inner.isRehearsal = true
	return &inner
}

func (v *Values) find(name string) *binding {
	for b := v.bound; b != nil; b = b.outer {
		if b.name == name {
			return b
		}
	}
	return nil
}

// IsSet reports whether a late variable has had its turn to be set.
func (v *Values) IsSet(name string) bool { return v.find(name) != nil }

// Exported returns a late variable as it was set, which may be null, and whether it was.
func (v *Values) Exported(name string) (value []byte, isWhole bool) {
	if b := v.find(name); b != nil {
		return b.value, b.lack == ""
	}
	return nil, false
}

// Late returns a late variable's value, which is never null. In a rehearsal, it returns nil
// for one that is still to be set. Where one value is wanted, a list of one stands for it.
func (v *Values) Late(name string, wantsOne bool) ([]byte, *diag.Error) {
	b := v.find(name)
	switch {
	case b == nil && v.isRehearsal:
		return nil, nil
	case b == nil:
		return nil, unbound(name, "nothing has exported it")
	case b.lack != "":
		return nil, unbound(name, b.lack)
	}
	value := b.value
	if wantsOne && jsonscan.Peek(value, 0) == '[' {
		switch items := slices.Collect(jsonscan.Items(value)); len(items) {
		case 0:
			return nil, unbound(name, "its list is empty")
		case 1:
			value = items[0]
		}
	}
	if jsonscan.IsNull(value) {
		return nil, unbound(name, "it is null")
	}
	return value, nil
}

// IsRehearsal reports whether late values may be missing with no error.
func (v *Values) IsRehearsal() bool { return v.isRehearsal }

// WithoutNulls returns a late value for a filter to match. A null in a list that was collected
// is an item that lacked the value, and not one to look for. A mutation does not go on without it.
func (v *Values) WithoutNulls(name string, value []byte) ([]byte, *diag.Error) {
	items := slices.Collect(jsonscan.Items(value))
	switch {
	case !slices.ContainsFunc(items, jsonscan.IsNull):
		return value, nil
	case v.writes:
		return nil, unbound(name, "some of its items are null")
	}
	return jsonscan.Array(slices.DeleteFunc(items, jsonscan.IsNull)), nil
}

func unbound(name, why string) *diag.Error {
	return diag.New(code.Unbound, nil, "$%s has no value, because %s.", name, why).
		WithHint("What needs it was not sent. Leave out such items with @filter, or deal with the other error first.")
}

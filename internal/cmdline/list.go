package cmdline

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A list keeps an empty item, so that --include "$UNSET" is refused rather than
// taken for no filter.
type list struct {
	items *[]string
	kind  string

	// itemsHoldCommas reports that each value is one item.
	itemsHoldCommas bool

	// isGuard picks the items that only ever withhold something. They add up
	// across flags, variables and the config file, where the other items of the
	// strongest layer replace those of the rest.
	isGuard func(item string) bool
}

func never(string) bool  { return false }
func always(string) bool { return true }

// List returns a flag that may be repeated or hold commas. kind names an item in help.
func List(items *[]string, kind string) pflag.Value {
	return list{items: items, kind: kind, isGuard: never}
}

// GuardList returns a [List] of guards, which no stronger layer of settings replaces.
func GuardList(items *[]string, kind string) pflag.Value {
	return list{items: items, kind: kind, isGuard: always}
}

// GuardRules returns a [GuardList] whose items may hold commas.
func GuardRules(items *[]string, kind string) pflag.Value {
	return list{items: items, kind: kind, itemsHoldCommas: true, isGuard: always}
}

// ListWithGuard returns a [List] in which one word is a guard.
func ListWithGuard(items *[]string, kind, word string) pflag.Value {
	return list{items: items, kind: kind, isGuard: func(item string) bool { return strings.EqualFold(item, word) }}
}

func (l list) String() string { return strings.Join(*l.items, ",") }
func (l list) Type() string   { return l.kind }

func (l list) Set(text string) error {
	l.add(l.split(text))
	return nil
}

// add makes a new slice, since a reload starts from a copy of the flags' values
// and must not write over the items that the running server has.
func (l list) add(items []string) {
	if len(items) > 0 {
		*l.items = slices.Concat(*l.items, items)
	}
}

func (l list) split(text string) []string {
	if l.itemsHoldCommas {
		return []string{text}
	}
	items := strings.Split(text, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

func (l list) guards(items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !l.isGuard(item) })
}

// AddGuards gives a flag the guards in text, which is its value in a layer that a
// stronger one overrides. Most flags have none.
func AddGuards(value pflag.Value, text string) {
	if l, ok := value.(list); ok {
		l.add(l.guards(l.split(text)))
	}
}

// Guards returns the guards among a flag's items.
func Guards(value pflag.Value) []string {
	if l, ok := value.(list); ok {
		return l.guards(*l.items)
	}
	return nil
}

// IsList reports whether a flag may be repeated.
func IsList(value pflag.Value) bool {
	switch value.(type) {
	case list, pflag.SliceValue:
		return true
	}
	return false
}

// Items returns the items of a flag that may be repeated, or the value of another.
func Items(value pflag.Value) []string {
	switch v := value.(type) {
	case list:
		return *v.items
	case pflag.SliceValue:
		return v.GetSlice()
	}
	return []string{value.String()}
}

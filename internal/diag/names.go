package diag

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Names turns the options that advice names, such as Options.Limits.Calls, into what
// the operator sets them with, such as --max-calls. The zero value changes nothing.
type Names struct{ replacer *strings.Replacer }

// NewNames returns the Names that give each option of words its word.
func NewNames(words map[string]string) Names {
	if len(words) == 0 {
		return Names{}
	}
	// A replacer takes the first that matches, and one option's name may start another's.
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	var pairs []string
	for _, option := range slices.SortedFunc(maps.Keys(words), longestFirst) {
		pairs = append(pairs, option, words[option])
	}
	return Names{strings.NewReplacer(pairs...)}
}

// In returns text in the operator's words.
func (n Names) In(text string) string {
	if n.replacer == nil {
		return text
	}
	return n.replacer.Replace(text)
}

// InErrors returns copies of errs in the operator's words.
func (n Names) InErrors(errs List) List {
	if n.replacer == nil {
		return errs
	}
	var renamed List
	for _, err := range errs {
		e := *err
		e.Message, e.Hint = n.In(e.Message), n.In(e.Hint)
		renamed = append(renamed, &e)
	}
	return renamed
}

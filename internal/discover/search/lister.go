package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
)

// A lister is a read that returns many records of one kind.
type lister struct {
	*entry

	// scope has the stems of the route's other words, which narrow the kind.
	scope []string
	// needs are the required arguments, apart from a search's text.
	needs []*schema.Field
	// search reports that it takes text to look for.
	search bool
}

// listers holds those of one API, by the shape of their routes and by the noun
// for their records.
type listers struct {
	byShape map[string]*lister
	byNoun  map[string][]*lister

	// general is a search for several kinds of record at once, if there is one.
	general *lister

	// adders are the writes that put something new at the end of their route.
	adders map[*schema.Operation]bool
}

// listStems say that a route lists, and not what.
const listStems = "list search find get queri lookup index json"

func newListers(entries []entry) *listers {
	ls := &listers{byShape: map[string]*lister{}, byNoun: map[string][]*lister{}, adders: map[*schema.Operation]bool{}}
	known := map[string][]string{}
	stems := func(text string) []string {
		if _, ok := known[text]; !ok {
			known[text] = nounStems(text)
		}
		return known[text]
	}
	for i := range entries {
		e := &entries[i]
		if e.action&creates != 0 && strings.HasPrefix(e.op.Def.Origin, "PUT ") {
			ls.adders[e.op] = true
		}
		if e.op.IsRead() && len(e.route) > 0 && !e.route.picksOne() && e.op.Def.Deprecation == "" {
			ls.add(e, stems)
		}
	}
	return ls
}

// newLister also returns the stems of the noun for the lister's records.
func newLister(e *entry, stems func(string) []string) (l *lister, noun []string) {
	l = &lister{entry: e}
	for _, s := range e.route {
		if s.parameter {
			continue
		}
		l.search = l.search || slices.Contains(stems(s.text), "search")
		if said := without(stems(s.text), listStems); len(said) > 0 {
			l.scope, noun = append(l.scope, noun...), said
		}
	}
	for _, arg := range e.op.Field.Args {
		if arg.Required() && (e.route.has(arg) || !l.search || isID(stems(arg.Name))) {
			l.needs = append(l.needs, arg)
		}
	}
	return l, noun
}

func (ls *listers) add(e *entry, stems func(string) []string) {
	l, noun := newLister(e, stems)
	result := e.op.Field.Type
	if l.search && noun == nil && len(l.needs) == 0 {
		ls.general = cmp.Or(ls.general, l)
		for _, field := range result.Named().Fields {
			if returnsMany(field.Type) {
				ls.file(l, stems(field.Name))
			}
		}
	}
	if !returnsMany(result) {
		return
	}
	ls.byShape[e.route.shape()] = l
	ls.file(l, noun)
	// A page may call its records by another name than the route does.
	if inner := wrapped(result.Named()); inner != nil && !isList(result) && len(e.route) == 1 && len(noun) == 1 {
		ls.file(l, stems(inner.Name))
	}
}

func (ls *listers) file(l *lister, noun []string) {
	if key := strings.Join(noun, " "); key != "" && !slices.Contains(ls.byNoun[key], l) {
		ls.byNoun[key] = append(ls.byNoun[key], l)
	}
}

// records returns the type of what l lists.
func (l *lister) records() *schema.Type {
	result := l.op.Field.Type
	if inner := wrapped(result.Named()); inner != nil && !isList(result) {
		return inner.Type.Named()
	}
	return result.Named()
}

// has reports whether l's records have a scalar field with one of the names.
func (l *lister) has(names ...string) bool {
	return slices.ContainsFunc(l.records().Fields, func(f *schema.Field) bool {
		return f.Type.Named().IsLeaf() && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, f.Name) })
	})
}

// returnsMany reports whether t may be a list or a page. One record that happens
// to hold a list has an id and more fields than a page.
func returnsMany(t *schema.Type) bool {
	named := t.Named()
	switch {
	case isList(t):
		return true
	case named.IsLeaf():
		return named.Name == "JSON"
	case named.Field("id") != nil && wrapped(named) == nil:
		return false
	}
	return slices.ContainsFunc(named.Fields, func(f *schema.Field) bool { return isList(f.Type) })
}

// nounStems returns the stems of a name, with the endings that make another noun
// of one verb: assignees are not assignments, nor reviewers reviews.
func nounStems(name string) []string {
	l := english()
	var stems []string
	for word := range words(name) {
		for _, stem := range l.stems(word) {
			singular := strings.TrimSuffix(strings.ToLower(word), "s")
			for _, ending := range []string{"ee", "er", "ment", "ing"} {
				if strings.HasSuffix(singular, ending) && !strings.HasSuffix(stem, ending) {
					stem += ending
				}
			}
			stems = append(stems, stem)
		}
	}
	return stems
}

// without returns the stems that are not in a list separated by spaces.
func without(stems []string, list string) []string {
	return slices.DeleteFunc(slices.Clone(stems), func(stem string) bool { return isOneOf(stem, list) })
}

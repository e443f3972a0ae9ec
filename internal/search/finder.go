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

// finders holds the listers of an API, by the shape of their routes and by the
// noun for their records.
type finders struct {
	byShape map[string]*lister
	byNoun  map[string][]*lister

	// general is a search for several kinds of record at once, if there is one.
	general *lister
}

// listWords say that a route lists, and not what.
const listWords = "list search find get queri lookup index json"

func newFinders(entries []entry) *finders {
	f := &finders{byShape: map[string]*lister{}, byNoun: map[string][]*lister{}}
	stems := map[string][]string{}
	stemsOf := func(text string) []string {
		if _, ok := stems[text]; !ok {
			stems[text] = english().stems(text)
		}
		return stems[text]
	}
	for i := range entries {
		e := &entries[i]
		if e.op.IsRead() && len(e.route) > 0 && !e.route[len(e.route)-1].parameter && e.op.Def.Deprecation == "" {
			f.add(e, stemsOf)
		}
	}
	return f
}

func (f *finders) add(e *entry, stemsOf func(string) []string) {
	l, noun := &lister{entry: e}, []string(nil)
	for _, s := range e.route {
		if s.parameter {
			continue
		}
		stems := stemsOf(s.text)
		l.search = l.search || slices.Contains(stems, "search")
		if stems = withoutWords(stems, listWords); len(stems) > 0 {
			l.scope, noun = append(l.scope, noun...), stems
		}
	}
	for _, arg := range e.op.Field.Args {
		if arg.Required() && (e.route.has(arg) || !l.search || isID(stemsOf(arg.Name))) {
			l.needs = append(l.needs, arg)
		}
	}
	result := e.op.Field.Type
	if l.search && noun == nil {
		f.addGeneral(l, stemsOf)
	}
	if !returnsMany(result) {
		return
	}
	f.byShape[e.route.shape()] = l
	f.file(l, noun)
	// A page may call its records by another name than the route does.
	if inner := wrapped(result.Named()); inner != nil && !isList(result) && len(e.route) == 1 && len(noun) == 1 {
		f.file(l, stemsOf(inner.Name))
	}
}

// addGeneral files a search that names no kind of record under each kind in its result.
func (f *finders) addGeneral(l *lister, stemsOf func(string) []string) {
	if len(l.needs) > 0 {
		return
	}
	f.general = cmp.Or(f.general, l)
	for _, field := range l.op.Field.Type.Named().Fields {
		if returnsMany(field.Type) {
			f.file(l, stemsOf(field.Name))
		}
	}
}

func (f *finders) file(l *lister, noun []string) {
	if key := strings.Join(noun, " "); key != "" && !slices.Contains(f.byNoun[key], l) {
		f.byNoun[key] = append(f.byNoun[key], l)
	}
}

// returnsMany reports whether t is a list or a page. One record that happens to
// hold a list has an id, which a page has not.
func returnsMany(t *schema.Type) bool {
	if isList(t) {
		return true
	}
	named := t.Named()
	if named.IsLeaf() {
		return named.Name == "JSON"
	}
	if named.Field("id") != nil && wrapped(named) == nil {
		return false
	}
	return slices.ContainsFunc(named.Fields, func(f *schema.Field) bool { return isList(f.Type) })
}

// idWords end the name of an argument that identifies a record.
const idWords = "id uuid guid gid sid uid pk identifi number slug key name sha token code"

func isID(stems []string) bool {
	return len(stems) > 0 && isOneOf(stems[len(stems)-1], "id uuid guid gid sid uid pk identifi")
}

func withoutWords(stems []string, list string) []string {
	return slices.DeleteFunc(slices.Clone(stems), func(stem string) bool { return isOneOf(stem, list) })
}

// Finder returns the read that finds a value for arg, a required argument of op
// that identifies a record: a list or a search of such records which needs no
// more than op's other arguments. It returns nil unless one clearly does.
func (x *Index) Finder(op *schema.Operation, arg *schema.Field) *schema.Operation {
	if l := x.finders().find(op, arg, false); l != nil {
		return l.op
	}
	return nil
}

// find prefers the collection that op's route passes through or, if byName is
// set, a search.
func (f *finders) find(op *schema.Operation, arg *schema.Field, byName bool) *lister {
	if name := arg.Type.Named().Name; !isOneOf(name, "String Int ID UUID Float JSON") {
		return nil
	}
	r := routeOf(op)
	at := r.indexOf(arg)
	var parent *lister
	if at > 0 && !r[at-1].parameter {
		if l := f.byShape[r[:at].shape()]; l != nil && l.op != op && l.serves(op, r[:at], arg) && namesMember(arg, l) {
			parent = l
		}
	}
	if parent != nil && !byName {
		return parent
	}
	named := f.byArgument(op, r, arg)
	if parent != nil && (named == nil || !named.search) {
		return parent
	}
	return named
}

// namesMember reports whether arg, which follows l's route in a path, picks one
// of its records. In /repos/{owner} it does not.
func namesMember(arg *schema.Field, l *lister) bool {
	stems := english().stems(arg.Name)
	if len(stems) == 0 {
		return false
	}
	last := stems[len(stems)-1]
	if isOneOf(last, idWords) || last == "index" || slices.Contains(english().stems(l.route.head()), last) {
		return true
	}
	records := l.op.Field.Type.Named()
	if inner := wrapped(records); inner != nil && !isList(l.op.Field.Type) {
		records = inner.Type.Named()
	}
	field := records.Field(arg.Name)
	return field != nil && field.Type.Named().IsLeaf() || last == "usernam"
}

// byArgument finds a lister of the noun that an argument is named after.
func (f *finders) byArgument(op *schema.Operation, r route, arg *schema.Field) *lister {
	noun, before := nounOfArgument(r, arg)
	context := english().stems(before.shape())
	var found []*lister
	for _, l := range f.byNoun[strings.Join(noun, " ")] {
		inScope := !slices.ContainsFunc(l.scope, func(stem string) bool { return !slices.Contains(context, stem) })
		if l.op != op && (inScope || l.callers && len(l.route) == 2) && l.serves(op, before, arg) {
			found = append(found, l)
		}
	}
	if len(found) == 0 {
		return nil
	}
	l := slices.MinFunc(found, func(a, b *lister) int {
		return cmp.Or(cmp.Compare(len(b.needs), len(a.needs)), cmp.Compare(a.order(), b.order()), cmp.Compare(len(a.route), len(b.route)))
	})
	if at := r.indexOf(arg); at >= 0 && l.op.Def.Path != "" && !sharesRoot(l, r[:at], noun) {
		return nil
	}
	return l
}

// sharesRoot reports whether l can list what sits below parent. A noun deep in
// one part of an API need not be the same thing as at its top: the keys of a
// repository are not the user's keys.
func sharesRoot(l *lister, parent route, noun []string) bool {
	if len(parent) == 0 {
		return true
	}
	root := english().stems(parent[0].text)
	return slices.Equal(root, noun) || len(l.scope) > 0 && !l.callers || isOneOf(strings.Join(noun, " "), "user organ")
}

// order puts the caller's own records first, then searches, then plain lists.
func (l *lister) order() int {
	switch {
	case l.search:
		return 0
	case l.callers:
		return 2
	}
	return 1
}

// nounOfArgument returns the stems of what an argument identifies, and the part
// of the route that comes before it.
func nounOfArgument(r route, arg *schema.Field) (noun []string, before route) {
	noun, before = english().stems(arg.Name), r
	at := r.indexOf(arg)
	if at >= 0 {
		before = r[:at]
	}
	if last := len(noun) - 1; last >= 0 && (isID(noun) || at >= 0 && isOneOf(noun[last], idWords)) {
		noun = noun[:last]
	}
	if len(noun) == 0 && isID(english().stems(arg.Name)) && (at < 0 || at > 0 && !r[at-1].parameter) {
		noun = withoutWords(english().stems(before.head()), listWords+" delet updat remov")
	}
	return noun, before
}

// serves reports whether a caller of op has all that l needs, without arg.
func (l *lister) serves(op *schema.Operation, before route, arg *schema.Field) bool {
	for _, need := range l.needs {
		if at := l.route.indexOf(need); at >= 0 {
			if at >= len(before) || l.route[:at+1].shape() != before[:at+1].shape() {
				return false
			}
		} else if need.Name == arg.Name || !slices.ContainsFunc(op.Field.Args, func(a *schema.Field) bool { return a.Name == need.Name }) {
			return false
		}
	}
	return true
}

package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
)

// The last stem in the name of an argument that identifies a record: always, and
// in a path.
const (
	idStems  = "id uuid guid gid sid uid pk identifier"
	keyStems = idStems + " number index slug key name usernam sha token code"
)

func isID(stems []string) bool { return len(stems) > 0 && isOneOf(stems[len(stems)-1], idStems) }

// Finder returns the read that finds a value for arg, a required argument of op
// that identifies a record: a list or a search of such records which does not
// itself need one. It returns nil unless one clearly does.
func (x *Index) Finder(op *schema.Operation, arg *schema.Field) *schema.Operation {
	key := argument{op, arg}
	known, ok := x.finders.Load(key)
	if !ok {
		var finder *schema.Operation
		if l := x.listers().find(op, arg, &query{}); l != nil {
			finder = l.op
		}
		known, _ = x.finders.LoadOrStore(key, finder)
	}
	return known.(*schema.Operation)
}

type argument struct {
	op  *schema.Operation
	arg *schema.Field
}

// A need is an argument whose value has to be found.
type need struct {
	argument
	stems []string

	// before is the part of the route that leads to the argument, or all of it.
	before route
	inPath bool
}

// find prefers the collection that op's route passes through unless q speaks of
// the caller's own records or calls one by name, which takes a search.
func (ls *listers) find(op *schema.Operation, arg *schema.Field, q *query) *lister {
	n := &need{argument: argument{op, arg}, stems: nounStems(arg.Name), before: routeOf(op)}
	if t := arg.Type.Named(); len(n.stems) == 0 || !isOneOf(t.Name, "String Int ID UUID Float JSON") {
		return nil
	}
	if at := n.before.indexOf(arg); at >= 0 {
		if at == len(n.before)-1 && ls.adders[op] {
			return nil // The collection does not hold what is being added to it.
		}
		n.before, n.inPath = n.before[:at], true
	}
	named := ls.named(n)
	for _, l := range named {
		if q.ofCaller && l.ofCaller {
			return l
		}
	}
	parent := ls.parent(n)
	if len(named) > 0 && (parent == nil || q.hasProperName && named[0].search) {
		return named[0]
	}
	return cmp.Or(parent, ls.only(n))
}

// parent returns the collection of which the argument picks a member.
func (ls *listers) parent(n *need) *lister {
	l := ls.byShape[n.before.shape()]
	if !n.inPath || l == nil || n.isCircular(l) {
		return nil
	}
	// In /repos/{owner} the argument is no member of the collection.
	last := n.stems[len(n.stems)-1]
	if isOneOf(last, keyStems) || slices.Contains(nounStems(l.route.head()), last) || l.has(n.arg.Name) {
		return l
	}
	return nil
}

// named returns the listers of the noun that the argument is named after which
// need nothing that the operation does not, the most specific first.
func (ls *listers) named(n *need) []*lister {
	noun := n.noun()
	context := nounStems(n.before.shape())
	var found []*lister
	for _, l := range ls.byNoun[noun] {
		inScope := !slices.ContainsFunc(l.scope, func(stem string) bool { return !slices.Contains(context, stem) })
		if (inScope || l.ofCaller && len(l.route) == 2) && n.canCall(l) && n.isListedBy(l, noun) {
			found = append(found, l)
		}
	}
	slices.SortStableFunc(found, func(a, b *lister) int {
		return cmp.Or(len(b.needs)-len(a.needs), a.preference()-b.preference(), len(a.route)-len(b.route))
	})
	return found
}

// only returns the one lister of the argument's noun in its part of the API,
// though it needs another id: /projects/{id}/sections for /sections/{id}.
func (ls *listers) only(n *need) *lister {
	noun := n.noun()
	if !n.inPath || len(n.before) == 0 || !isID(n.stems) || noun != n.collection() {
		return nil
	}
	root := n.before[:len(n.before)-1].shape() + "/"
	found := slices.DeleteFunc(slices.Clone(ls.byNoun[noun]), func(l *lister) bool {
		return !strings.HasPrefix(l.route.shape(), root) || n.isCircular(l)
	})
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// preference puts searches first, then the caller's own records, then the rest.
func (l *lister) preference() int {
	switch {
	case l.search:
		return 0
	case l.ofCaller:
		return 1
	}
	return 2
}

// noun returns the stems of what the argument identifies, or "".
func (n *need) noun() string {
	last := len(n.stems) - 1
	switch {
	case last == 0 && isID(n.stems):
		return n.collection()
	case n.stems[last] == "usernam":
		return "user"
	case isID(n.stems), n.inPath && isOneOf(n.stems[last], keyStems):
		return strings.Join(n.stems[:last], " ")
	case n.inPath, !isOneOf(n.stems[last], keyStems) && n.isDescribedAsID():
		return strings.Join(n.stems, " ")
	}
	return ""
}

// collection returns the stems of the segment just before the argument, or "".
func (n *need) collection() string {
	if n.before.picksOne() {
		return ""
	}
	return strings.Join(without(nounStems(n.before.head()), listStems+" delet updat remov"), " ")
}

func (n *need) isDescribedAsID() bool {
	return slices.ContainsFunc(nounStems(withoutMarkup(n.arg.Description, inputTextBytes)), func(stem string) bool {
		return isOneOf(stem, idStems)
	})
}

// isListedBy reports whether l's records, which go by the same noun, are those
// that the argument picks from. A noun deep in one part of an API need not be
// the same thing as at its top: a repository's keys are not the caller's keys.
func (n *need) isListedBy(l *lister, noun string) bool {
	if last := n.stems[len(n.stems)-1]; isOneOf(last, "sha slug number") && !l.has(last, n.arg.Name) {
		return false
	}
	if !n.inPath || len(n.before) == 0 || len(l.scope) > 0 && !l.ofCaller {
		return true
	}
	return noun == "user" || noun == strings.Join(nounStems(n.before[0].text), " ")
}

// isCircular reports whether l cannot be called without the argument.
func (n *need) isCircular(l *lister) bool {
	return l.op == n.op || slices.ContainsFunc(l.needs, func(f *schema.Field) bool {
		at := l.route.indexOf(f)
		return f.Name == n.arg.Name || at >= 0 && l.route[:at].shape() == n.before.shape() && n.inPath
	})
}

// canCall reports whether the operation's other arguments are all that l needs.
func (n *need) canCall(l *lister) bool {
	lacks := func(f *schema.Field) bool {
		if at := l.route.indexOf(f); at >= 0 {
			return at >= len(n.before) || l.route[:at+1].shape() != n.before[:at+1].shape()
		}
		return !slices.ContainsFunc(n.op.Field.Args, func(arg *schema.Field) bool { return arg.Name == f.Name })
	}
	return !n.isCircular(l) && !slices.ContainsFunc(l.needs, lacks)
}

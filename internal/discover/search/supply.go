package search

import (
	"slices"

	"github.com/skein-mcp/skein/internal/schema"
)

// withSuppliers turns matches into hits, and adds the step that a request leaves
// unsaid: the read that finds an id which the best of them need.
func (x *Index) withSuppliers(matches []match, q *query) []Hit {
	hits := make([]Hit, len(matches))
	for i, m := range matches {
		hits[i].Operation = x.entries[m.entry].op
	}
	// A proper name has to be looked up, so its search comes early.
	considered, place, most := 1, 4, 1
	if q.hasProperName {
		considered, place, most = 3, 2, 2
	}
	for _, m := range matches[:min(len(matches), considered)] {
		supplier, ok := x.supplier(x.entries[m.entry].op, q)
		if !ok || most == 0 {
			continue
		}
		same := func(hit Hit) bool { return hit.Operation == supplier.Operation }
		place = min(place, len(hits))
		if !slices.ContainsFunc(hits[:place], same) {
			hits = slices.Insert(slices.DeleteFunc(hits, same), place, supplier)
			place, most = place+2, most-1
		}
	}
	return hits
}

// supplier returns a hit for the finder of the first id that op needs.
func (x *Index) supplier(op *schema.Operation, q *query) (Hit, bool) {
	ls := x.listers()
	for _, arg := range op.Field.Args {
		if !arg.Required() || !isID(nounStems(arg.Name)) {
			continue
		}
		l := ls.find(op, arg, q)
		if l == nil && q.hasProperName {
			l = ls.general
		}
		if l != nil && l.op != op {
			return Hit{Operation: l.op, Supplies: arg.Name}, true
		}
	}
	return Hit{}, false
}

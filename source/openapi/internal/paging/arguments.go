package paging

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
)

// Arguments returns [graph.Operation.Paging] for a pager, which may be nil.
func (p *Pager) Arguments() *graph.Paging {
	if p == nil {
		return nil
	}
	var found graph.Paging
	for _, q := range p.params {
		if q.arg == undeclared {
			continue
		}
		switch {
		case q.role == pageSize && (q == p.size || q.isSurelySize):
			found.Sizes = append(found.Sizes, p.pathOf(q))
		case p.isPosition(q):
			found.Positions = append(found.Positions, p.pathOf(q))
		}
	}
	if found.Sizes == nil && found.Positions == nil {
		return nil
	}
	return &found
}

func (p *Pager) pathOf(q *param) []string {
	return append([]string{p.endpoint.Operation.Args[q.arg].Name}, q.path...)
}

// isPosition reports whether q says where a page starts, rather than which items are in the list.
func (p *Pager) isPosition(q *param) bool {
	if q.role == bound {
		// It takes the cursor that the reply is described to have, if nothing else does.
		mayTakeCursor := slices.Contains([]string{"after", "token", "position"}, q.name) && !q.numeric()
		return mayTakeCursor && p.declaresCursor && !p.hasPosition && !saysTime().MatchString(q.field.Description)
	}
	// Text that is called a page may be a title.
	mayBeTitle := q.role == pageNumber && !q.numeric() && !q.byDefault.known && p.size == nil && !p.declaresNext && p.rule.Style == ""
	return q.role.movesPage() && !mayBeTitle
}

// MayHaveArguments reports, at little cost, whether some argument of an operation could be
// for its pages. It lets a large description load without a pager for each operation.
func MayHaveArguments(e Endpoint) bool {
	for i, arg := range e.Operation.Args[:min(len(e.Operation.Args), len(e.Places))] {
		if mayHaveRole(e.Places[i].Name, arg, 0) {
			return true
		}
	}
	return false
}

func mayHaveRole(name string, f *graph.Field, depth int) bool {
	folded := appendFolded(make([]byte, 0, 64), leafOf(withoutVendor(name)))
	if byName := roles[string(folded)]; byName != noRole || roleByDescription(string(folded), f) != noRole {
		return true
	}
	if depth == 0 && roles[roleName(name)] != noRole {
		return true
	}
	t := f.Type.Nullable()
	if t.Kind != graph.Input || depth == deepestField {
		return false
	}
	return slices.ContainsFunc(t.Fields, func(inner *graph.Field) bool {
		// Only the fields of a body, or of an object about pages, go by their own names.
		mayGoByName := name == "" || aboutPages(string(folded))
		return (mayGoByName || aboutPages(fold(inner.Name))) && (mayHaveRole(inner.Name, inner, depth+1) || roles[string(folded)+fold(inner.Name)] != noRole)
	})
}

package schema

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// OfferRules lets each graph that has [graph.Graph.Relate] apply the relation rules about its
// types. It changes those graphs, and takes from the policy the rules that they have applied.
func OfferRules(graphs []*graph.Graph, policy *Policy) {
	relates := func(g *graph.Graph) bool { return g.Relate != nil }
	if len(policy.Relations) == 0 || !slices.ContainsFunc(graphs, relates) {
		return
	}
	l := newLayout(graphs, policy.Mounts)
	named, types, reads := nameTypes(l), map[string]*graph.Type{}, map[string]*graph.Operation{}
	for t := range named.of {
		types[named.name(t)] = t
	}
	for _, op := range l.ops {
		if op.def.Effect == graph.Read {
			reads[op.address] = op.def
		}
	}
	offered := make([]graph.RelationRule, len(policy.Relations))
	for i, rule := range policy.Relations {
		if rule.isWellFormed() {
			offered[i] = graph.RelationRule{On: types[rule.Type], Field: rule.Field, Operation: reads[rule.Operation], Args: rule.Args, Rename: rule.Rename, Drop: rule.Drop}
		}
	}
	isTaken := make([]bool, len(offered))
	for _, g := range graphs {
		if !relates(g) {
			continue
		}
		related, taken := g.Relate(offered)
		if related != nil {
			g.Operations, g.Executor, g.Relate = related.Operations, related.Executor, nil
		}
		for i := range taken {
			isTaken[i] = isTaken[i] || taken[i]
		}
	}
	var left []RelationRule
	for i, rule := range policy.Relations {
		if !isTaken[i] {
			left = append(left, rule)
		}
	}
	policy.Relations = left
}

// doesOneThing reports whether a rule has just one of an operation, a new name and a drop.
func (r RelationRule) doesOneThing() bool {
	adds, renames := r.Operation != "", r.Rename != ""
	if r.Drop {
		return !adds && !renames
	}
	return adds != renames
}

func (r RelationRule) isWellFormed() bool {
	return r.doesOneThing() && names.IsLegal(r.Field) && (r.Rename == "" || names.IsLegal(r.Rename))
}

// A Link is a field that its source answers itself, on evidence that the operator should see.
type Link struct {
	On        *Type
	Field     *Field
	Operation *Operation
}

// Links returns the exposed fields that have [graph.Field.Evidence], in the order of their types' names.
func (s *Schema) Links() []Link {
	exposed := map[*graph.Operation]*Operation{}
	for _, op := range s.Operations {
		exposed[op.Def] = op
	}
	var links []Link
	for _, t := range s.Types {
		for _, f := range t.Fields {
			if f.isLink() && exposed[f.via()] != nil {
				links = append(links, Link{t, f, exposed[f.via()]})
			}
		}
	}
	return links
}

func (f *Field) isLink() bool { return f != nil && f.Def != nil && f.Def.Evidence != "" }

package schema

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// typeNames holds the name of every type that any operation reaches. It
// ignores the policy, so a filter never renames a type.
type typeNames struct {
	of      map[*graph.Type]int // index in claims
	domains map[*Domain]int     // of the query type; the mutation type is next
	claims  []claim

	resolvers map[*graph.Type][]*graph.Relation

	// subjects are gathered on the way, which spares a second walk.
	subjects subjectsByGraph

	// graph is the one being visited, and prefix its mount's.
	graph  *graph.Graph
	prefix string
}

var reservedTypeNames = func() map[string]bool {
	reserved := map[string]bool{"Query": true, "Mutation": true, "Subscription": true}
	for t := range sharedScalars {
		reserved[t.Name] = true
	}
	return reserved
}()

func nameTypes(l *layout) *typeNames {
	n := &typeNames{resolvers: findResolvers(l.graphs), subjects: subjectsByGraph{}, of: map[*graph.Type]int{}, domains: map[*Domain]int{}}
	for _, d := range l.domains {
		n.domains[d] = len(n.claims)
		for _, kind := range []string{"Query", "Mutation"} {
			c := claim{name: kind}
			if d != l.root {
				c = claim{name: names.Legal(names.Pascal(d.Address)) + kind, rank: rankDerived, key: d.Address}
			}
			n.claims = append(n.claims, c)
		}
	}
	for _, op := range l.ops {
		n.graph, n.prefix = op.graph, op.mount.prefix()
		n.visitOperation(op.def)
	}
	settleClaims(n.claims)
	return n
}

func (n *typeNames) visitOperation(op *graph.Operation) {
	n.visitField(&graph.Field{Type: op.Result, Args: op.Args, Subjects: op.Subjects})
}

func (n *typeNames) visitField(f *graph.Field) {
	if len(f.Subjects) > 0 || f.Via != nil {
		n.subjects.add(n.graph, f.Subjects)
	}
	n.visit(f.Type)
	for _, arg := range f.Args {
		n.visitField(arg)
	}
}

// sharedID starts the ID of a type that several graphs have in common.
const sharedID = "skein:"

func (n *typeNames) visit(t *graph.Type) {
	t = t.Named()
	_, seen := n.of[t]
	if seen || t.Kind == graph.Scalar && sharedScalars[t] != nil {
		return
	}
	c := claimFor(t.Name, t.ID)
	if n.prefix != "" && !strings.HasPrefix(t.ID, sharedID) {
		c.name, c.key = names.Legal(n.prefix)+"_"+c.name, n.prefix+" "+c.key
	}
	if reservedTypeNames[c.name] {
		c.name, c.rank = c.name+"Type", rankAltered
	} else if strings.HasPrefix(c.name, ownTypePrefix) {
		c.name, c.rank = "Api"+c.name, rankAltered
	}
	if t.Derived {
		c.rank = rankDerived
	}
	n.of[t] = len(n.claims)
	n.claims = append(n.claims, c)
	for _, f := range t.Fields {
		n.visitField(f)
	}
	for i := range t.Values {
		if subjects := t.Values[i].Subjects; len(subjects) > 0 {
			n.subjects.add(n.graph, subjects)
		}
	}
	for _, resolver := range n.resolvers[t] {
		n.visitOperation(resolver.Operation)
	}
	for _, related := range slices.Concat(t.Interfaces, t.Members) {
		n.visit(related)
	}
}

// name returns the name of t. A type that no source's operation reaches is one
// of Skein's own.
func (n *typeNames) name(t *graph.Type) string {
	if i, ok := n.of[t]; ok {
		return n.claims[i].name
	}
	return ownTypeName(t)
}

// original returns the name of the type that t is a variant of, or else its own.
func (n *typeNames) original(t *Type) string {
	if t.Def == nil || t.Def.VariantOf == nil {
		return t.Name
	}
	return n.name(t.Def.VariantOf)
}

func (n *typeNames) domain(d *Domain) (query, mutation string) {
	i := n.domains[d]
	return n.claims[i].name, n.claims[i+1].name
}

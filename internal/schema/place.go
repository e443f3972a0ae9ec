package schema

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// placed is an operation with its address, whether or not it is exposed.
type placed struct {
	def           *graph.Operation
	graph         *graph.Graph
	mount         *Mount
	domain        *Domain
	name, address string

	// lenses has that of the schema's policy and then that of the mount's, if the
	// graph has subjects.
	lenses []*lens
}

// A layout gives every operation its address. It ignores the policy, so a
// filter never renames anything.
type layout struct {
	graphs    []*graph.Graph
	root      *Domain
	domains   []*Domain // parents first
	byAddress map[string]*Domain
	ops       []*placed
	warnings  []string
	absent    absent
	lenses    map[*graph.Graph][]*lens

	// clashes are collisions in the operator's own code.
	clashes []error
}

func newLayout(graphs []*graph.Graph, mounts map[*graph.Graph]*Mount) *layout {
	root := &Domain{}
	l := &layout{graphs: graphs, root: root, domains: []*Domain{root}, byAddress: map[string]*Domain{}, absent: findAbsent(graphs, mounts)}
	members := map[*Domain][]*placed{}
	for _, g := range graphs {
		m := mounts[g]
		for _, def := range g.Operations {
			op := &placed{def: def, graph: g, mount: m, domain: l.domain(m.within(def.Domain))}
			l.ops = append(l.ops, op)
			members[op.domain] = append(members[op.domain], op)
		}
		for _, d := range g.Domains {
			l.describe(graph.Domain{Path: m.within(d.Path), Description: d.Description})
		}
		if m.prefix() != "" {
			l.describe(graph.Domain{Path: m.within(nil), Description: cmp.Or(g.Description, g.Title)})
		}
	}
	for _, d := range l.domains {
		// A source with no domains is GraphQL itself, whose two roots may use one name.
		var rootWrites []*placed
		l.nameOperations(d, slices.DeleteFunc(members[d], func(op *placed) bool {
			apart := len(op.def.Domain) == 0 && op.def.Effect != graph.Read
			if apart {
				rootWrites = append(rootWrites, op)
			}
			return apart
		}))
		if rootWrites != nil {
			l.nameOperations(d, rootWrites)
		}
	}
	return l
}

func domainName(parent *Domain, raw string) string {
	name := names.Legal(raw)
	if parent.Parent == nil && name == OwnDomain {
		return name + "_" + names.Suffix(raw)
	}
	return name
}

// domain returns the domain at path, making it if need be. Paths that differ
// only in characters that GraphQL cannot spell share a domain.
func (l *layout) domain(path []string) *Domain {
	d := l.root
	for _, raw := range path {
		name := domainName(d, raw)
		address := d.AddressOf(name)
		child := l.byAddress[address]
		if child == nil {
			child = &Domain{Name: name, Address: address, Parent: d}
			l.byAddress[address] = child
			l.domains = append(l.domains, child)
			d.Children = append(d.Children, child)
		}
		d = child
	}
	return d
}

func (l *layout) describe(described graph.Domain) {
	d := l.root
	for _, raw := range described.Path {
		if d = l.byAddress[d.AddressOf(domainName(d, raw))]; d == nil {
			return
		}
	}
	if d.Description == "" {
		d.Description = described.Description
	}
}

// nameOperations names the operations of one domain. Reads, writes and
// subdomains share one scope, because they share addresses.
func (l *layout) nameOperations(d *Domain, ops []*placed) {
	claims := make([]claim, 0, len(ops)+len(d.Children)+1)
	for _, op := range ops {
		claims = append(claims, claimFor(op.def.Name, op.mount.about(op.def.Origin)))
	}
	for _, child := range d.Children {
		claims = append(claims, claim{name: child.Name, key: "the domain " + child.Address})
	}
	if d == l.root {
		claims = append(claims, claim{name: OwnDomain, key: "Skein's own field"})
	}
	for _, c := range settle(claims) {
		winner, loser := claims[c.winner], claims[c.loser]
		if ops[c.loser].graph.Owned {
			l.clashes = append(l.clashes, fmt.Errorf("%s and %s both become %s; give one another name", winner.key, loser.key, d.AddressOf(winner.name)))
		}
		l.warnings = append(l.warnings, fmt.Sprintf(
			"%s and %s both become %s, so the second is %s; to choose its name, give it another in the description",
			winner.key, loser.key, d.AddressOf(winner.name), d.AddressOf(loser.name)))
	}
	for i, op := range ops {
		op.name = claims[i].name
		op.address = d.AddressOf(op.name)
	}
}

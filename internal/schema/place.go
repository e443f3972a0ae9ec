package schema

import (
	"fmt"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/names"
)

// placed is an operation with its address, whether or not it is exposed.
type placed struct {
	def           *graph.Operation
	graph         *graph.Graph
	domain        *Domain
	name, address string
}

// A layout gives every operation its address. It ignores the policy, so a
// filter never renames anything.
type layout struct {
	root      *Domain
	domains   []*Domain // parents first
	byAddress map[string]*Domain
	ops       []*placed
	warnings  []string
}

func newLayout(graphs []*graph.Graph) *layout {
	root := &Domain{}
	l := &layout{root: root, domains: []*Domain{root}, byAddress: map[string]*Domain{}}
	members := map[*Domain][]*placed{}
	for _, g := range graphs {
		for _, def := range g.Operations {
			op := &placed{def: def, graph: g, domain: l.domain(def.Domain)}
			l.ops = append(l.ops, op)
			members[op.domain] = append(members[op.domain], op)
		}
		for _, d := range g.Domains {
			l.describe(d)
		}
	}
	for _, d := range l.domains {
		l.nameOperations(d, members[d])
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
		claims = append(claims, claimFor(op.def.Name, op.def.Origin))
	}
	for _, child := range d.Children {
		claims = append(claims, claim{name: child.Name, key: "the domain " + child.Address})
	}
	if d == l.root {
		claims = append(claims, claim{name: OwnDomain, key: "Skein's own field"})
	}
	for _, c := range settle(claims) {
		winner, loser := claims[c.winner], claims[c.loser]
		l.warnings = append(l.warnings, fmt.Sprintf(
			"%s and %s both become %s, so the second is %s; to choose its name, give it another in the description",
			winner.key, loser.key, d.AddressOf(winner.name), d.AddressOf(loser.name)))
	}
	for i, op := range ops {
		op.name = claims[i].name
		op.address = d.AddressOf(op.name)
	}
}

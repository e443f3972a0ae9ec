package schema

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// A candidate is an operation with its address, whether or not it is exposed.
type candidate struct {
	def           *graph.Operation
	graph         *graph.Graph
	mount         *Mount
	domain        *Domain
	name, address string
	instructions  string

	// views has that of the schema's policy, and then that of the mount's, if any.
	views []view
}

// A layout gives every operation its address. It ignores the policy, so a
// filter never renames anything.
type layout struct {
	graphs    []*graph.Graph
	root      *Domain
	domains   []*Domain // parents first
	byAddress map[string]*Domain
	ops       []*candidate
	warnings  []string
	absent    absentSources

	// faults are collisions among names that the operator chose.
	faults []error

	// policies has the schema's and then each mount's.
	policies     []*appliedPolicy
	visibilities map[*graph.Graph][]*visibility
}

func newLayout(graphs []*graph.Graph, mounts map[*graph.Graph]*Mount) *layout {
	root := &Domain{}
	l := &layout{graphs: graphs, root: root, domains: []*Domain{root}, byAddress: map[string]*Domain{}}
	// A source with no domains is GraphQL itself, whose two roots may use one name.
	// So its writes are named apart from the other members of their domain.
	members, rootWrites := map[*Domain][]*candidate{}, map[*Domain][]*candidate{}
	for _, g := range graphs {
		m := mounts[g]
		if g.Absent {
			l.absent = append(l.absent, m.legalPrefix())
		}
		for _, def := range g.Operations {
			op := &candidate{def: def, graph: g, mount: m, domain: l.domain(m.domainPath(def.Domain))}
			l.ops = append(l.ops, op)
			if len(def.Domain) == 0 && def.Effect != graph.Read {
				rootWrites[op.domain] = append(rootWrites[op.domain], op)
			} else {
				members[op.domain] = append(members[op.domain], op)
			}
		}
		for _, d := range g.Domains {
			l.describe(m.domainPath(d.Path), d.Description)
		}
		if m.prefix() != "" {
			l.describe(m.domainPath(nil), cmp.Or(g.Description, g.Title))
		}
	}
	for _, d := range l.domains {
		d.Description = WithOriginal(strings.Join(d.originals, ", "), d.Description)
		l.nameOperations(d, members[d])
		if rootWrites[d] != nil {
			l.nameOperations(d, rootWrites[d])
		}
	}
	l.checkMountNames(mounts)
	return l
}

func (l *layout) checkMountNames(mounts map[*graph.Graph]*Mount) {
	taken := map[string]bool{}
	for _, g := range l.graphs {
		m := mounts[g]
		if m == nil {
			continue
		}
		isBlank := !names.IsLegal(m.Name) && names.Pascal(m.Name) == ""
		if isBlank || taken[names.Legal(m.Name)] {
			l.faults = append(l.faults, fmt.Errorf("the source name %q is empty or is used twice; give each source its own", m.Name))
		}
		taken[names.Legal(m.Name)] = true
	}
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
		child.noteOriginal(raw)
		d = child
	}
	return d
}

func (l *layout) describe(path []string, description string) {
	d := l.root
	for _, raw := range path {
		d = l.byAddress[d.AddressOf(domainName(d, raw))]
		if d == nil {
			return
		}
	}
	d.Description = cmp.Or(d.Description, description)
}

// nameOperations names the operations of one domain. Reads, writes and
// subdomains share one scope, because they share addresses.
func (l *layout) nameOperations(d *Domain, ops []*candidate) {
	claims := make([]claim, 0, len(ops)+len(d.Children)+1)
	for _, op := range ops {
		c := claimFor(op.def.Name, op.mount.label(op.def.Origin))
		if op.def.Many {
			c.rank = rankDerived // The table many_books keeps update_many_books.
		}
		claims = append(claims, c)
	}
	for _, child := range d.Children {
		claims = append(claims, claim{name: child.Name, key: "the domain " + child.Address})
	}
	if d == l.root {
		claims = append(claims, claim{name: OwnDomain, key: "Skein's own field"})
	}
	for _, c := range settleClaims(claims) {
		winner, loser := claims[c.winner], claims[c.loser]
		if ops[c.loser].graph.Owned {
			l.faults = append(l.faults, fmt.Errorf("%s and %s both become %s; give one another name", winner.key, loser.key, d.AddressOf(winner.name)))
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

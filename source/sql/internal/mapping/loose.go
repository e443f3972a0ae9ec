package mapping

import (
	"maps"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A looseLink is one that the database does not declare, so that the operator may drop or rename it.
// It is in the catalog's terms, since it outlasts the mapping that it was made for.
type looseLink struct {
	name      string
	to        *catalog.Table
	near, far []*catalog.Column
	many      bool

	// key is the inferred foreign key, or nil if the operator has declared the link.
	key *catalog.ForeignKey
}

// linkLoosely gives a table its loose links, with names that its other fields have left free.
func (m *Mapping) linkLoosely(t *Table, taken map[string]bool) {
	t.fixedNames = maps.Clone(taken)
	if _, isEdited := m.loose[t.Table]; !isEdited {
		var links []looseLink
		for _, candidates := range m.candidates(t, true) {
			for i, name := range chooseNames(candidates, taken) {
				c := candidates[i]
				links = append(links, looseLink{name, c.Table.Table, c.Near, c.Far, c.Many, c.key})
			}
		}
		m.loose[t.Table] = links
	}
	for _, l := range m.loose[t.Table] {
		f := m.addLink(t, l.name, Link{Table: m.tables[l.to], Near: l.near, Far: l.far, Many: l.many})
		f.Evidence = "declared in the configuration, and run in the database"
		if l.key != nil {
			f.Evidence = "inferred from names and types: " + l.key.String()
		} else if !l.many {
			f.Via = m.tables[l.to].get
		}
	}
}

// Relate does the work of [graph.Graph.Relate]. It returns nil if the rules change nothing.
func (m *Mapping) Relate(rules []graph.RelationRule) (related *Mapping, taken []bool) {
	owners := map[*graph.Type]*Table{}
	for _, t := range m.tables {
		owners[t.row] = t
	}
	loose, isEdited := maps.Clone(m.loose), false
	dropped := map[*catalog.ForeignKey]bool{}
	taken = make([]bool, len(rules))
	for i, rule := range rules {
		t := owners[rule.On]
		if t == nil {
			continue
		}
		links := loose[t.Table]
		at := slices.IndexFunc(links, func(l looseLink) bool { return l.name == rule.Field })
		switch {
		case rule.Drop && at >= 0:
			dropped[links[at].key], links, taken[i] = true, without(links, rule.Field), true
		case rule.Rename != "" && at >= 0 && !t.fixedNames[rule.Rename]:
			renamed := links[at]
			renamed.name = rule.Rename
			links, taken[i] = append(without(without(links, rule.Field), rule.Rename), renamed), true
		case rule.Rename != "":
			links = without(links, rule.Rename)
		case !rule.Drop:
			// A relation replaces a link of its name, even if it cannot run in the database.
			links = without(links, rule.Field)
			if declared, fits := m.declare(t, rule); fits && !t.fixedNames[rule.Field] {
				links, taken[i] = append(links, declared), true
			}
		}
		isEdited = isEdited || taken[i] || len(links) != len(loose[t.Table])
		loose[t.Table] = links
	}
	if !isEdited {
		return nil, taken
	}
	// A key that is wrong one way is wrong the other.
	for t, links := range loose {
		loose[t] = slices.DeleteFunc(slices.Clone(links), func(l looseLink) bool { return l.key != nil && dropped[l.key] })
	}
	return newMapping(m.catalog, m.Limits, loose), taken
}

func without(links []looseLink, name string) []looseLink {
	return slices.DeleteFunc(slices.Clone(links), func(l looseLink) bool { return l.name == name })
}

// declare returns the link for a relation that is a join: one that fills the whole key of a get,
// or tests of equality in a list's where, from columns of the same types.
func (m *Mapping) declare(t *Table, rule graph.RelationRule) (link looseLink, fits bool) {
	op := m.Operations[rule.Operation]
	isWholeKey := op.Verb == Get && len(rule.Args) == len(op.Table.Key)
	if !isWholeKey && op.Verb != List || len(rule.Args) == 0 {
		return link, false
	}
	link = looseLink{name: rule.Field, to: op.Table.Table, many: op.Verb == List}
	for _, arg := range slices.Sorted(maps.Keys(rule.Args)) {
		near, far := columnCalled(t.Named, rule.Args[arg]), columnCalled(op.Table.Named, arg)
		if link.many {
			tested, isTest := strings.CutPrefix(arg, "where.")
			if !isTest {
				return link, false
			}
			far = columnCalled(op.Table.Tested, strings.TrimSuffix(tested, ".eq"))
		} else if !slices.Contains(op.Table.Key, far) {
			return link, false
		}
		// The engine knows when a secret may be a relation's key.
		if near == nil || far == nil || !near.Type.Joins(far.Type) || m.mayBeSecret(t, near) || m.mayBeSecret(op.Table, far) {
			return link, false
		}
		link.near, link.far = append(link.near, near), append(link.far, far)
	}
	return link, true
}

func (m *Mapping) mayBeSecret(t *Table, c *catalog.Column) bool {
	return m.Secrets[c] || t.Labels(c) != nil
}

// columnCalled returns the column with a name in GraphQL, or nil if there is not just one.
func columnCalled(columns map[string]*catalog.Column, name string) (found *catalog.Column) {
	for own, c := range columns {
		if names.Legal(own) != name {
			continue
		}
		if found != nil {
			return nil
		}
		found = c
	}
	return found
}

// isLooselyReferredTo reports whether a loose link leads to one row of a table.
func (m *Mapping) isLooselyReferredTo(t *Table) bool {
	for _, links := range m.loose {
		if slices.ContainsFunc(links, func(l looseLink) bool { return l.to == t.Table && !l.many }) {
			return true
		}
	}
	return false
}

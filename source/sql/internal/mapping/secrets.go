package mapping

import (
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// secretColumns returns the columns that hold nothing but secrets: those whose names
// say so, and those that refer to one of them.
func secretColumns(tables []*catalog.Table) map[*catalog.Column]bool {
	secrets := map[*catalog.Column]bool{}
	var mark func(t *catalog.Table, c *catalog.Column)
	mark = func(t *catalog.Table, c *catalog.Column) {
		if secrets[c] {
			return
		}
		secrets[c] = true
		for _, k := range t.Referrers {
			for i, target := range k.Targets {
				if target == c {
					mark(k.From, k.Columns[i])
				}
			}
		}
	}
	for _, t := range tables {
		for _, c := range t.Columns {
			place := secret.Place{}.Field(t.Name, c.Name)
			if holdsText(c.Type) && place.HidesText() || c.Type.Numeric() && place.HidesNumber() {
				mark(t, c)
			}
		}
	}
	return secrets
}

func holdsText(t *catalog.Type) bool {
	switch t.Kind {
	case catalog.Text, catalog.Other, catalog.Blob, catalog.UUID, catalog.JSON, catalog.Composite, catalog.Any:
		return true
	case catalog.Array:
		return holdsText(t.Elem)
	}
	return false
}

// Labels returns the columns that can say that a row's value of c is a secret, as the
// name of a setting does of its value.
func (t *Table) Labels(c *catalog.Column) []*catalog.Column {
	if !holdsText(c.Type) || !secret.IsPayload(c.Name) {
		return nil
	}
	var labels []*catalog.Column
	for _, other := range t.Columns {
		isPlain := other.Type.Kind == catalog.Bool || other.Type.Kind == catalog.Enum || holdsText(other.Type) && other.Type.Ordered()
		if isPlain && secret.IsLabel(other.Name) {
			labels = append(labels, other)
		}
	}
	return labels
}

// secrecy returns that of a field which shows a column, or an aggregate of it.
func (m *Mapping) secrecy(c *catalog.Column) graph.Secrecy {
	if m.Secrets[c] {
		return graph.Secret
	}
	return graph.NotSecret
}

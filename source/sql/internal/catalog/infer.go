package catalog

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/names"
)

// Joins reports whether a column of this type can be tested for equality with one of another,
// and means the same by it.
func (t *Type) Joins(other *Type) bool {
	isKey := t.Kind == Int || t.Kind == Text || t.Kind == UUID
	// A type from an extension, such as citext, has its schema in its name and an equality of its own.
	isOwn := strings.Contains(t.SQL, ".") || strings.Contains(other.SQL, ".")
	return isKey && t.Kind == other.Kind && t.Collation == other.Collation && !t.Dated() && !other.Dated() && (!isOwn || t.SQL == other.SQL)
}

// InferKeys adds the foreign keys that the tables do not declare, where names and types leave no doubt.
func (c *Catalog) InferKeys() {
	index := nameIndex{byName: map[scopedName][]*Table{}, byKey: map[scopedName][]*Table{}}
	for _, t := range c.Tables {
		if t.View {
			continue
		}
		name := scopedName{t.Schema, folded(t.Name)}
		index.byName[name] = append(index.byName[name], t)
		if len(t.Key) == 1 {
			key := scopedName{t.Schema, folded(t.Key[0].Name)}
			index.byKey[key] = append(index.byKey[key], t)
		}
	}
	for _, t := range c.Tables {
		for _, column := range t.Columns {
			if to := index.target(t, column); to != nil {
				(&ForeignKey{From: t, To: to, Columns: []*Column{column}, Targets: to.Key, Inferred: true}).Link()
			}
		}
	}
}

type scopedName struct{ schema, name string }

// A nameIndex has tables by their folded names, and by those of their keys.
type nameIndex struct{ byName, byKey map[scopedName][]*Table }

// folded makes one of customer_id, CustomerID and "customer id".
func folded(name string) string {
	return strings.ToLower(strings.Join(slices.Collect(names.Words(name)), ""))
}

var (
	// These come before "id" in names for a row's own id, or for one that another system gave.
	notTables = []string{"", "u", "uu", "gu", "ul", "o", "row", "external", "ext", "remote", "foreign", "legacy", "original", "public"}

	// Beside owner_id, owner_type says which table it refers to, and owner_provider which system.
	qualifiers = []string{"type", "typeid", "kind", "class", "model", "table", "provider", "source", "system"}
)

// target returns the table whose key a column holds, or nil if there is any doubt.
func (x nameIndex) target(from *Table, c *Column) *Table {
	name := folded(c.Name)
	stem, isID := strings.CutSuffix(name, "id")
	isDeclared := slices.ContainsFunc(from.Keys, func(k *ForeignKey) bool { return slices.Contains(k.Columns, c) })
	if !isID || from.View || isDeclared || slices.Contains(notTables, stem) || isQualified(from, stem) {
		return nil
	}
	var candidates []*Table
	for _, form := range forms(stem) {
		candidates = append(candidates, x.byName[scopedName{from.Schema, form}]...)
	}
	if candidates == nil {
		// The key of customers may be cust_id, and that of chat_sessions session_id.
		candidates = slices.DeleteFunc(slices.Clone(x.byKey[scopedName{from.Schema, name}]), func(t *Table) bool { return !isShortFor(stem, t.Name) })
	}
	// orders.order_id is an order's own number, and not the way to another.
	if len(candidates) != 1 || candidates[0] == from {
		return nil
	}
	to := candidates[0]
	if len(to.Key) != 1 || to.Inherited || !c.Type.Joins(to.Key[0].Type) {
		return nil
	}
	key := folded(to.Key[0].Name)
	// If customers has a customer_id beside its key, either could be meant. And "paid" is not the id of a "pa".
	hasNamesake := slices.ContainsFunc(to.Columns, func(other *Column) bool { return folded(other.Name) == name })
	const shortestRunOn = 4
	isWordApart := len(slices.Collect(names.Words(c.Name))) > 1 || len(stem) >= shortestRunOn
	if key == name || key == "id" && !hasNamesake && isWordApart {
		return to
	}
	return nil
}

func isQualified(t *Table, stem string) bool {
	return slices.ContainsFunc(t.Columns, func(c *Column) bool {
		rest, hasStem := strings.CutPrefix(folded(c.Name), stem)
		return hasStem && slices.Contains(qualifiers, rest)
	})
}

func isShortFor(stem, table string) bool {
	words := slices.Collect(names.Words(table))
	if words == nil {
		return false
	}
	last := strings.ToLower(words[len(words)-1])
	return strings.HasPrefix(last, stem) || slices.Contains(forms(stem), last)
}

// forms returns a noun and what its plural may be. Each is there once.
func forms(noun string) []string {
	all := []string{noun, noun + "s"}
	for _, ending := range [][2]string{
		{"s", "ses"}, {"x", "xes"}, {"z", "zes"}, {"h", "hes"}, {"o", "oes"}, {"y", "ies"}, {"is", "es"},
		{"f", "ves"}, {"fe", "ves"}, {"person", "people"}, {"child", "children"},
	} {
		if start, hasEnding := strings.CutSuffix(noun, ending[0]); hasEnding {
			all = append(all, start+ending[1])
		}
	}
	return all
}

package mapping

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A candidate is a link with the names that it would like, best first.
type candidate struct {
	Link
	key   *catalog.ForeignKey
	names []string
}

// link gives a table a field for each foreign key from it and to it.
func (m *Mapping) link(t *Table) {
	taken := map[string]bool{}
	for _, c := range t.Columns {
		taken[names.Legal(c.Name)] = true
	}
	for _, candidates := range m.candidates(t, false) {
		for i, name := range chooseNames(candidates, taken) {
			m.addLink(t, name, candidates[i].Link)
		}
	}
	m.linkLoosely(t, taken)
}

// candidates returns the links by a table's own keys and then by those to it, either the inferred
// ones or the declared. An inferred key has no say in the name of a declared one.
func (m *Mapping) candidates(t *Table, inferred bool) [][]*candidate {
	isOfOtherSort := func(k *catalog.ForeignKey) bool { return k.Inferred != inferred }
	var forward, backward []*candidate
	for _, k := range slices.DeleteFunc(distinct(t.Keys), isOfOtherSort) {
		other := t.nameFor(k.To)
		link := Link{Table: m.tables[k.To], Near: k.Columns, Far: k.Targets, Many: k.Period, Overlaps: k.Period}
		b := &candidate{link, k, []string{other, other + "_by_" + stems(k.Columns)}}
		if first := k.Columns[0]; len(k.Columns) == 1 && !strings.EqualFold(first.Name, "id") {
			b.names = []string{stem(first), stem(first) + "_ref", first.Name + "_" + other}
		} else if k.To == k.From {
			b.names = []string{stems(k.Columns) + "_ref"}
		}
		forward = append(forward, b)
	}
	referrers, from := distinct(t.Referrers), map[*catalog.Table]int{}
	for _, k := range referrers {
		if inferred || !k.Inferred {
			from[k.From]++
		}
	}
	for _, k := range slices.DeleteFunc(referrers, isOfOtherSort) {
		other := t.nameFor(k.From)
		b := &candidate{Link{Table: m.tables[k.From], Near: k.Targets, Far: k.Columns, Many: true, Overlaps: k.Period}, k, []string{other, other + "_list"}}
		if from[k.From] > 1 || k.From == k.To {
			b.names = []string{other + "_by_" + stems(k.Columns), other + "_by_" + catalog.Names(k.Columns, "_")}
		}
		backward = append(backward, b)
	}
	return [][]*candidate{forward, backward}
}

func (m *Mapping) addLink(t *Table, name string, l Link) *graph.Field {
	f := &graph.Field{Name: name, Type: l.Table.row, Via: l.Table.list, Subjects: append(l.Table.subjectsWith(l.Far), t.subjectsWith(l.Near)...)}
	if l.Many {
		f.Type, f.Args, f.Paging = l.Table.list.Result, l.Table.list.Args, m.paging
	}
	t.row.Fields = append(t.row.Fields, f)
	m.Links[f] = l
	return f
}

// chooseNames gives each candidate the first of its names that is free and that no other
// wants, so that the order of the keys decides nothing.
func chooseNames(candidates []*candidate, taken map[string]bool) []string {
	wanted := map[string]int{}
	for _, b := range candidates {
		for i := range b.names {
			b.names[i] = names.Legal(b.names[i])
		}
		for _, name := range slices.Compact(b.names) {
			wanted[name]++
		}
	}
	settled := make([]string, len(candidates))
	for i, b := range candidates {
		name := b.names[0]
		isFree := func(name string) bool { return name != "" && wanted[name] == 1 && !taken[name] }
		if at := slices.IndexFunc(b.names, isFree); at >= 0 {
			name = b.names[at]
		} else {
			for again := true; again; again = taken[name] {
				name += "_" + names.Suffix(b.key.String())
			}
		}
		settled[i], taken[name] = name, true
	}
	return settled
}

// distinct drops the keys that repeat another.
func distinct(keys []*catalog.ForeignKey) []*catalog.ForeignKey {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(keys), func(k *catalog.ForeignKey) bool {
		text := k.String()
		repeats := seen[text]
		seen[text] = true
		return repeats
	})
}

// nameFor returns what t calls another table.
func (t *Table) nameFor(other *catalog.Table) string {
	if other.Schema == t.Schema {
		return other.Name
	}
	return qualified(other.Schema, other.Name)
}

// stem returns "author" for author_id, authorId or "author id".
func stem(c *catalog.Column) string {
	cut := len(c.Name) - len("id")
	if cut < 1 || !strings.EqualFold(c.Name[cut:], "id") {
		return c.Name
	}
	rest := strings.TrimRight(c.Name[:cut], "_- ")
	last, _ := utf8.DecodeLastRuneInString(rest)
	isOwnWord := len(rest) < cut || c.Name[cut] == 'I' && !unicode.IsUpper(last)
	if rest != "" && isOwnWord {
		return rest
	}
	return c.Name
}

func stems(columns []*catalog.Column) string {
	parts := make([]string, len(columns))
	for i, c := range columns {
		parts[i] = stem(c)
	}
	return strings.Join(parts, "_")
}

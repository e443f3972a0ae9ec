package mapping

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// isLinkTable reports whether a table's rows are there to pair those of two foreign keys. Either
// those are its key, or it has nothing else but a key and times.
func isLinkTable(t *catalog.Table) bool {
	keys := distinct(t.Keys)
	if len(keys) != 2 {
		return false
	}
	pair := slices.Concat(keys[0].Columns, keys[1].Columns)
	isOther := func(c *catalog.Column) bool { return !slices.Contains(pair, c) }
	isOutsideKey := func(c *catalog.Column) bool { return !slices.Contains(t.Key, c) }
	isData := func(c *catalog.Column) bool { return isOther(c) && isOutsideKey(c) && !c.Type.Dated() }
	isKeyedByPair := !slices.ContainsFunc(t.Key, isOther) && !slices.ContainsFunc(pair, isOutsideKey)
	return isKeyedByPair || !slices.ContainsFunc(t.Columns, isData)
}

// A shortcut is a field through a link table, with the names that it would like, best first.
type shortcut struct {
	in, out *graph.Field
	names   []string
}

// linkThrough gives a table a field for the rows on the other side of each link table. One
// that has no name to itself is left out, since the two steps still lead there.
func (m *Mapping) linkThrough(t *Table) {
	shortcuts, wanted := m.shortcuts(t), map[string]int{}
	for _, s := range shortcuts {
		for _, name := range slices.Compact(s.names) {
			wanted[name]++
		}
	}
	for _, s := range shortcuts {
		at := slices.IndexFunc(s.names, func(name string) bool { return wanted[name] == 1 && !hasField(t.row, name) })
		if at < 0 {
			continue
		}
		far := m.Links[s.out].Table
		f := &graph.Field{
			Name: s.names[at], Type: far.list.Result, Args: far.list.Args, Paging: m.paging,
			Via: far.list, Subjects: slices.Concat(s.out.Subjects, s.in.Subjects), DerivedFrom: []*graph.Field{s.in, s.out},
		}
		t.row.Fields = append(t.row.Fields, f)
		m.Links[f] = Link{Table: far, Many: true, Steps: []Link{m.Links[s.in], m.Links[s.out]}}
	}
}

func (m *Mapping) shortcuts(t *Table) (shortcuts []shortcut) {
	for _, in := range t.row.Fields {
		first := m.Links[in]
		if !first.Many || !isLinkTable(first.Table.Table) {
			continue
		}
		for _, out := range first.Table.row.Fields {
			second, isLink := m.Links[out]
			leadsBack := second.Table == t && slices.Equal(second.Near, first.Far)
			if !isLink || second.Many || leadsBack {
				continue
			}
			far, via := t.nameFor(second.Table.Table), "_via_"+t.nameFor(first.Table.Table)
			s := shortcut{in, out, []string{names.Legal(far), names.Legal(far + via)}}
			if second.Table == t {
				s.names = []string{names.Legal(out.Name + via)}
			}
			shortcuts = append(shortcuts, s)
		}
	}
	return shortcuts
}

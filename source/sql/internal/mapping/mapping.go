// Package mapping turns a catalog into a graph, and remembers what each
// operation and field stands for.
//
// Start with [New]. Everything that shows, tests or changes a column has that
// column as its subject, so that Skein's policy closes every way to it at once.
package mapping

import (
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A Verb is what an operation does with its table, and starts its name.
type Verb string

// The verbs. The arguments of Get, Update and Delete start with the table's key,
// and those of Insert and Update end with the input.
const (
	List   Verb = "list"
	Get    Verb = "get"
	Count  Verb = "count"
	Insert Verb = "insert"
	Update Verb = "update"
	Delete Verb = "delete"
)

// The places of the arguments of a list. A count has them all, and GroupBy.
const (
	Where = iota
	OrderBy
	Limit
	Offset
	GroupBy
)

// Limits are the rows that a list gives by default and at most, and the most that one
// write changes. Zero is no bound.
type Limits struct{ Default, Max, Writes int }

// A Mapping is a graph, less its executor, with the meaning of its parts.
type Mapping struct {
	Graph  *graph.Graph
	Limits Limits

	Operations map[*graph.Operation]Operation
	Columns    map[*graph.Field]*catalog.Column
	Links      map[*graph.Field]Link

	// Secrets has the columns that are masked in every row.
	Secrets map[*catalog.Column]bool

	catalog *catalog.Catalog
	loose   map[*catalog.Table][]looseLink

	tables map[*catalog.Table]*Table
	enums  map[*catalog.Labels]enum

	// bounds are the arguments limit and offset, which paging describes.
	bounds []*graph.Field
	paging *graph.Paging
}

// An Operation is a verb on a table.
type Operation struct {
	Verb  Verb
	Table *Table
}

// A Link is a foreign key, followed in one direction: to the rows of Table whose
// Far columns equal the Near ones.
type Link struct {
	// Overlaps reports that the last two are ranges, and need only overlap.
	Overlaps bool

	Table     *Table
	Near, Far []*catalog.Column
	Many      bool

	// Steps, if set, are the links to a link table and on from it, and there are no columns.
	Steps []Link
}

// A Table is a table with its part of the graph.
type Table struct {
	*catalog.Table

	// Named has the columns by their names in inputs, and Tested by those in a
	// where, which has three names of its own.
	Named, Tested map[string]*catalog.Column

	Paths

	row, where, order *graph.Type
	list, get         *graph.Operation
	subjects          map[*catalog.Column][]graph.Subject

	// fixedNames are those of the columns and of the declared foreign keys.
	fixedNames map[string]bool
}

// New maps a catalog.
func New(c *catalog.Catalog, limits Limits) *Mapping {
	return newMapping(c, limits, map[*catalog.Table][]looseLink{})
}

// newMapping gives a table that loose lacks the links of its inferred keys.
func newMapping(c *catalog.Catalog, limits Limits, loose map[*catalog.Table][]looseLink) *Mapping {
	m := &Mapping{
		catalog: c, loose: loose,
		Graph: &graph.Graph{
			Title: c.Title, Description: c.Description, Domains: c.Schemas, Skips: c.Skips, Warnings: c.Warnings, Notes: c.Notes,
			Selective: true, HoldsCredentials: true, IgnoresHeaders: true,
		},
		Limits:     limits,
		Operations: map[*graph.Operation]Operation{},
		Columns:    map[*graph.Field]*catalog.Column{},
		Links:      map[*graph.Field]Link{},
		Secrets:    secretColumns(c.Tables),
		tables:     map[*catalog.Table]*Table{},
		enums:      map[*catalog.Labels]enum{},
		paging:     &graph.Paging{Limit: "limit", DefaultLimit: limits.Default, MaxLimit: limits.Max},
		bounds:     []*graph.Field{{Name: "limit", Type: graph.Int}, {Name: "offset", Type: graph.Int}},
	}
	if limits.Default > 0 {
		m.bounds[0].Default = strconv.Itoa(limits.Default)
	}
	for _, from := range c.Tables {
		t := m.table(from)
		m.tables[from] = t
		m.reads(t)
		m.writes(t)
	}
	for _, from := range c.Tables {
		m.link(m.tables[from])
	}
	m.addPaths(c.Tables)
	return m
}

func (m *Mapping) table(from *catalog.Table) *Table {
	t := &Table{Table: from, Named: map[string]*catalog.Column{}, subjects: map[*catalog.Column][]graph.Subject{}}
	t.row = t.newType(graph.Object, "")
	t.row.Description = t.Comment
	for _, c := range t.Columns {
		t.Named[nameOf(c)], t.subjects[c] = c, []graph.Subject{{Whole: t.Title(), Part: c.Name}}
	}
	for _, c := range t.Columns {
		f := m.described(t, c)
		// Where a label decides row by row, the engine reads it and judges.
		if m.Secrets[c] || t.Labels(c) == nil {
			f.Secrecy = m.secrecy(c)
		}
		t.row.Fields = append(t.row.Fields, f)
		m.Columns[f] = c
	}
	t.where, t.order = m.where(t), t.newType(graph.Input, "_order_by")
	for _, c := range t.Columns {
		if c.Type.Ordered() {
			t.order.Fields = append(t.order.Fields, t.field(c, direction))
		}
	}
	return t
}

// nameOf returns a column's name as JSON can hold it.
func nameOf(c *catalog.Column) string { return strings.ToValidUTF8(c.Name, "\uFFFD") }

func qualified(schema, name string) string {
	if schema == "" {
		return name
	}
	return schema + "_" + name
}

func (t *Table) newType(kind graph.Kind, suffix string) *graph.Type {
	name := qualified(t.Schema, t.Name)
	if suffix != "" {
		name = names.Legal(name) + suffix
	}
	return &graph.Type{Kind: kind, Name: name, ID: t.Title() + " " + suffix, Derived: suffix != "" || t.Schema != ""}
}

func (t *Table) field(c *catalog.Column, typ *graph.Type) *graph.Field {
	return &graph.Field{Name: nameOf(c), Type: typ, Subjects: t.subjects[c]}
}

// described returns a field that holds a column's value.
func (m *Mapping) described(t *Table, c *catalog.Column) *graph.Field {
	f := t.field(c, m.valueType(c.Type))
	f.Description, f.Rules = c.Comment, m.rules(c.Type)
	return f
}

// subjectsWith returns the subjects of what cannot do without the table and some columns.
func (t *Table) subjectsWith(columns []*catalog.Column) []graph.Subject {
	subjects := []graph.Subject{{Whole: t.Title()}}
	for _, c := range columns {
		subjects = append(subjects, t.subjects[c]...)
	}
	return subjects
}

// unusedName returns name, with suffix after it for as long as a column has it.
func (t *Table) unusedName(name, suffix string) string {
	for t.Named[name] != nil {
		name += suffix
	}
	return name
}

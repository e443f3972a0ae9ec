// Package catalog describes a database's tables in terms that every dialect shares.
package catalog

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// A Catalog is what a database holds.
type Catalog struct {
	Title, Description string

	// Schemas are those beside the default one.
	Schemas []graph.Domain
	Tables  []*Table

	Skips           []graph.Skip
	Warnings, Notes []string
}

// A Table is a table or a view.
type Table struct {
	// Schema is empty for the default one. SQL is the full name, quoted.
	Schema, Name, SQL string

	Comment string
	View    bool
	Columns []*Column

	// Sorted reports that a view has an ORDER BY of its own.
	Sorted bool

	// Key is the primary key, if there is one. Inherited reports that the table has the
	// rows of others too, in which the key may repeat.
	Key       []*Column
	Inherited bool

	// RowID is a hidden column that tells rows apart, if there is one.
	RowID *Column

	// Keys are the table's foreign keys, and Referrers those that lead to it.
	Keys, Referrers []*ForeignKey

	Deletable bool

	// ReturnsWritten reports that a write to many rows can return each of them, with the rows
	// that it is related to. Otherwise such a write needs the table's [Table.Identity].
	ReturnsWritten bool
}

// Identity returns the columns by which a row that has been read is found again, or nil.
func (t *Table) Identity() []*Column {
	switch {
	case t.RowID != nil:
		return []*Column{t.RowID}
	case t.Inherited, slices.ContainsFunc(t.Key, func(c *Column) bool { return !c.Type.Ordered() }):
		return nil
	}
	return t.Key
}

// Title returns the name, after the schema's unless that is the default one.
func (t *Table) Title() string {
	if t.Schema == "" {
		return t.Name
	}
	return t.Schema + "." + t.Name
}

// A Column is a column that can be read.
type Column struct {
	Name, Comment string
	Type          *Type

	// Required reports that an insert must give the column a value.
	NotNull, Required     bool
	Insertable, Updatable bool

	// Unindexed reports that the column is known to be in no index, and IndexedNullsFirst
	// that it is in one that was told to sort nulls before every value.
	Unindexed, IndexedNullsFirst bool

	// Counter and KeyDefault say how a database with no RETURNING fills in a column that an
	// insert leaves out: from a counter, or by an expression that can be run beforehand.
	Counter    bool
	KeyDefault string
}

// A ForeignKey leads from Columns of one table to as many Targets of another.
type ForeignKey struct {
	// Name may be empty.
	Name             string
	From, To         *Table
	Columns, Targets []*Column

	// AllowsDelete reports that the key is known not to stop a delete of its target.
	AllowsDelete bool

	// Inferred reports that the database neither declares nor enforces the key.
	Inferred bool

	// Period reports that the last column is a range, which the rows referred to cover between them.
	Period bool
}

// Link adds the key to both of its tables.
func (k *ForeignKey) Link() {
	k.From.Keys, k.To.Referrers = append(k.From.Keys, k), append(k.To.Referrers, k)
}

// String describes the key as SQL would.
func (k *ForeignKey) String() string {
	return k.From.Title() + "(" + Names(k.Columns, ", ") + ") references " + k.To.Title() + "(" + Names(k.Targets, ", ") + ")"
}

// Names joins the names of columns.
func Names(columns []*Column, separator string) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return strings.Join(names, separator)
}

// A Kind is a family of types whose values are read and written alike.
type Kind uint8

// The kinds of [Type]. Other is read and written as the database spells it, and
// Any is a column with no type.
const (
	Other Kind = iota
	Text
	Int
	Float
	Decimal
	Bool
	Date
	Time
	DateTime
	UUID
	Blob
	Enum
	JSON
	Array
	Composite
	Any
)

// A Type is the type of a column, with any domain resolved to what it is based on.
type Type struct {
	Kind Kind

	// Name is what a person would call the type, and SQL what a cast does.
	Name, SQL string

	// Unnormalized reports that times are stored as they were written, so that the order
	// of a column's index is only roughly theirs. A type for text has it if its column was
	// found to hold times.
	Unnormalized bool

	// Mixed reports that a column of a view may draw on columns of several types.
	Mixed bool

	// CompareAs, if set, is the type that values are cast to, to be compared.
	CompareAs string

	// AsText reports that values must be cast to text to be read.
	AsText bool

	// ZeroIsNull reports that the date 0000-00-00 may be stored, and stands for null.
	ZeroIsNull bool

	// Long reports that a value may be longer than the part of it that a sort looks at.
	// Collation is that of text, in a database where it also names the character set.
	Long      bool
	Collation string

	// Enum is set for an Enum, and Elem for an Array. Deep reports that the array
	// is declared with several dimensions.
	Enum *Labels
	Elem *Type
	Deep bool
}

// Labels are the values of an enum.
type Labels struct {
	Schema, Name, Comment string
	Values                []string
}

// Numeric reports whether values can be summed.
func (t *Type) Numeric() bool { return t.Kind == Int || t.Kind == Float || t.Kind == Decimal }

// Dated reports whether values are days or instants.
func (t *Type) Dated() bool { return t.Kind == Date || t.Kind == DateTime || t.Unnormalized }

// Ordered reports whether values have an order that means something.
func (t *Type) Ordered() bool { return t.Kind != JSON && t.Kind != Array && t.Kind != Composite }

// Flat reports whether values are declared to be lists of scalars.
func (t *Type) Flat() bool { return t.Kind == Array && !t.Deep && t.Elem.Ordered() }

// Quote returns a name as an SQL identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

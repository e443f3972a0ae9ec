package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// A declaration is what information_schema says of a column's type.
type declaration struct {
	// name is such as "int", and full "int(10) unsigned".
	name, full, collation    string
	length, precision, scale int64

	// system is the number of a geometry's spatial reference system, if it must have one.
	system int64
}

var kinds = map[string]catalog.Kind{
	"char": catalog.Text, "varchar": catalog.Text, "tinytext": catalog.Text, "text": catalog.Text, "mediumtext": catalog.Text, "longtext": catalog.Text,
	"tinyint": catalog.Int, "smallint": catalog.Int, "mediumint": catalog.Int, "int": catalog.Int, "bigint": catalog.Int, "year": catalog.Int, "bit": catalog.Int,
	"float": catalog.Float, "double": catalog.Float, "decimal": catalog.Decimal,
	"date": catalog.Date, "time": catalog.Time, "datetime": catalog.DateTime, "timestamp": catalog.DateTime,
	"binary": catalog.Blob, "varbinary": catalog.Blob, "tinyblob": catalog.Blob, "blob": catalog.Blob, "mediumblob": catalog.Blob, "longblob": catalog.Blob,
	"vector": catalog.Blob, "uuid": catalog.UUID, "json": catalog.JSON,
}

var geometries = []string{"geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geometrycollection", "geomcollection"}

func isGeometry(t *catalog.Type) bool { return slices.Contains(geometries, t.Name) }

// The most digits that a DECIMAL has, in all and after its point.
const mostDigits, mostDecimals = 65, 30

// typeOf returns a column's type. The SQL of a decimal or a time is what values are cast to, to
// be compared with it, and that of a geometry is its reference system.
func (l *loader) typeOf(d declaration, t *catalog.Table, column string) *catalog.Type {
	typ := &catalog.Type{Kind: kinds[d.name], Name: d.name, Collation: d.collation}
	switch {
	case d.full == "bit(1)", d.full == "tinyint(1)" && l.hasBooleans:
		typ.Kind = catalog.Bool
	case typ.Kind == catalog.Decimal:
		// More decimals than the column has keep a caller's value from being rounded to a stored one.
		typ.SQL = fmt.Sprintf("DECIMAL(%d, %d)", mostDigits, max(d.scale, min(mostDecimals, mostDigits-d.precision+d.scale)))
	case typ.Kind == catalog.Date:
		typ.SQL, typ.ZeroIsNull = "DATE", true
	case typ.Kind == catalog.DateTime:
		typ.SQL, typ.ZeroIsNull = "DATETIME(6)", true
	case typ.Kind == catalog.Time:
		typ.SQL = "TIME(6)"
	case typ.Kind == catalog.Text, typ.Kind == catalog.Blob:
		typ.Long = d.length > usualSortLength/sortBytes(typ)
	case isGeometry(typ):
		typ.Kind, typ.SQL = catalog.Composite, fmt.Sprint(d.system)
	case d.name == "enum", d.name == "set":
		labels := labelsOf(d.full)
		// The catalog has a question mark for each character beyond U+FFFF, so such labels are not known.
		if !strings.HasPrefix(d.collation, "utf8mb4") || !strings.Contains(d.full, "?") {
			typ.Kind, typ.Enum = catalog.Enum, &catalog.Labels{Schema: t.Schema, Name: t.Name + "_" + column, Values: labels}
		}
		if d.name == "set" && typ.Enum != nil {
			typ = &catalog.Type{Kind: catalog.Array, Name: d.name, Collation: d.collation, Elem: typ}
		}
	}
	return typ
}

var (
	label        = lazy.Regexp(`(?s)'((?:[^']|'')*)'`)
	labelEscapes = strings.NewReplacer(`''`, `'`, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00")
)

// labelsOf returns those in a type such as "enum('a','b')".
func labelsOf(full string) (labels []string) {
	for _, match := range label().FindAllStringSubmatch(full, -1) {
		labels = append(labels, labelEscapes.Replace(match[1]))
	}
	return labels
}

// charsetOf returns the character set of a type of text.
func charsetOf(t *catalog.Type) string {
	charset, _, _ := strings.Cut(t.Collation, "_")
	return charset
}

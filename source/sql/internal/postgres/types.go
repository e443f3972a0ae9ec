package postgres

import (
	"context"

	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

const typesSQL = `SELECT t.oid, n.nspname, t.typname, t.typtype::text, t.typbasetype,
	CASE WHEN e.typarray = t.oid THEN t.typelem ELSE 0 END, t.typdefault IS NOT NULL, t.typndims > 1,
	t.oid IN (SELECT opcintype FROM pg_opclass WHERE opcdefault AND opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree')),
	CASE WHEN t.typtype = 'e' THEN ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) END,
	coalesce(CASE WHEN t.typtype = 'e' THEN obj_description(t.oid, 'pg_type') END, '')
	FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace LEFT JOIN pg_type e ON e.oid = t.typelem`

// A rawType is a row of pg_type.
type rawType struct {
	schema, name, class, comment string
	base, element                uint32
	hasDefault, deep, sortable   bool
	labels                       []string

	resolved *catalog.Type
}

const builtIn = "pg_catalog"

var kinds = map[string]catalog.Kind{
	"text": catalog.Text, "varchar": catalog.Text, "bpchar": catalog.Text, "name": catalog.Text,
	"int2": catalog.Int, "int4": catalog.Int, "int8": catalog.Int,
	"float4": catalog.Float, "float8": catalog.Float, "numeric": catalog.Decimal, "bool": catalog.Bool,
	"date": catalog.Date, "time": catalog.Time, "timetz": catalog.Time, "timestamp": catalog.DateTime, "timestamptz": catalog.DateTime,
	"uuid": catalog.UUID, "bytea": catalog.Blob, "json": catalog.JSON, "jsonb": catalog.JSON,
}

func (l *loader) readTypes(ctx context.Context) {
	var oid uint32
	var t rawType
	l.types = map[uint32]*rawType{}
	cells := []any{&oid, &t.schema, &t.name, &t.class, &t.base, &t.element, &t.hasDefault, &t.deep, &t.sortable, &t.labels, &t.comment}
	l.each(ctx, typesSQL, nil, cells, func() { l.types[oid] = new(t) })
}

func (l *loader) typeOf(oid uint32) *catalog.Type {
	raw := l.types[oid]
	if raw.resolved == nil {
		raw.resolved = l.resolve(raw)
	}
	return raw.resolved
}

func (l *loader) resolve(raw *rawType) *catalog.Type {
	// The quoted name has no length, where CHARACTER and BIT would have a length of one.
	t := &catalog.Type{Name: raw.name, SQL: catalog.Quote(raw.name)}
	if raw.schema == builtIn {
		t.Kind = kinds[raw.name]
	} else {
		t.SQL = catalog.Quote(raw.schema) + "." + t.SQL
	}
	switch {
	case raw.class == "d":
		*t = *l.typeOf(raw.base)
		t.Deep = t.Deep || raw.deep
		if t.Kind == catalog.Enum {
			t.CompareAs = t.SQL // An enum's operators do not take a domain.
		}
	case raw.class == "e":
		t.Kind, t.Enum = catalog.Enum, &catalog.Labels{Schema: l.schema(raw.schema), Name: raw.name, Comment: raw.comment, Values: raw.labels}
	case raw.class == "c":
		t.Kind, t.CompareAs = catalog.Composite, "text"
	case raw.element != 0:
		t.Kind, t.Elem = catalog.Array, l.typeOf(raw.element)
		if t.Elem.CompareAs != "" {
			t.CompareAs = t.Elem.CompareAs + "[]"
		}
	case t.Kind == catalog.JSON && raw.name == "json":
		t.CompareAs = "jsonb"
	case raw.name == "citext":
		t.Kind = catalog.Text
	case t.Kind == catalog.Other:
		// An extension may make any JSON of its types, and the vectors are like arrays.
		t.AsText = raw.schema != builtIn || raw.name == "int2vector" || raw.name == "oidvector"
		if isRange := raw.class == "r" || raw.class == "m"; !raw.sortable && !isRange {
			t.CompareAs = "text"
		}
	}
	return t
}

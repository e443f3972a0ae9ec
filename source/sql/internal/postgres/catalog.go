package postgres

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// In these, actors are the roles whose privileges count: $1 says that callers take
// roles, and $2 names the one that they all take, if there is one.
const (
	actorsSQL = `WITH actors AS MATERIALIZED (SELECT oid FROM pg_roles WHERE CASE
		WHEN NOT $1::bool THEN rolname = current_user WHEN $2::text <> '' THEN rolname = $2 ELSE pg_has_role(oid, 'MEMBER') END) `

	serverSQL = actorsSQL + `SELECT current_database(), coalesce(shobj_description(oid, 'pg_database'), ''), coalesce(current_schema(), 'public'),
		(SELECT setting::int8 FROM pg_settings WHERE name = 'statement_timeout'),
		EXISTS (SELECT FROM actors WHERE pg_has_role(oid, 'MEMBER')),
		EXISTS (SELECT FROM actors JOIN pg_roles USING (oid) WHERE rolsuper OR rolbypassrls)
		FROM pg_database WHERE datname = current_database()`

	// The last sort in a view's parse tree is its own. pg_get_viewdef would lock its tables.
	tablesSQL = actorsSQL + `SELECT c.oid, n.nspname, coalesce(nd.description, ''), c.relname, coalesce(d.description, ''), c.relkind::text,
		EXISTS (SELECT FROM actors WHERE has_schema_privilege(actors.oid, n.oid, 'USAGE')),
		EXISTS (SELECT FROM actors WHERE has_table_privilege(actors.oid, c.oid, 'DELETE')),
		EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 7 = 7), c.relkind = 'r' AND c.relhassubclass,
		c.relkind = 'v' AND EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND rulename = '_RETURN'
			AND split_part(reverse(ev_action::text), reverse(':sortClause '), 1) LIKE '%(')
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, 0)
		LEFT JOIN pg_description nd ON (nd.objoid, nd.classoid) = (n.oid, 'pg_namespace'::regclass)
		WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
		ORDER BY n.nspname, c.relname`

	// A view declares no dimensions, so its arrays go by the columns that it reads.
	columnsSQL = actorsSQL + `SELECT a.attrelid, a.attnum, a.attname, coalesce(d.description, ''), a.atttypid,
		a.attndims > 1 OR (a.attrelid, a.atttypid) IN (SELECT ev_class, o.atttypid FROM pg_attribute o
			JOIN pg_depend ON (refclassid, refobjid, refobjsubid, classid) = ('pg_class'::regclass, o.attrelid, o.attnum, 'pg_rewrite'::regclass)
			JOIN pg_rewrite r ON r.oid = objid WHERE o.attndims > 1 AND rulename = '_RETURN'), a.attnotnull,
		a.atthasdef OR a.attidentity <> '', a.attgenerated <> '' OR a.attidentity = 'a',
		EXISTS (SELECT FROM actors WHERE has_column_privilege(actors.oid, a.attrelid, a.attnum, 'INSERT')),
		EXISTS (SELECT FROM actors WHERE has_column_privilege(actors.oid, a.attrelid, a.attnum, 'UPDATE')),
		ARRAY(SELECT k.options FROM pg_index, unnest(indkey::int2[], indoption::int2[]) k(attnum, options)
			WHERE indrelid = a.attrelid AND k.attnum = a.attnum AND k.options IS NOT NULL)
		FROM pg_attribute a LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (a.attrelid, 'pg_class'::regclass, a.attnum)
		WHERE a.attrelid = ANY($3::oid[]) AND a.attnum > 0 AND NOT a.attisdropped
		AND EXISTS (SELECT FROM actors WHERE has_column_privilege(actors.oid, a.attrelid, a.attnum, 'SELECT'))
		ORDER BY a.attrelid, a.attnum`

	// Only PostgreSQL 18 has conperiod, and NOT NULL as a constraint that may be NOT VALID.
	keysSQL = `SELECT conname, conrelid, conkey, confrelid, confkey, contype = 'n', coalesce((to_jsonb(c) -> 'conperiod')::bool, false)
		FROM pg_constraint c WHERE contype IN ('p', 'f') OR contype = 'n' AND NOT convalidated ORDER BY conname, conrelid`
)

// A table is one being read.
type table struct {
	*catalog.Table
	schemaComment string

	// triggered reports that a trigger may fill in a row before it is inserted.
	usable, plain, triggered bool
	numbered                 map[int16]*catalog.Column
}

// columns returns columns by their numbers, or nil if any cannot be read.
func (t *table) columns(numbers []int16) []*catalog.Column {
	columns := make([]*catalog.Column, len(numbers))
	for i, number := range numbers {
		columns[i] = t.numbered[number]
		if columns[i] == nil {
			return nil
		}
	}
	return columns
}

// A loader reads the catalog. After an error it runs no more statements.
type loader struct {
	catalog.Catalog
	tx    pgx.Tx
	roles Roles
	err   error

	defaultSchema string
	oids          []uint32
	tables        map[uint32]*table
	types         map[uint32]*rawType
}

// each scans each row of a statement into cells, and calls use.
func (l *loader) each(ctx context.Context, statement string, params, cells []any, use func()) {
	if l.err != nil {
		return
	}
	rows, _ := l.tx.Query(ctx, statement, append([]any{pgx.QueryExecModeDescribeExec}, params...)...) // The rows have the error too.
	_, l.err = pgx.ForEachRow(rows, cells, func() error {
		use()
		return nil
	})
}

func (l *loader) actors(more ...any) []any {
	return append([]any{l.roles != Roles{}, l.roles.Fixed}, more...)
}

func (l *loader) schema(name string) string {
	if name == l.defaultSchema {
		return ""
	}
	return name
}

func (db *DB) catalog(ctx context.Context) (*catalog.Catalog, error) {
	tx, err := db.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off"})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback(ctx) }() // Nothing was written.
	l := &loader{tx: tx, roles: db.roles, tables: map[uint32]*table{}}
	db.timeout = l.readServer(ctx)
	l.readTables(ctx)
	l.readTypes(ctx)
	l.readColumns(ctx)
	l.readKeys(ctx)
	for _, oid := range l.oids {
		t := l.tables[oid]
		if len(t.Columns) == 0 {
			l.Skips = append(l.Skips, graph.Skip{Operation: "LIST " + t.Title(), Reason: "it has no column that the database lets Skein read"})
			continue
		}
		if t.Schema != "" && !slices.ContainsFunc(l.Schemas, func(d graph.Domain) bool { return d.Path[0] == t.Schema }) {
			l.Schemas = append(l.Schemas, graph.Domain{Path: []string{t.Schema}, Description: t.schemaComment})
		}
		l.Tables = append(l.Tables, t.Table)
	}
	return &l.Catalog, l.err
}

// readServer returns the statement timeout.
func (l *loader) readServer(ctx context.Context) time.Duration {
	var milliseconds int64
	var granted, bypasses bool
	l.each(ctx, serverSQL, l.actors(), []any{&l.Title, &l.Description, &l.defaultSchema, &milliseconds, &granted, &bypasses}, func() {
		if !granted {
			l.Warnings = append(l.Warnings, "the role "+strconv.Quote(l.roles.Fixed)+" does not exist or is not granted to the DSN's user, so every call will fail; create and grant it")
		} else if bypasses && l.roles != (Roles{}) {
			l.Warnings = append(l.Warnings, "a caller may get a role that bypasses row-level security; log in as a user that is no superuser, and grant it only the callers' roles")
		}
	})
	return time.Duration(milliseconds) * time.Millisecond
}

func (l *loader) readTables(ctx context.Context) {
	var oid uint32
	var schema, schemaComment, name, comment, kind string
	var usable, deletable, triggered, inherited, sorted bool
	l.each(ctx, tablesSQL, l.actors(), []any{&oid, &schema, &schemaComment, &name, &comment, &kind, &usable, &deletable, &triggered, &inherited, &sorted}, func() {
		t := &table{schemaComment: schemaComment, usable: usable, plain: kind == "r" || kind == "p", triggered: triggered, numbered: map[int16]*catalog.Column{}}
		t.Table = &catalog.Table{
			Schema: l.schema(schema), Name: name, SQL: catalog.Quote(schema) + "." + catalog.Quote(name),
			Comment: comment, View: kind == "v" || kind == "m", Sorted: sorted, Inherited: inherited, Deletable: deletable && t.plain, ReturnsWritten: true,
		}
		l.oids, l.tables[oid] = append(l.oids, oid), t
	})
}

func (l *loader) readColumns(ctx context.Context) {
	var owner, typ uint32
	var number int16
	var name, comment string
	var deep, notNull, hasDefault, generated, insertable, updatable bool
	var indexOptions []int16
	cells := []any{&owner, &number, &name, &comment, &typ, &deep, &notNull, &hasDefault, &generated, &insertable, &updatable, &indexOptions}
	l.each(ctx, columnsSQL, l.actors(l.oids), cells, func() {
		t := l.tables[owner]
		if !t.usable {
			return
		}
		c := &catalog.Column{
			Name: name, Comment: comment, Type: l.typeOf(typ), NotNull: notNull && t.plain,
			Required:   notNull && !hasDefault && !t.triggered && !l.types[typ].hasDefault,
			Insertable: insertable && t.plain && !generated, Updatable: updatable && t.plain && !generated,
			Unindexed: t.plain && len(indexOptions) == 0, IndexedNullsFirst: slices.ContainsFunc(indexOptions, putsNullsLow),
		}
		if deep {
			c.Type = new(*c.Type)
			c.Type.Deep = true
		}
		t.Columns, t.numbered[number] = append(t.Columns, c), c
	})
}

// putsNullsLow reports whether the options of an index's column are DESC NULLS LAST or ASC NULLS FIRST.
func putsNullsLow(options int16) bool {
	const descending, nullsFirst = 1, 2
	return options == descending || options == nullsFirst
}

func (l *loader) readKeys(ctx context.Context) {
	var name string
	var owner, other uint32
	var columns, targets []int16
	var mayHoldNulls, period bool
	l.each(ctx, keysSQL, nil, []any{&name, &owner, &columns, &other, &targets, &mayHoldNulls, &period}, func() {
		switch t, target := l.tables[owner], l.tables[other]; {
		case t == nil:
		case mayHoldNulls:
			for _, c := range t.columns(columns) {
				c.NotNull = false
			}
		case other == 0:
			t.Key = t.columns(columns)
		case target != nil && t.columns(columns) != nil && target.columns(targets) != nil:
			(&catalog.ForeignKey{Name: name, From: t.Table, To: target.Table, Columns: t.columns(columns), Targets: target.columns(targets), Period: period}).Link()
		}
	})
}

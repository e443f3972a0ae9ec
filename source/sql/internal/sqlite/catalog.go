package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	lib "modernc.org/sqlite/lib"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

const (
	tablesSQL = `SELECT name, type, wr FROM pragma_table_list
		WHERE schema = 'main' AND type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`

	definitionsSQL = `SELECT name, sql FROM sqlite_schema WHERE type IN ('table', 'view')`

	// A view or a virtual table has no root page. One that is broken fails the statement.
	columnsSQL = `SELECT t.name, c.name, c.type, c."notnull", c.dflt_value IS NOT NULL, c.pk, c.hidden
		FROM sqlite_schema t, pragma_table_xinfo(t.name) c WHERE t.type IN ('table', 'view') AND `

	uniquesSQL = `SELECT t.name, i.name, i.origin, (SELECT group_concat(t.name || '.' || c.name, ', ' ORDER BY c.seqno) FROM pragma_index_info(i.name) c)
		FROM sqlite_schema t, pragma_index_list(t.name) i WHERE t.type = 'table' AND t.rootpage > 0 AND i."unique"`

	indexedSQL = `SELECT t.name, c.name FROM sqlite_schema t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
		WHERE t.type = 'table' AND t.rootpage > 0 AND c.name IS NOT NULL`

	keysSQL = `SELECT t.name, k.seq, k."table", k."from", k."to", k.on_delete
		FROM sqlite_schema t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table' AND t.rootpage > 0 ORDER BY t.name, k.id DESC, k.seq`
)

// A table is one being read.
type table struct {
	*catalog.Table
	definition

	// plain is false for a view or a virtual table, which are only read.
	plain, withoutRowID, keyIndexed bool

	// keyAt has the columns of the key by their places, from 1.
	keyAt map[int]*catalog.Column
}

func (t *table) column(name string) *catalog.Column {
	if i := slices.IndexFunc(t.Columns, func(c *catalog.Column) bool { return fold(c.Name) == fold(name) }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// fold lowers the case of a name as SQLite does: in ASCII alone.
func fold(name string) string {
	folded := []byte(name)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

// A loader reads the catalog. After an error it runs no more statements.
type loader struct {
	catalog.Catalog
	tx  *sql.Tx
	err error

	tables []*table
	named  map[string]*table

	// hasUnion reports that some view, on which any other may draw, may have a UNION.
	hasUnion bool
}

// each scans each row of a statement into cells, and calls use.
func (l *loader) each(ctx context.Context, statement string, cells []any, use func(), params ...any) {
	if l.err != nil {
		return
	}
	rows, err := l.tx.QueryContext(ctx, statement, params...)
	l.err = err
	if err != nil {
		return
	}
	for l.err == nil && rows.Next() {
		l.err = rows.Scan(cells...)
		if l.err == nil {
			use()
		}
	}
	l.err = errors.Join(l.err, rows.Err(), rows.Close())
}

func (db *DB) catalog(ctx context.Context) (*catalog.Catalog, error) {
	tx, err := db.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // Nothing was written.
	l := &loader{tx: tx, named: map[string]*table{}}
	l.readTables(ctx)
	l.readColumns(ctx, "t.rootpage > 0")
	l.readDerived(ctx)
	l.readUniques(ctx, db.uniques)
	l.findTimes(ctx)
	l.readIndexes(ctx)
	for _, t := range l.tables {
		if len(t.Columns) > 0 {
			t.finish()
			l.Tables = append(l.Tables, t.Table)
		}
	}
	l.readKeys(ctx)
	return &l.Catalog, l.err
}

func (l *loader) readTables(ctx context.Context) {
	var name, kind, text string
	var withoutRowID bool
	l.each(ctx, tablesSQL, []any{&name, &kind, &withoutRowID}, func() {
		t := &table{plain: kind == "table", withoutRowID: withoutRowID, keyAt: map[int]*catalog.Column{}}
		t.Table = &catalog.Table{Name: name, SQL: "main." + catalog.Quote(name), View: kind == "view", Deletable: t.plain}
		l.tables, l.named[fold(name)] = append(l.tables, t), t
	})
	l.each(ctx, definitionsSQL, []any{&name, &text}, func() {
		if t := l.named[fold(name)]; t != nil {
			t.definition, t.Sorted = parseDefinition(text), t.View && sorts(text)
			l.hasUnion = l.hasUnion || t.View && strings.Contains(fold(text), "union")
		}
	})
}

func (l *loader) readColumns(ctx context.Context, condition string, params ...any) {
	var owner, name, declared string
	var notNull, hasDefault bool
	var keyAt, hidden int
	l.each(ctx, columnsSQL+condition, []any{&owner, &name, &declared, &notNull, &hasDefault, &keyAt, &hidden}, func() {
		const ofVirtualTable = 1 // Above this are generated columns.
		t := l.named[fold(owner)]
		if t == nil || hidden == ofVirtualTable {
			return
		}
		writable := t.plain && hidden == 0
		c := &catalog.Column{
			Name: name, Comment: t.comments[fold(name)], Type: typeOf(declared),
			NotNull: notNull && t.plain, Required: notNull && !hasDefault, Insertable: writable, Updatable: writable,
			Unindexed: t.plain && keyAt == 0,
		}
		// Where the parts of a UNION disagree, SQLite declares no type, or BLOB.
		c.Type.Mixed = t.View && l.hasUnion && (c.Type.Kind == catalog.Any || c.Type.Kind == catalog.Blob)
		t.Columns = append(t.Columns, c)
		if keyAt > 0 {
			t.keyAt[keyAt] = c
		}
	}, params...)
}

// readDerived reads the columns of views and virtual tables: at once if none is broken.
func (l *loader) readDerived(ctx context.Context) {
	if l.err != nil {
		return
	}
	l.readColumns(ctx, "coalesce(t.rootpage, 0) = 0")
	if primaryCode(l.err) != lib.SQLITE_ERROR {
		return
	}
	l.err = nil
	for _, t := range l.tables {
		if t.plain {
			continue
		}
		t.Columns = nil
		l.readColumns(ctx, "t.name = ?", t.Name)
		if primaryCode(l.err) == lib.SQLITE_ERROR {
			l.Skips = append(l.Skips, graph.Skip{Operation: "LIST " + t.Name, Reason: "SQLite cannot read it: " + message(l.err)})
			l.err = nil
		}
	}
}

func (l *loader) readUniques(ctx context.Context, names map[string]string) {
	const failed = "UNIQUE constraint failed: "
	var owner, index, origin string
	var columns sql.NullString
	l.each(ctx, uniquesSQL, []any{&owner, &index, &origin, &columns}, func() {
		if t := l.named[fold(owner)]; t != nil && origin == "pk" {
			t.keyIndexed = true
		} else if origin == "c" {
			names[failed+columns.String] = index
		}
	})
	for _, t := range l.tables {
		for _, named := range t.constraints {
			var parts []string
			for _, name := range named.columns {
				if c := t.column(name); c != nil {
					parts = append(parts, t.Name+"."+c.Name)
				}
			}
			if !named.foreign {
				names[failed+strings.Join(parts, ", ")] = named.name
			}
		}
	}
}

func (t *table) finish() {
	t.Comment = t.comment
	for at := 1; t.keyAt[at] != nil; at++ {
		t.Key = append(t.Key, t.keyAt[at])
	}
	// A key with no index of its own is the row id.
	isRowID := t.plain && len(t.Key) == 1 && !t.keyIndexed && !t.withoutRowID
	if isRowID {
		t.Key[0].NotNull, t.Key[0].Required = true, false
	}
	for _, name := range []string{"rowid", "_rowid_", "oid"} {
		if t.RowID == nil && t.plain && !isRowID && !t.withoutRowID && t.column(name) == nil {
			t.RowID = &catalog.Column{Name: name, Type: typeOf("INTEGER"), NotNull: true}
		}
	}
}

func (l *loader) readKeys(ctx context.Context) {
	var keys []*catalog.ForeignKey
	var owner, other, from, onDelete string
	var to sql.NullString
	var at int
	l.each(ctx, keysSQL, []any{&owner, &at, &other, &from, &to, &onDelete}, func() {
		t, target := l.named[fold(owner)], l.named[fold(other)]
		if t == nil {
			return
		}
		if at == 0 {
			keys = append(keys, &catalog.ForeignKey{From: t.Table, To: &catalog.Table{Name: other}, AllowsDelete: onDelete == "CASCADE" || onDelete == "SET NULL"})
		}
		k := keys[len(keys)-1]
		var c *catalog.Column
		switch {
		case target == nil:
		case to.Valid:
			k.To, c = target.Table, target.column(to.String)
		default:
			k.To, c = target.Table, target.keyAt[at+1]
		}
		k.Columns, k.Targets = append(k.Columns, t.column(from)), append(k.Targets, c)
	})
	for _, k := range keys {
		if slices.Contains(k.Targets, nil) {
			l.Warnings = append(l.Warnings, k.From.Name+"("+catalog.Names(k.Columns, ", ")+") refers to "+k.To.Name+
				", which is missing or lacks that key, so no field follows it; correct the foreign key")
			continue
		}
		for _, named := range l.named[fold(k.From.Name)].constraints {
			if named.foreign && fold(strings.Join(named.columns, ",")) == fold(catalog.Names(k.Columns, ",")) {
				k.Name = named.name
			}
		}
		k.Link()
	}
}

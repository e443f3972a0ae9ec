package mysql

import (
	"cmp"
	"context"
	"database/sql/driver"
	"maps"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// No two of these are joined, since MariaDB would then open every table for each row.
const (
	enginesSQL = `SELECT engine FROM information_schema.engines WHERE transactions = 'YES'`

	tablesSQL = `SELECT table_schema, table_name, table_type, IFNULL(engine, ''), IFNULL(table_comment, '')
		FROM information_schema.tables WHERE table_type <> 'SEQUENCE' AND table_schema`

	viewsSQL = `SELECT table_schema, table_name, IFNULL(view_definition, ''), IFNULL(is_updatable, '') FROM information_schema.views WHERE table_schema`

	triggersSQL = `SELECT event_object_schema, event_object_table FROM information_schema.triggers
		WHERE event_manipulation = 'INSERT' AND action_timing = 'BEFORE' AND event_object_schema`

	checksSQL = `SELECT constraint_schema, table_name, check_clause FROM information_schema.check_constraints WHERE constraint_schema`

	columnsSQL = `SELECT table_schema, table_name, column_name, column_comment, data_type, column_type, IFNULL(collation_name, ''),
		IFNULL(character_maximum_length, 0), IFNULL(numeric_precision, 0), IFNULL(numeric_scale, 0), 0 /*!80003 + IFNULL(srs_id, 0) */,
		is_nullable = 'NO', column_default IS NOT NULL, IFNULL(column_default, ''), IFNULL(extra, ''), IFNULL(generation_expression, '') <> '', privileges
		FROM information_schema.columns WHERE table_schema`

	indexesSQL = `SELECT table_schema, table_name, index_name, non_unique, IFNULL(column_name, ''), index_type = 'BTREE' AND sub_part IS NULL
		FROM information_schema.statistics WHERE table_schema`

	keysSQL = `SELECT table_schema, table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND table_schema`
)

// A tableName is that of a table and its database.
type tableName struct{ schema, name string }

// A table is one being read.
type table struct {
	*catalog.Table

	// writable reports that a write to it can be undone, and triggered that a trigger may fill in a
	// new row. merged reports that it is a view that can use its tables' indexes.
	writable, triggered, merged bool

	// named has the columns that can be read, by their names in lower case.
	named map[string]*catalog.Column

	// uniques has the columns of each unique index, with nil for one that cannot be read.
	uniques map[string][]*catalog.Column
}

// A loader reads the catalog. After an error it runs no more statements.
type loader struct {
	catalog.Catalog
	*settings
	tx  *transaction
	err error

	tables map[tableName]*table
}

// each scans each row of a statement into cells, and calls use.
func (l *loader) each(ctx context.Context, statement string, params []driver.Value, cells []any, use func()) {
	if l.err == nil {
		l.err = l.tx.each(ctx, statement, params, cells, func() error { use(); return nil })
	}
}

// eachNamed is each for a query that starts with a table's name, and ends with the column that
// holds its database's. That is the DSN's, or with none any but the server's own.
func (l *loader) eachNamed(ctx context.Context, statement, order string, cells []any, use func(tableName)) {
	var params []driver.Value
	if l.DBName == "" {
		statement += " NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"
	} else {
		statement, params = statement+" = ?1", []driver.Value{l.DBName}
	}
	var name tableName
	l.each(ctx, statement+order, params, append([]any{&name.schema, &name.name}, cells...), func() { use(name) })
}

// eachOf is eachNamed for the tables that were read.
func (l *loader) eachOf(ctx context.Context, statement, order string, cells []any, use func(*table)) {
	l.eachNamed(ctx, statement, order, cells, func(name tableName) {
		if t := l.tables[name]; t != nil {
			use(t)
		}
	})
}

func (db *DB) catalog(ctx context.Context) (*catalog.Catalog, error) {
	tx, err := db.begin(ctx, false)
	if err != nil {
		return nil, err
	}
	defer tx.Close()
	db.isMariaDB = tx.session.isMariaDB
	l := &loader{settings: db.settings, tx: tx, tables: map[tableName]*table{}}
	l.Title = cmp.Or(db.DBName, map[bool]string{false: "MySQL", true: "MariaDB"}[db.isMariaDB])
	l.readTables(ctx)
	l.readViews(ctx)
	l.eachOf(ctx, triggersSQL, "", nil, func(t *table) { t.triggered = true })
	defaults := l.readColumns(ctx)
	if db.isMariaDB {
		l.findJSON(ctx)
	}
	l.readIndexes(ctx, defaults)
	l.readKeys(ctx)
	byName := func(a, b tableName) int { return cmp.Or(cmp.Compare(a.schema, b.schema), cmp.Compare(a.name, b.name)) }
	for _, name := range slices.SortedFunc(maps.Keys(l.tables), byName) {
		l.add(l.tables[name])
	}
	slices.Sort(l.Notes)
	return &l.Catalog, l.err
}

func (l *loader) add(t *table) {
	if len(t.Columns) == 0 {
		l.Skips = append(l.Skips, graph.Skip{Operation: "LIST " + t.Title(), Reason: "it has no column that the database lets Skein read"})
		return
	}
	if !t.View && !t.writable {
		l.Skips = append(l.Skips, graph.Skip{Operation: "INSERT " + t.Title(), Reason: "its engine has no transactions, so a write that fails could not be undone"})
	}
	if t.Schema != "" && !slices.ContainsFunc(l.Schemas, func(d graph.Domain) bool { return d.Path[0] == t.Schema }) {
		l.Schemas = append(l.Schemas, graph.Domain{Path: []string{t.Schema}})
	}
	l.Tables = append(l.Tables, t.Table)
}

func (l *loader) readTables(ctx context.Context) {
	var line, kind, engine, comment string
	var grants []grant
	l.each(ctx, "SHOW GRANTS", nil, []any{&line}, func() {
		if g, ok := parseGrant(line); ok {
			grants = append(grants, g)
		}
	})
	transactional := map[string]bool{}
	l.each(ctx, enginesSQL, nil, []any{&engine}, func() { transactional[engine] = true })
	l.eachNamed(ctx, tablesSQL, "", []any{&kind, &engine, &comment}, func(name tableName) {
		t := &table{writable: transactional[engine], named: map[string]*catalog.Column{}, uniques: map[string][]*catalog.Column{}}
		t.Table = &catalog.Table{
			Name: name.name, SQL: catalog.Quote(name.schema) + "." + catalog.Quote(name.name), View: strings.HasSuffix(kind, "VIEW"),
			Deletable: t.writable && mayDelete(grants, name.schema, name.name),
		}
		if !t.View {
			t.Comment = comment // That of a view is the word VIEW.
		}
		if l.DBName == "" {
			t.Schema = name.schema
		}
		l.tables[name] = t
	})
}

func (l *loader) readViews(ctx context.Context) {
	var definition, updatable string
	isHidden := false
	l.eachOf(ctx, viewsSQL, "", []any{&definition, &updatable}, func(t *table) {
		t.Sorted, t.merged, isHidden = isSorted(definition), updatable == "YES", isHidden || definition == ""
	})
	if isHidden {
		l.Notes = append(l.Notes, "the DSN's user lacks SHOW VIEW, so a view that has an ORDER BY is listed in the order of its columns instead; grant it, or give order_by")
	}
}

var quotedText = lazy.Regexp("(?s)`[^`]*`|\"[^\"]*\"|'(?:[^'\\\\]|\\\\.)*'")

// isSorted reports whether a view's definition, as the server writes it, has an ORDER BY outside any brackets.
func isSorted(definition string) bool {
	definition = quotedText().ReplaceAllString(definition, "")
	at := strings.LastIndex(definition, " order by ")
	for ; at >= 0; at = strings.LastIndex(definition[:at], " order by ") {
		if strings.Count(definition[:at], "(") == strings.Count(definition[:at], ")") {
			return true
		}
	}
	return false
}

// newKey matches the defaults that make a new key from nothing else.
var newKey = lazy.Regexp(`^(uuid(_short|_v4|_v7)?\(\)|uuid_to_bin\(uuid\(\)(,\s*\w+)?\))$`)

// readColumns returns the defaults that can be run before an insert.
func (l *loader) readColumns(ctx context.Context) map[*catalog.Column]string {
	var d declaration
	var name, comment, otherwise, extra, privileges string
	var notNull, hasDefault, generated bool
	defaults := map[*catalog.Column]string{}
	cells := []any{
		&name, &comment, &d.name, &d.full, &d.collation, &d.length, &d.precision, &d.scale, &d.system,
		&notNull, &hasDefault, &otherwise, &extra, &generated, &privileges,
	}
	l.eachOf(ctx, columnsSQL, " ORDER BY ordinal_position", cells, func(t *table) {
		may := func(privilege string) bool { return slices.Contains(strings.Split(privileges, ","), privilege) }
		if !may("select") {
			return
		}
		c := &catalog.Column{
			Name: name, Comment: comment, Type: l.typeOf(d, t.Table, name), Counter: strings.Contains(extra, "auto_increment"),
			Insertable: may("insert") && t.writable && !generated, Updatable: may("update") && t.writable && !generated,
		}
		c.Unindexed = !t.merged || !isIndexable(c.Type)
		c.NotNull, c.Required = notNull && !t.View && !c.Type.ZeroIsNull, notNull && !hasDefault && !c.Counter && !t.triggered
		// MySQL shows the text 'uuid()' as it does the call, but for this mark.
		isCall := l.tx.session.isMariaDB || strings.Contains(extra, "DEFAULT_GENERATED")
		if isCall && c.Insertable && newKey().MatchString(otherwise) {
			defaults[c] = otherwise
		}
		t.Columns, t.named[strings.ToLower(name)] = append(t.Columns, c), c
	})
	return defaults
}

// isIndexable reports whether an index on a type gives the order that Skein sorts it in, and in
// which min and max compare it.
func isIndexable(t *catalog.Type) bool {
	return !t.Long && t.Ordered() && t.Kind != catalog.Enum && dialect{}.Operand("", t) == ""
}

var validJSON = lazy.Regexp("^json_valid\\([`\"](.*)[`\"]\\)$")

// findJSON finds MariaDB's JSON, which is text with a check. A view's column goes by a table's of the same name.
func (l *loader) findJSON(ctx context.Context) {
	var clause string
	names := map[string]bool{}
	l.eachOf(ctx, checksSQL, "", []any{&clause}, func(t *table) {
		if match := validJSON().FindStringSubmatch(clause); match != nil {
			if c := t.named[strings.ToLower(match[1])]; c != nil && c.Type.Kind == catalog.Text {
				c.Type.Kind, names[c.Name] = catalog.JSON, true
			}
		}
	})
	for _, t := range l.tables {
		for _, c := range t.Columns {
			if t.View && names[c.Name] && c.Type.Name == "longtext" && c.Type.Collation == "utf8mb4_bin" {
				c.Type.Kind = catalog.JSON
			}
		}
	}
}

func (l *loader) readIndexes(ctx context.Context, defaults map[*catalog.Column]string) {
	var index, column string
	var repeats, isSorted bool
	l.eachOf(ctx, indexesSQL, " ORDER BY seq_in_index", []any{&index, &repeats, &column, &isSorted}, func(t *table) {
		c := t.named[strings.ToLower(column)]
		if c != nil && isSorted && isIndexable(c.Type) {
			c.Unindexed = false
		}
		if !repeats {
			t.uniques[index] = append(t.uniques[index], c)
		}
	})
	for _, t := range l.tables {
		if key := t.uniques["PRIMARY"]; !slices.Contains(key, nil) {
			t.Key = key
		}
		for _, c := range t.Key {
			// A zero date in a key names its row, so it is shown.
			c.NotNull, c.Type.ZeroIsNull, c.KeyDefault = true, false, defaults[c]
			if c.KeyDefault != "" && c.Type.Kind == catalog.Blob {
				c.KeyDefault = "HEX(" + c.KeyDefault + ")"
			}
		}
	}
}

func (l *loader) readKeys(ctx context.Context) {
	var name, column, target string
	var other tableName
	var keys []*catalog.ForeignKey
	tableOf := map[*catalog.ForeignKey]*table{}
	order := " ORDER BY CAST(table_schema AS BINARY), CAST(table_name AS BINARY), constraint_name, ordinal_position"
	l.eachOf(ctx, keysSQL, order, []any{&name, &column, &other.schema, &other.name, &target}, func(t *table) {
		to := l.tables[other]
		if to == nil {
			return
		}
		if last := len(keys) - 1; last < 0 || keys[last].From != t.Table || keys[last].Name != name {
			keys = append(keys, &catalog.ForeignKey{Name: name, From: t.Table, To: to.Table})
		}
		k := keys[len(keys)-1]
		k.Columns, k.Targets, tableOf[k] = append(k.Columns, t.named[strings.ToLower(column)]), append(k.Targets, to.named[strings.ToLower(target)]), to
	})
	for _, k := range keys {
		switch {
		case slices.Contains(k.Columns, nil), slices.Contains(k.Targets, nil):
		case tableOf[k].isUnique(k.Targets):
			k.Link()
		default:
			// InnoDB takes any index for a target, and MySQL leaves out the columns that the user cannot read.
			l.Notes = append(l.Notes, "the foreign key "+k.String()+" is left out, since it may lead to several rows; add a unique key, or declare a relation")
		}
	}
}

// isUnique reports whether no two rows have the same values in some columns.
func (t *table) isUnique(columns []*catalog.Column) bool {
	isLacking := func(c *catalog.Column) bool { return !slices.Contains(columns, c) }
	for _, index := range t.uniques {
		if !slices.ContainsFunc(index, isLacking) {
			return true
		}
	}
	return false
}

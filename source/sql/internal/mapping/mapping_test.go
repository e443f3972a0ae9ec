package mapping_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// table returns a table that can be written, whose first column is its key. A column
// holds a number if its name ends in "id", in any case, and otherwise text.
func table(name string, columns ...string) *catalog.Table {
	t := &catalog.Table{Name: name, Deletable: true}
	for _, name := range columns {
		c := &catalog.Column{Name: name, Type: &catalog.Type{Kind: catalog.Text}, Insertable: true, Updatable: true}
		if strings.HasSuffix(strings.ToLower(name), "id") {
			c.Type.Kind = catalog.Int
		}
		t.Columns = append(t.Columns, c)
	}
	t.Key = t.Columns[:1]
	return t
}

// refer adds a foreign key from one column to the key of another table.
func refer(from *catalog.Table, column int, to *catalog.Table) {
	(&catalog.ForeignKey{From: from, To: to, Columns: from.Columns[column : column+1], Targets: to.Key}).Link()
}

func mapped(tables ...*catalog.Table) *mapping.Mapping {
	return mapping.New(&catalog.Catalog{Tables: tables}, mapping.Limits{Default: 100})
}

func operation(t *testing.T, m *mapping.Mapping, name string) *graph.Operation {
	t.Helper()
	i := slices.IndexFunc(m.Graph.Operations, func(op *graph.Operation) bool { return op.Name == name })
	if i < 0 {
		t.Fatalf("there is no operation %s", name)
	}
	return m.Graph.Operations[i]
}

func spell(t *graph.Type) string {
	switch t.Kind {
	case graph.NonNull:
		return spell(t.Of) + "!"
	case graph.List:
		return "[" + spell(t.Of) + "]"
	default:
		return t.Name
	}
}

func spellFields(fields []*graph.Field) string {
	var parts []string
	for _, f := range fields {
		parts = append(parts, f.Name+":"+spell(f.Type))
	}
	return strings.Join(parts, " ")
}

func TestOperationsOfATable(t *testing.T) {
	m := mapped(table("notes", "id", "body"))
	for _, c := range []struct {
		name, origin, args, result string
		effect                     graph.Effect
		verb                       mapping.Verb
	}{
		{"list_notes", "LIST notes", "where:notes_where order_by:[notes_order_by!] limit:Int offset:Int", "[notes]", graph.Read, mapping.List},
		{"get_notes", "GET notes", "id:Int!", "notes", graph.Read, mapping.Get},
		{
			"count_notes", "COUNT notes", "where:notes_where order_by:[notes_count_order_by!] limit:Int offset:Int group_by:[notes_column!] having:notes_having",
			"[notes_count]", graph.Read, mapping.Count,
		},
		{"insert_notes", "INSERT notes", "input:notes_insert!", "notes", graph.Write, mapping.Insert},
		{"update_notes", "UPDATE notes", "id:Int! input:notes_update!", "notes", graph.Destructive, mapping.Update},
		{"delete_notes", "DELETE notes", "id:Int!", "notes", graph.Destructive, mapping.Delete},
	} {
		op := operation(t, m, c.name)
		if args := spellFields(op.Args); op.Origin != c.origin || args != c.args || spell(op.Result) != c.result || op.Effect != c.effect {
			t.Errorf("got %s (%s) %s with the effect %d, want %+v", op.Origin, args, spell(op.Result), op.Effect, c)
		}
		if meaning := m.Operations[op]; meaning.Verb != c.verb || meaning.Table.Name != "notes" {
			t.Errorf("%s stands for %s on %s", c.name, meaning.Verb, meaning.Table.Name)
		}
	}
	if got := operation(t, m, "list_notes").Args[mapping.Limit].Default; got != "100" {
		t.Errorf("the default limit is %q", got)
	}
}

func TestOnlyWhatATableAllowsIsOffered(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*catalog.Table)
		want   string
	}{
		{"no key", func(t *catalog.Table) { t.Key = nil }, "list count insert"},
		{"no deletes", func(t *catalog.Table) { t.Deletable = false }, "list get count insert update insert_many update_many"},
		{"no inserts", func(t *catalog.Table) { t.Columns[0].Insertable = false }, "list get count update delete update_many delete_many"},
		{"no updates", func(t *catalog.Table) { t.Columns[0].Updatable = false }, "list get count insert delete insert_many delete_many"},
	} {
		notes := table("notes", "id")
		c.change(notes)
		var verbs []string
		for _, op := range mapped(notes).Graph.Operations {
			verbs = append(verbs, strings.TrimSuffix(op.Name, "_notes"))
		}
		if got := strings.Join(verbs, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestTypesOfColumns(t *testing.T) {
	integer := &catalog.Type{Kind: catalog.Int}
	for _, c := range []struct {
		typ                  catalog.Type
		value, filter, rules string
	}{
		{catalog.Type{Kind: catalog.Decimal}, "Decimal", "Decimal_filter", ""},
		{catalog.Type{Kind: catalog.Blob}, "String", "String_filter", "Base64."},
		{catalog.Type{Kind: catalog.Other, Name: "inet"}, "String", "String_filter", "SQL type inet."},
		{catalog.Type{Kind: catalog.Array, Elem: integer}, "[Int]", "JSON_filter", ""},
		{catalog.Type{Kind: catalog.Array, Elem: integer, Deep: true}, "JSON", "JSON_filter", ""},
		{catalog.Type{Kind: catalog.Enum, Enum: &catalog.Labels{Name: "mood", Values: []string{"sad"}}}, "mood", "mood_filter", ""},
		{catalog.Type{Kind: catalog.Enum, Enum: &catalog.Labels{Name: "size", Values: []string{"x-l", "m"}}}, "String", "String_filter", `One of "x-l", "m".`},
	} {
		things := table("things", "id", "it")
		things.Columns[1].Type = &c.typ
		list := operation(t, mapped(things), "list_things")
		value, filter := list.Result.Of.Fields[1], list.Args[mapping.Where].Type.Fields[1]
		if spell(value.Type) != c.value || spell(filter.Type) != c.filter || value.Rules != c.rules {
			t.Errorf("got %s, %s and %q, want %+v", spell(value.Type), spell(filter.Type), value.Rules, c)
		}
	}
}

func TestNamesOfLinks(t *testing.T) {
	for _, c := range []struct {
		// Every column of posts that ends in "id", but the first, refers to users.
		columns           []string
		forward, backward string
	}{
		{[]string{"author_id"}, "author:users", "posts:[posts]"},
		{[]string{"authorId"}, "author:users", "posts:[posts]"},
		{[]string{"paid"}, "paid_ref:users", "posts:[posts]"},
		{[]string{"author_id", "author"}, "author_ref:users", "posts:[posts]"},
		{[]string{"author_id", "editor_id"}, "author:users editor:users", "posts_by_author:[posts] posts_by_editor:[posts]"},
		{[]string{"author_id", "authorId"}, "author_id_users:users authorId_users:users", "posts_by_author_id:[posts] posts_by_authorId:[posts]"},
	} {
		users, posts := table("users", "id"), table("posts", append([]string{"id", "body"}, c.columns...)...)
		for i, column := range posts.Columns {
			if i > 0 && column.Type.Kind == catalog.Int {
				refer(posts, i, users)
			}
		}
		m := mapped(users, posts)
		forward, backward := operation(t, m, "get_posts").Result.Fields[len(posts.Columns):], operation(t, m, "get_users").Result.Fields[1:]
		if spellFields(forward) != c.forward || spellFields(backward) != c.backward {
			t.Errorf("%s: got %s and %s, want %s and %s", c.columns, spellFields(forward), spellFields(backward), c.forward, c.backward)
		}
		if link := m.Links[backward[0]]; !link.Many || link.Table.Table != posts || link.Near[0] != users.Key[0] || link.Far[0] != posts.Columns[2] {
			t.Errorf("%s: the link back is %+v", c.columns, link)
		}
	}
}

func TestColumnsYieldToTheNamesOfArguments(t *testing.T) {
	m := mapped(table("odd", "input", "or"))
	if got, want := spellFields(operation(t, m, "update_odd").Args), "input_column:String! input:odd_update!"; got != want {
		t.Errorf("the arguments are %s, want %s", got, want)
	}
	where := operation(t, m, "list_odd").Args[mapping.Where].Type
	if got, want := spellFields(where.Fields), "input:String_filter or_column:String_filter and:[odd_where!] or:[odd_where!] not:odd_where"; got != want {
		t.Errorf("where has %s, want %s", got, want)
	}
}

func TestALinkNeedsBothOfItsColumns(t *testing.T) {
	users, posts := table("users", "id"), table("posts", "id", "author_id")
	users.Schema = "auth"
	refer(posts, 1, users)
	m := mapped(users, posts)
	author, list := operation(t, m, "get_posts").Result.Fields[2], operation(t, m, "list_users")
	want := []graph.Subject{{Whole: "auth.users"}, {Whole: "auth.users", Part: "id"}, {Whole: "posts"}, {Whole: "posts", Part: "author_id"}}
	if !slices.Equal(author.Subjects, want) || author.Via != list || !slices.Equal(list.Domain, []string{"auth"}) {
		t.Errorf("the link has the subjects %v, and goes by %s in %s", author.Subjects, author.Via.Name, list.Domain)
	}
}

func TestSecrecyOfColumns(t *testing.T) {
	keys, uses, settings := table("keys", "api_key"), table("uses", "id", "via"), table("settings", "name", "value")
	refer(uses, 1, keys)
	m := mapped(keys, uses, settings)
	for _, c := range []struct {
		operation string
		column    int
		want      graph.Secrecy
	}{
		{"get_keys", 0, graph.Secret},
		{"get_uses", 0, graph.NotSecret},
		{"get_uses", 1, graph.Secret},       // It refers to a secret.
		{"get_settings", 1, graph.Unstated}, // The name decides, row by row.
	} {
		if f := operation(t, m, c.operation).Result.Fields[c.column]; f.Secrecy != c.want {
			t.Errorf("%s of %s has the secrecy %d, want %d", f.Name, c.operation, f.Secrecy, c.want)
		}
	}
}

package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/testkit/sqltest"
	"github.com/skein-mcp/skein/source/sql"
)

const shop = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, country TEXT, credit INTEGER, password TEXT, profile JSON);
CREATE TABLE invoices (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, issued DATETIME, due DATE, cents INTEGER, paid BOOLEAN, loose);
CREATE TABLE tags (id INTEGER PRIMARY KEY, label TEXT);
CREATE TABLE invoice_tags (id INTEGER PRIMARY KEY, invoice_id INTEGER REFERENCES invoices, tag_id INTEGER REFERENCES tags, added DATETIME);
INSERT INTO customers VALUES (1, 'ada', 'FR', 150, 'hunter2', '{"token":"hunter2"}'), (2, 'Bob', 'DE', 1000, NULL, NULL), (3, 'cy', NULL, 0, NULL, '{"field":"id"}');
INSERT INTO invoices VALUES (1, 1, '2026-12-31T23:30-01:00', '2027-01-01', 100, 1, 7), (2, 1, '2026-03-05 14:00', '2026-03-01', 200, 0, NULL),
	(3, 2, '2026-03-20', '2026-04-01', 300, 1, NULL), (4, NULL, NULL, NULL, 400, 0, NULL);
INSERT INTO tags VALUES (1, 'late'), (2, 'big');
INSERT INTO invoice_tags VALUES (1, 2, 1, NULL), (2, 2, 1, NULL), (3, 2, 2, NULL), (4, 3, 2, NULL);`

func TestPathsAndShortFormsAgreeWithTheDirectives(t *testing.T) {
	path := database(t, sqltest.Related("DATETIME", true))
	whole, paged := serveFile(t, path), serveSources(t, &skein.Options{Limits: skein.Limits{ReplyBytes: 600, Calls: 1000}}, sql.New(path, nil))
	sqltest.AgreeThroughKeys(t, func(query string) string { return whole.ask(query) })
	sqltest.AgreeOnGroups(t, func(query string) string {
		if strings.Contains(query, "count_") {
			return paged.ask(query)
		}
		return whole.ask(query)
	}, "@all")
	execute(t, path, sqltest.KeyIndexes)
	indexed := serveFile(t, path)
	sqltest.AgreeThroughKeys(t, func(query string) string { return indexed.ask(query) })
}

func TestChildrenWithNoIndexAreReadOnce(t *testing.T) {
	s := serve(t, shop, nil)
	for list, want := range map[string]string{
		`where: {invoices: {paid: false}}`: "1", `where: {invoices: {none: {paid: false}}}`: "2 3", `where: {not: {invoices: {count: {gt: 0}}}}`: "3", `order_by: {invoices: asc}`: "3 2 1",
	} {
		s.wantIDs(`list_customers(`+list+`)`, want)
		lacks(t, s.statements[0], "EXISTS", "(SELECT count(*)")
	}
}

func TestWhereTakesTheSpellingsOfFilter(t *testing.T) {
	s := serve(t, shop, nil)
	for list, want := range map[string]string{
		`list_invoices(where: {paid: false, customer: {country: ["FR", "JP"]}})`:  "2",
		`list_invoices(where: {customer: null})`:                                  "4",
		`list_invoices(where: {customer: {country: null}})`:                       "4",
		`list_invoices(where: {cents: {gt: {field: "customer.credit"}}})`:         "2",
		`list_invoices(where: {issued: {field: "due"}})`:                          "1",
		`list_invoices(where: {loose: {lt: {field: "cents"}}})`:                   "1",
		`list_invoices(where: {tags: {label: "late"}})`:                           "2",
		`list_invoices(where: {tags: {count: 2}})`:                                "2",
		`list_customers(where: {invoices: {paid: true, cents: 200}})`:             "",
		`list_customers(where: {invoices: {every: {paid: true}}})`:                "2 3",
		`list_customers(where: {invoices: {cents: {lt: {field: "credit"}}}})`:     "1 2",
		`list_customers(where: {invoices: {tags: {label: "big"}, count: 1}})`:     "2",
		`list_customers(order_by: {invoices: {count: asc}})`:                      "3 2 1",
		`list_invoices(order_by: [{customer: {name: desc}}, {tags: desc}])`:       "3 2 1 4",
		`list_tags(where: {invoices: {none: {customer: {country: {ne: "FR"}}}}})`: "1",
	} {
		s.wantIDs(list, want)
	}
	s.want(`{ get_customers(id: 1) { invoices(where: {tags: {id: 2}}) { tags(order_by: {label: asc}) { label } } } }`,
		`{"get_customers":{"invoices":[{"tags":[{"label":"big"},{"label":"late"}]}]}}`)
	s.wantStatements(1)
	serve(t, shop, &skein.Options{Reveal: []string{"*"}}).wantIDs(`list_customers(where: {profile: {eq: {field: "id"}}})`, "3")
	for where, problem := range map[string]string{
		`{cents: {gt: {field: "customer.name"}}}`: "cannot be compared", `{cents: {gt: {field: "tags.id"}}}`: "does not lead to one column",
		`{cents: {field: "customer"}}`: "does not lead to one column", `{cents: {field: "cent"}}`: "Did you mean cents", `{cents: {gt: {field: 1}}}`: "Give a string",
		`{tags: null}`: "count: 0", `{tags: {is_null: true}}`: "count: 0", `{tags: {lable: "a"}}`: "Did you mean label", `{cents: [1, null]}`: "cannot be null",
		`{cents: "many"}`: "of type Int",
	} {
		s.wantParts(`{ list_invoices(where: `+where+`) { id } }`, "BAD_ARGUMENT", problem)
	}
}

func TestAFilterTakesVariables(t *testing.T) {
	s := serve(t, shop, nil)
	for _, c := range []struct{ typ, where, value, want string }{
		{"Int", `{customer: {id: $v}}`, `2`, "3"},
		{"[Int!]", `{cents: $v}`, `[100, 400]`, "1 4"},
		{"String", `{tags: {label: $v}}`, `"late"`, "2"},
		{"String!", `{issued: {gt: {field: $v}}}`, `"due"`, "2"},
		{"Int_filter", `{cents: $v}`, `[200]`, "2"},
		{"tags_list_where", `{tags: $v}`, `{"label": "big", "count": 1}`, "3"},
		{"invoices_where", `$v`, `{"paid": false, "customer_id": null, "cents": {"gt": {"field": "id"}}}`, "4"},
		{"invoices_where", `$v`, `null`, "1 2 3 4"},
		{"invoices_where", `{not: $v}`, `null`, "1 2 3 4"},
		{"Int", `{customer_id: $v}`, `null`, "null for customer_id"},
		{"Int_filter", `{customer_id: $v}`, `null`, "null for customer_id"},
		{"customers_where", `{customer: $v}`, `null`, "null for customer"},
		{"tags_where", `{tags: {none: $v}}`, `null`, "null for none"},
		{"JSON", `{loose: $v}`, `{"drop": 1}`, "JSON_filter is expected"},
	} {
		got := sqltest.IDs(s.ask(`query($v: `+c.typ+`) { rows: list_invoices(where: `+c.where+`) { id } }`, `{"v":`+c.value+`}`))
		if isError := strings.Contains(got, "errors"); got != c.want && (!isError || !strings.Contains(got, c.want) || len(c.want) < 10) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
	contains(t, sqltest.IDs(s.ask(`query($v: Int) { rows: list_invoices(where: {customer: {id: $v}, tags: {id: $v}}) { id } }`)), "1 2 3 4")
}

func TestAnExportedValueIsOnlyEverAnOperand(t *testing.T) {
	s := serve(t, shop+`CREATE TABLE notes (id INTEGER PRIMARY KEY, doc JSON); INSERT INTO notes VALUES (1, '{"ne":0}'), (2, '{"field":"loose"}')`, nil)
	for _, c := range []struct{ export, where, want string }{
		{`list_customers(where: {country: ["FR", "DE"]}) { id @export(as: "v") }`, `{customer: {id: $v}}`, `"rows":[{"id":1},{"id":2},{"id":3}]`},
		{`list_customers(where: {id: 9}) { id @export(as: "v") }`, `{customer_id: $v}`, `"rows":[]`},
		{`get_tags(id: 1) { label @export(as: "v") }`, `{tags: {label: $v}}`, `"rows":[{"id":2}]`},
		{`get_invoices(id: 3) @export(as: "v") { customer_id }`, `$v`, "cannot be a part of a filter"},
		{`get_invoices(id: 4) { customer_id @export(as: "v") }`, `{customer_id: $v}`, "UNBOUND_ARGUMENT"},
		{`get_notes(id: 1) { doc @export(as: "v") }`, `{loose: $v}`, "cannot be a part of a filter"},
		{`get_notes(id: 2) { doc @export(as: "v") }`, `{loose: {eq: $v}}`, "name of a field"},
	} {
		s.wantParts(`{ `+c.export+` rows: list_invoices(where: `+c.where+`) { id } }`, c.want)
	}
}

func TestCountsTakePathsPeriodsAndHaving(t *testing.T) {
	s := serve(t, shop+`CREATE TABLE pings (at INTEGER); INSERT INTO pings VALUES (1772719200), (1772719200000)`, nil)
	s.want(`{ count_invoices(group_by: ["customer.country", "issued:quarter"], having: {sum: {cents: {lt: 400}}}, order_by: {group: {issued: desc}}) {
		group { customer { country } issued } sum { cents } } }`, `{"count_invoices":[`+
		`{"group":{"customer":{"country":"FR"},"issued":"2027-Q1"},"sum":{"cents":100}},{"group":{"customer":{"country":"DE"},"issued":"2026-Q1"},"sum":{"cents":300}},`+
		`{"group":{"customer":{"country":"FR"},"issued":"2026-Q1"},"sum":{"cents":200}}]}`)
	s.want(`{ count_invoices(group_by: "issued:week", having: {group: {issued: "2026-W53"}}) { count } }`, `{"count_invoices":[{"count":1}]}`)
	s.want(`{ count_invoices(group_by: paid, order_by: {distinct: {customer: {name: desc}}}) { distinct { customer_id } } }`,
		`{"count_invoices":[{"distinct":{"customer_id":2}},{"distinct":{"customer_id":1}}]}`)
	s.want(`{ count_invoices(having: {count: {gt: 4}}) { count } }`, `{"count_invoices":[]}`)
	s.want(`{ count_pings(group_by: "at:hour") { group { at } count } }`, `{"count_pings":[{"group":{"at":"2026-03-05T14"},"count":2}]}`)
	for args, problem := range map[string]string{
		`group_by: "issued:decade"`: "day, hour, month", `group_by: "customer.name:year"`: "does not hold times", `group_by: ["due:year", "due:week"]`: "in two ways",
		`group_by: "tags.label"`: "has no field tags", `group_by: "customer.nme"`: "Did you mean name", `having: {min: {tags: {id: 1}}}`: "many tags",
		`order_by: {sum: {tags: asc}}`: "many tags", `having: {group: {paid: true}}`: "not in group_by", `having: {count: null}`: "null for count",
	} {
		s.wantParts(`{ count_invoices(`+args+`) { count } }`, "BAD_ARGUMENT", problem)
	}
}

func TestAKeyToColumnsThatRepeatCountsEachRowOnce(t *testing.T) {
	s := serve(t, `CREATE TABLE codes (id INTEGER PRIMARY KEY, code TEXT COLLATE NOCASE, n); CREATE TABLE uses (id INTEGER PRIMARY KEY, code TEXT REFERENCES codes (code));
		INSERT INTO codes VALUES (1, 'a', 5), (2, 'A', 5), (3, 'B', 4); INSERT INTO uses VALUES (1, 'a'), (2, 'b')`, nil)
	s.wantIDs(`list_uses(order_by: {code_ref: {n: asc}})`, "2 1")
	s.wantIDs(`list_uses(where: {code_ref: {id: 3}})`, "2")
	s.want(`{ count_uses(group_by: "code_ref.n") { count } }`, `{"count_uses":[{"count":1},{"count":1}]}`)
}

func TestPagesFollowAnOrderThroughKeys(t *testing.T) {
	path := database(t, sqltest.Related("DATETIME", true))
	whole, paged := serveFile(t, path), serveSources(t, inSmallPages(), sql.New(path, nil))
	for _, list := range []string{
		`list_things(order_by: {owner: {since: desc}})`, `list_things(order_by: [{at: asc}, {owner: {boss: {n: desc_nulls_first}}}])`,
		`list_things(order_by: [{id: asc}, {owner: {n: asc}}], where: {at: {gt: "2029"}})`, `list_things(order_by: [{owner: {things: desc}}, {tags: asc}])`,
	} {
		query := `{ ` + strings.Replace(list, "(", "(limit: 200, ", 1) + ` %s { id } }`
		got, want := paged.ask(fmt.Sprintf(query, "@all")), whole.ask(fmt.Sprintf(query, ""))
		if got != want || strings.Contains(got, "errors") || len(paged.statements) < 3 || strings.Contains(strings.Join(paged.statements, ""), "OFFSET") {
			t.Errorf("%s in %d pages\ngot  %s\nwant %s", list, len(paged.statements), got, want)
		}
	}
}

// waysTo returns a query for each way to test, order or group by a column of customers from invoices.
func waysTo(column string) (queries []string) {
	for _, field := range []string{
		`list_invoices(where: {customer: {§: {like: "h%"}}}) { id }`, `list_tags(where: {invoices: {none: {customer: {not: {§: "h"}}}}}) { id }`,
		`get_tags(id: 1) { invoices(where: {loose: {lt: {field: "customer.§"}}}) { id } }`, `list_invoices(order_by: {customer: {§: asc}}) { id }`,
		`count_invoices(group_by: "customer.§") { count }`, `count_invoices { max { customer { § } } }`, `count_invoices { distinct { customer { § } } }`,
		`count_invoices(having: {min: {customer: {§: {gt: "h"}}}}) { count }`, `count_invoices(having: {distinct: {customer: {§: 1}}}) { count }`,
		`count_invoices(having: {max: {loose: {gt: {field: "min.customer.§"}}}}) { count }`, `count_invoices(group_by: id, order_by: {max: {customer: {§: asc}}}) { count }`,
	} {
		queries = append(queries, "{ "+strings.ReplaceAll(field, "§", column)+" }")
	}
	return queries
}

func TestNoPathLeadsToWhatIsWithheld(t *testing.T) {
	path := database(t, shop)
	admin := graph.WithIdentity(t.Context(), &graph.Identity{Subject: "ann", Scopes: []string{"admin"}})
	wantRefused := func(s *server, query, code string) {
		t.Helper()
		s.wantParts(query, `"code":"`+code)
		lacks(t, strings.Join(s.statements, ""), "country", "password")
	}
	for _, glob := range []string{"customers.country", "customers", "customers.id", "invoices.customer_id", "list_customers", "invoices.customer"} {
		guarded := serveSources(t, &skein.Options{Scopes: []skein.ScopeRule{{Match: glob, Scopes: []string{"admin"}}}}, sql.New(path, nil))
		for _, query := range waysTo("country") {
			wantRefused(guarded, query, "FORBIDDEN")
			lacks(t, string(guarded.Execute(admin, skein.Request{Query: query}).JSON), "errors")
		}
		if glob == "invoices.customer" {
			continue // Only a scope can name a field.
		}
		hidden := serveSources(t, &skein.Options{Exclude: []string{glob}}, sql.New(path, nil))
		for _, query := range waysTo("country") {
			wantRefused(hidden, query, "")
		}
		lacks(t, hidden.ask(`{ count_invoices(group_by: "customer.countr") { count } }`), "country")
	}
	masked := serveFile(t, path)
	for _, query := range append(waysTo("password"), `{ list_customers(where: {name: {field: "password"}}) { id } }`) {
		wantRefused(masked, query, "MASKED")
	}
	masked.wantParts(`{ list_invoices(where: {customer: {profile: {like: "%hun%"}}}) { id } }`, "MASKED", "in some rows")
	masked.wantIDs(`list_invoices(where: {customer: {password: null}})`, "3 4")
	labelled := serve(t, accounts+`CREATE TABLE reads (id INTEGER PRIMARY KEY, setting_id TEXT REFERENCES settings, guess TEXT)`, nil)
	for _, query := range []string{`count_reads(group_by: "setting.value") { count }`, `list_reads(where: {guess: {field: "setting.value"}}) { id }`} {
		labelled.wantParts(`{ `+query+` }`, "MASKED", "settings.value")
	}
}

func TestAFieldThroughALinkTableNeedsBothSteps(t *testing.T) {
	for _, glob := range []string{"invoice_tags", "list_invoice_tags", "invoice_tags.tag_id", "invoice_tags.invoice_id", "tags", "invoice_tags.tag"} {
		s := serve(t, shop, &skein.Options{Scopes: []skein.ScopeRule{{Match: glob, Scopes: []string{"admin"}}}})
		for _, field := range []string{`list_invoices { tags { id } }`, `list_invoices(where: {tags: {count: 1}}) { id }`, `list_invoices(order_by: {tags: asc}) { id }`} {
			s.wantParts(`{ `+field+` }`, "FORBIDDEN")
		}
	}
	lacks(t, serve(t, shop, &skein.Options{Exclude: []string{"list_invoice_tags"}}).SDL(), " tags(", " tags:")
}

func TestAFieldThroughALinkTableRenamesNothing(t *testing.T) {
	s := serve(t, `CREATE TABLE users (id INTEGER PRIMARY KEY, teams TEXT); CREATE TABLE teams (id INTEGER PRIMARY KEY); CREATE TABLE members_list (id);
		CREATE TABLE members (user_id REFERENCES users, team_id REFERENCES teams, role TEXT, PRIMARY KEY (user_id, team_id));
		CREATE TABLE follows (follower_id REFERENCES users, followed_id REFERENCES users);
		CREATE TABLE reviews (id INTEGER PRIMARY KEY, user_id REFERENCES users, team_id REFERENCES teams, stars INTEGER);
		INSERT INTO users VALUES (1, 'x'), (2, 'y'); INSERT INTO teams VALUES (7); INSERT INTO members VALUES (1, 7, 'lead'); INSERT INTO follows VALUES (1, 2)`, nil)
	s.want(`{ get_users(id: 1) { teams teams_via_members { users { id } } followed_via_follows { id } follower_via_follows { id } } }`,
		`{"get_users":{"teams":"x","teams_via_members":[{"users":[{"id":1}]}],"followed_via_follows":[{"id":2}],"follower_via_follows":[]}}`)
	contains(t, s.SDL(), "list_members_list(where: members_list_where,")
	lacks(t, s.SDL(), "via_reviews")
	declared := serve(t, shop, &skein.Options{Relations: []skein.RelationRule{{Type: "invoices", Field: "tags", Operation: "list_tags", Args: map[string]string{"where.id.eq": "id"}}}})
	declared.want(`{ get_invoices(id: 1) { tags { label } } }`, `{"get_invoices":{"tags":[{"label":"late"}]}}`)
	declared.want(`{ list_invoices(where: {tags: {id: 1}}) { id } }`, `{"list_invoices":[{"id":1}]}`)
}

func TestIndexesServeFiltersThroughKeys(t *testing.T) {
	path := database(t, shop+`CREATE INDEX by_customer ON invoices (customer_id); CREATE INDEX by_name ON customers (name); CREATE INDEX by_label ON tags (label);
		CREATE INDEX by_tag ON invoice_tags (tag_id); CREATE INDEX by_invoice ON invoice_tags (invoice_id)`)
	s := serveFile(t, path)
	for list, scans := range map[string]int{
		`list_invoices(where: {customer: {name: "ada"}})`: 0, `list_invoices(where: {tags: {label: ["late"]}})`: 0, `list_customers(where: {invoices: {tags: {id: 1}}})`: 0,
		`list_customers(where: {id: 1, invoices: {every: {paid: true}, count: {gt: 1}}})`: 0, `list_invoices(where: {id: 1, customer: null, tags: {count: 1}})`: 0,
		`list_customers(where: {invoices: {none: {paid: false}}})`: 1, `list_invoices(order_by: [{customer: {name: asc}}, {tags: desc}])`: 1,
	} {
		lacks(t, s.ids(list), "errors")
		if steps := plan(t, path, s.statements[len(s.statements)-1]); strings.Count(steps, "SCAN the table") > scans || strings.Contains(steps, "AUTOMATIC") {
			t.Errorf("%s is read by:\n%s", list, steps)
		}
	}
}

package sql_test

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql"
)

// inferred returns the keys that a report says were inferred, each once.
func inferred(s *server) string {
	var keys string
	for _, r := range s.Report().Relations {
		if key, isInferred := strings.CutPrefix(r.Evidence, "inferred from names and types: "); isInferred && !strings.Contains(keys, key) {
			keys += key + ";"
		}
	}
	return keys
}

func TestAForeignKeyIsInferredOnlyWhereThereIsNoDoubt(t *testing.T) {
	const key, users = " INTEGER PRIMARY KEY", "users (id INTEGER PRIMARY KEY);"
	for tables, want := range map[string]string{
		users + "t (user_id INT)":                                                   "t(user_id) references users(id);",
		users + "t (userid INT)":                                                    "t(userid) references users(id);",
		"Category (CategoryID" + key + ");t (categoryId INT)":                       "t(categoryId) references Category(CategoryID);",
		"line_entries (id TEXT PRIMARY KEY);t (line_entry_id TEXT)":                 "t(line_entry_id) references line_entries(id);",
		"people (id" + key + ");t (person_id" + key + ")":                           "t(person_id) references people(id);",
		"customers (cust_id" + key + ");t (cust_id" + key + ")":                     "t(cust_id) references customers(cust_id);",
		"author (aid" + key + ");t (aid INT)":                                       "t(aid) references author(aid);",
		users + "t (user_id INT, user_type TEXT)":                                   "",
		users + "t (user_id INT, user_type_id INT)":                                 "",
		users + "t (user_id INT, userProvider TEXT)":                                "",
		users + "t (user_id TEXT)":                                                  "",
		users + "t (user_id)":                                                       "",
		users + "t (stripe_user_id INT, parent_id INT, id INT)":                     "",
		users + "user (name TEXT);t (user_id INT)":                                  "",
		users + "staff (id" + key + ");t (user_id INT REFERENCES staff)":            "",
		"users (id" + key + ", user_id INT);t (user_id INT)":                        "",
		"users (id INT);t (user_id INT)":                                            "",
		"users (number" + key + ");t (user_id INT)":                                 "",
		"users (id INT, org INT, PRIMARY KEY (id, org));t (user_id INT)":            "",
		"externals (id" + key + ");t (external_id INT)":                             "",
		"pas (id" + key + ");t (paid INT)":                                          "",
		"user_settings (user_id" + key + ");t (user_id INT)":                        "",
		"web_sessions (session_id" + key + ");app_sessions (session_id" + key + ")": "",
		"author (aid" + key + ");album (aid" + key + ");t (aid INT)":                "",
	} {
		if got := inferred(serve(t, "CREATE TABLE "+strings.ReplaceAll(tables, ";", "; CREATE TABLE "), nil)); got != want {
			t.Errorf("%s: got %q, want %q", tables, got, want)
		}
	}
}

const undeclaredKeys = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region TEXT, api_key TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, "paid by" INTEGER, region TEXT, ref TEXT);
INSERT INTO customers VALUES (1, 'Ada', 'north', 'k1'), (2, 'Kay', 'south', 'k2');
INSERT INTO orders VALUES (1, 1, 2, 'south', '1'), (2, 1, NULL, 'south', 'k2'), (3, 9, 1, NULL, NULL);`

func TestAnInferredKeyIsFollowedAndNotEnforced(t *testing.T) {
	s := serve(t, undeclaredKeys+`CREATE TABLE notes (customer_id INTEGER, writer INTEGER REFERENCES customers); INSERT INTO notes VALUES (1, 2)`, &skein.Options{AllowWrite: true})
	s.want(`{ list_orders { customer { name orders { id } } } }`,
		`{"list_orders":[{"customer":{"name":"Ada","orders":[{"id":1},{"id":2}]}},{"customer":{"name":"Ada","orders":[{"id":1},{"id":2}]}},{"customer":null}]}`)
	s.wantStatements(1)
	// The declared key keeps the name that it has when it is alone.
	s.want(`{ get_customers(id: 2) { notes { writer } notes_by_customer { writer } } }`, `{"get_customers":{"notes":[{"writer":2}],"notes_by_customer":[]}}`)
	s.wantParts(`mutation { insert_notes(input: {customer_id: 8, writer: 8}) { writer } }`, "notes(writer)")
	s = serve(t, undeclaredKeys, &skein.Options{Exclude: []string{"orders.customer_id"}})
	lacks(t, s.SDL()+inferred(s), "customer:", " orders(", "references")
}

func TestTheOperatorDropsRenamesOrReplacesAnInferredKey(t *testing.T) {
	source := sql.New(database(t, undeclaredKeys), nil)
	with := func(rules ...skein.RelationRule) *server {
		return serveSources(t, &skein.Options{Relations: rules}, source)
	}
	forward, backward := skein.RelationRule{Type: "orders", Field: "customer", Drop: true}, skein.RelationRule{Type: "customers", Field: "orders", Drop: true}
	for _, s := range []*server{with(forward), with(backward), with(forward, backward)} {
		lacks(t, s.SDL()+inferred(s), "customer:", " orders(", "references")
	}
	s := with(skein.RelationRule{Type: "orders", Field: "customer", Rename: "buyer"})
	s.want(`{ get_orders(id: 1) { buyer { name } } }`, `{"get_orders":{"buyer":{"name":"Ada"}}}`)
	lacks(t, s.SDL(), "customer:")
	for from, want := range map[string]string{"paid_by": "Kay", "ref": "Ada"} {
		with(skein.RelationRule{Type: "orders", Field: "customer", Operation: "get_customers", Args: map[string]string{"id": from}}).
			want(`{ get_orders(id: 1) { customer { name } } }`, `{"get_orders":{"customer":{"name":"`+want+`"}}}`)
	}
	for want, rule := range map[string]skein.RelationRule{
		`did you mean "customer"`: {Type: "orders", Field: "custmer", Drop: true},
		"already has a field ref": {Type: "orders", Field: "customer", Rename: "ref"},
		"not a GraphQL name":      {Type: "orders", Field: "customer", Rename: "a b"},
		"just one of":             {Type: "orders", Field: "customer", Rename: "buyer", Drop: true},
		"already has a field id":  {Type: "orders", Field: "id", Operation: "get_customers", Args: map[string]string{"id": "paid_by"}},
		`"get_customer"`:          {Type: "orders", Field: "customer", Operation: "get_customer", Args: map[string]string{"id": "paid_by"}},
	} {
		if _, err := skein.New(t.Context(), []graph.Source{source}, &skein.Options{Relations: []skein.RelationRule{rule}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", rule, err)
		}
	}
}

func TestADeclaredRelationBetweenTablesRunsInTheDatabase(t *testing.T) {
	source := skein.Mount("db", sql.New(database(t, undeclaredKeys), nil), nil)
	with := func(opts skein.Options) *server {
		opts.Relations = []skein.RelationRule{
			{Type: "db_orders", Field: "payer", Operation: "db.get_customers", Args: map[string]string{"id": "paid_by"}},
			{Type: "db_customers", Field: "nearby", Operation: "db.list_orders", Args: map[string]string{"where.region.eq": "region"}},
			{Type: "db_customers", Field: "later", Operation: "db.list_orders", Args: map[string]string{"where.id.gt": "id"}},
			{Type: "db_orders", Field: "holders", Operation: "db.list_customers", Args: map[string]string{"where.api_key.eq": "ref"}},
		}
		return serveSources(t, &opts, source)
	}
	s := with(skein.Options{})
	s.want(`{ db { list_orders { payer { name nearby(where: {id: {gt: 1}}) { id } } } } }`,
		`{"db":{"list_orders":[{"payer":{"name":"Kay","nearby":[{"id":2}]}},{"payer":null},{"payer":{"name":"Ada","nearby":[]}}]}}`)
	s.wantStatements(1)
	s.want(`{ db { get_customers(id: 2) { later { id } } } }`, `{"db":{"get_customers":{"later":[{"id":3}]}}}`)
	s.want(`{ db { list_orders(where: {payer: null}) { id } } }`, `{"db":{"list_orders":[{"id":2}]}}`)
	s.wantParts(`{ db { get_orders(id: 2) { holders { name } } } }`, "MASKED")
	var inDatabase []string
	for _, r := range s.Report().Relations {
		if strings.Contains(r.Evidence, "run in the database") {
			inDatabase = append(inDatabase, r.Field+" "+r.Address)
		}
	}
	contains(t, strings.Join(inDatabase, ",")+".", "db_customers.nearby db.list_orders,db_orders.payer db.get_customers.")

	const payer = `{ db { get_orders(id: 1) { payer { name } } } }`
	for _, match := range []string{"db.get_customers", "db.orders.paid by", "db.customers"} {
		with(skein.Options{Exclude: []string{match}}).wantParts(payer, "VALIDATION_FAILED")
		with(skein.Options{Scopes: []skein.ScopeRule{{Match: match, Scopes: []string{"admin"}}}}).wantParts(payer, "FORBIDDEN")
	}
}

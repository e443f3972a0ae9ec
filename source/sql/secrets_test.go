package sql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/source/sql"
)

const accounts = `
CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, password_hash TEXT, token_count INTEGER, profile JSON, prefs JSON);
CREATE TABLE api_keys (key TEXT PRIMARY KEY, label TEXT, user_id INTEGER REFERENCES users);
CREATE TABLE calls (id INTEGER PRIMARY KEY, made_with TEXT REFERENCES api_keys);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE tags (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE sources (id INTEGER PRIMARY KEY, cfg TEXT, remark TEXT);
INSERT INTO sources VALUES (1, '{"ClientSecret": "s3cr3t"}', 'it was pg://u:s3cr3t@db once');
CREATE VIEW logins AS SELECT name, password_hash AS h FROM users;
INSERT INTO users VALUES (1, 'ada', '$2b$12$s3cr3ts3cr3ts3cr3ts3cr3t', 7, '{"theme":"dark","token":"s3cr3t"}', '{"sort_key":"name"}');
INSERT INTO api_keys VALUES ('s3cr3t', 'ci', 1);
INSERT INTO calls VALUES (1, 's3cr3t');
INSERT INTO settings VALUES ('theme', 'dark'), ('smtp_password', 's3cr3t');
INSERT INTO tags VALUES ('keyboard', 'dvorak');`

func TestSecretsAreMaskedInEveryRow(t *testing.T) {
	s := serve(t, accounts, &skein.Options{AllowWrite: true})
	for query, data := range map[string]string{
		`{ list_users { h: password_hash token_count profile } }`:                    `[{"h":"§","token_count":7,"profile":{"theme":"dark","token":"§"}}]`,
		`{ list_api_keys { key label user { password_hash } calls { made_with } } }`: `[{"key":"§","label":"ci","user":{"password_hash":"§"},"calls":[{"made_with":"§"}]}]`,
		`{ list_settings { value } }`:                                                `[{"value":"§"},{"value":"dark"}]`,
		`{ list_logins { h } }`:                                                      `[{"h":"§"}]`,
		`mutation { update_users(id: 1, input: {name: "Ada"}) { password_hash } }`:   `{"password_hash":"§"}`,
		`mutation { insert_api_keys(input: {key: "s3cr3t too"}) { key } }`:           `{"key":"§"}`,
	} {
		got := serve(t, accounts, &skein.Options{AllowWrite: true}).ask(query)
		contains(t, got, strings.ReplaceAll(data, "§", "[redacted]"), "Options.Reveal")
		lacks(t, got, "s3cr3t", "errors")
	}
	var masked []string
	for _, mask := range s.Report().Masked {
		masked = append(masked, mask.Name)
	}
	if want := []string{"api_keys.key", "calls.made_with", "users.password_hash"}; !slices.Equal(masked, want) {
		t.Errorf("the report lists %q, want %q", masked, want)
	}
}

var probes = map[string][]string{
	"users.password_hash": {
		`{ list_users(where: {not: {or: [{password_hash: {like: "$%"}}]}}) { id } }`,
		`{ list_users(order_by: {password_hash: asc}) { id } }`,
		`{ count_users(group_by: password_hash) { count } }`,
		`{ count_users { max { password_hash } } }`,
		`{ count_users(group_by: name, order_by: {min: {password_hash: asc}}) { count } }`,
		`{ list_users @sort(by: "password_hash") { id } }`,
	},
	"api_keys.key": {
		`{ get_api_keys(key: "guess") { label } }`,
		`{ get_users(id: 1) { api_keys(where: {key: {gt: "m"}}) { label } } }`,
		`mutation { update_users(id: 1, input: {name: "x"}) { api_keys(order_by: {key: asc}) { label } } }`,
	},
	"calls.made_with": {`{ list_calls(where: {made_with: {in: ["a"]}}) { id } }`},
	"users.profile":   {`{ list_users(where: {profile: {like: "%s3%"}}) { id } }`},
	"sources.cfg":     {`{ list_sources(where: {cfg: {like: "%s3%"}}) { id } }`, `{ list_sources(where: {cfg: {gt: "{"}}) { id } }`},
	"logins.h":        {`{ list_logins(order_by: {h: asc}) { name } }`},
	"settings.value": {
		`mutation { update_settings(name: "smtp_password", input: {name: "x"}) { value } }`,
		`{ list_settings(where: {value: {like: "s3%"}}) { name } }`,
		`{ count_settings { max { value } } }`,
		`{ count_settings(group_by: value) { group { value } } }`,
	},
}

func TestTheDatabaseComparesNoSecretUnlessItIsRevealed(t *testing.T) {
	masked := serve(t, accounts, &skein.Options{AllowWrite: true})
	for column, queries := range probes {
		revealed := serve(t, accounts, &skein.Options{AllowWrite: true, Reveal: []string{column}})
		for _, query := range queries {
			got := masked.ask(query)
			contains(t, got, `"code":"MASKED"`, column, "Options.Reveal")
			lacks(t, got, "s3cr3t")
			lacks(t, revealed.ask(query), "errors")
		}
	}
	masked.want(`{ get_users(id: 1) { name } }`, `{"get_users":{"name":"ada"}}`)
}

func TestAColumnThatCouldHoldSecretsAndHasNoneIsCompared(t *testing.T) {
	s := serve(t, accounts, nil)
	s.want(`{ list_users(where: {prefs: {like: "%name%"}, profile: {is_null: false}}) { id } }`, `{"list_users":[{"id":1}]}`)
	s.want(`{ list_tags(where: {value: {eq: "dvorak"}}) { value } }`, `{"list_tags":[{"value":"dvorak"}]}`)
	s.want(`{ count_tags(group_by: value) { group { value } } }`, `{"count_tags":[{"group":{"value":"dvorak"}}]}`)
}

func TestRevealTakesATableOrAnOperationAndGoesNoFurther(t *testing.T) {
	const query = `{ list_api_keys(where: {key: {like: "s%"}}) { key user { password_hash } } }`
	const data = `[{"key":"s3cr3t","user":{"password_hash":"[redacted]"}}]`
	for _, glob := range []string{"api_keys", "api_keys.*", "list_api_keys"} {
		serve(t, accounts, &skein.Options{Reveal: []string{glob}}).wantParts(query, data)
	}
	source := sql.New(database(t, accounts), nil)
	serveSources(t, &skein.Options{Reveal: []string{"db.api_keys.key"}}, skein.Mount("db", source, nil)).wantParts("{ db "+query+" }", data)
	serveSources(t, nil, skein.Mount("db", source, &skein.MountOptions{Reveal: []string{"api_keys.key"}})).wantParts("{ db "+query+" }", data)
}

func TestWhatTellsNothingOfASecretIsAllowed(t *testing.T) {
	s := serve(t, accounts, &skein.Options{AllowWrite: true})
	s.want(`{ list_users(where: {password_hash: {is_null: false}}) { id } }`, `{"list_users":[{"id":1}]}`)
	s.want(`{ list_sources(where: {remark: {like: "it%"}}) { id } }`, `{"list_sources":[{"id":1}]}`)
	s.want(`mutation { update_settings(name: "theme", input: {name: "skin"}) { value } }`, `{"update_settings":{"value":"dark"}}`)
}

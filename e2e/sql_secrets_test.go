//go:build e2e

package e2e

import (
	"strings"
	"testing"

	skeinlib "github.com/skein-mcp/skein"
)

func TestPostgreSQLKeepsItsSecrets(t *testing.T) {
	d := startPostgres(t)
	d.exec(t, `CREATE DATABASE vault`)
	vault := openSQL(t, "pgx", d.as("postgres", "vault"))
	vault.exec(t, `
		CREATE TABLE users (id int PRIMARY KEY, password_hash text, prefs jsonb, cfg text, nick text);
		INSERT INTO users VALUES (1, 's3cr3t', '{"smtp": {"password": "s3cr3t"}}', '{"ClientSecret": "s3cr3t"}', 'ada');
		CREATE TABLE settings (name text PRIMARY KEY, value text);
		INSERT INTO settings VALUES ('smtp_password', 's3cr3t'), ('theme', 'dark');
		CREATE TABLE events (id int PRIMARY KEY, payload jsonb);
		INSERT INTO events SELECT n, jsonb_build_object('total_tokens', n) FROM generate_series(1, 20000) n`)
	wantSecretsKept(t, vault.dsn)
}

// wantSecretsKept tests a database that has the tables above.
func wantSecretsKept(t *testing.T, dsn string) {
	e := embedSQL(t, dsn, nil, skeinlib.Options{AllowWrite: true})
	for query, want := range map[string]string{
		`{ list_users { password_hash prefs cfg } list_settings { value } }`:                  `"password_hash":"[redacted]"`,
		`{ list_users(where: {password_hash: {like: "s%"}}) { id } }`:                         `"MASKED"`,
		`{ list_users(where: {cfg: {like: "%s3%"}}) { id } }`:                                 `"MASKED"`,
		`{ list_users(where: {prefs: {eq: {a: 1}}}) { id } }`:                                 `"MASKED"`,
		`{ list_settings(order_by: {value: asc}) { name } }`:                                  `"MASKED"`,
		`mutation { update_settings(name: "smtp_password", input: {name: "x"}) { value } }`:   `"MASKED"`,
		`mutation { update_settings(name: "theme", input: {name: "skin"}) { value } }`:        `{"value":"dark"}`,
		`{ list_users(where: {nick: {like: "a%"}, password_hash: {is_null: false}}) { id } }`: `[{"id":1}]`,
		`{ list_events(where: {payload: {eq: {total_tokens: 7}}}) { id } }`:                   `[{"id":7}]`,
	} {
		got := e.ask(t, query)
		if !strings.Contains(got, want) || strings.Contains(got, "s3cr3t") {
			t.Errorf("%s\ngave %s\nwant %s and no secret", query, got, want)
		}
	}
}

package engine_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

// Every secret in these replies has "s3cr3t" in it, or is the number 4711.
const (
	vaultSDL = `
type Query {
  users(where: JSON, order_by: [UserOrder], sort: String, filter: String, password_prefix: String, api_key: String): [User]
  user(id: Int): User
  login(password: String!): User
  settings: [Setting]
  keys: [ApiKey]
  token: String
  raw: JSON
  events(key: String): [String]
}
type Mutation { create(input: JSON): User }
type User {
  id: Int name: String password: String api_key: String pin: Int code: String recovery_codes: [String]
  has_password: Boolean token_count: Int profile: JSON friend_id: Int note: String
}
type Setting { name: String value: String }
type ApiKey { id: Int name: String key: String }
enum UserOrder { NAME_ASC PASSWORD_DESC }`

	ada = `{"id":1,"name":"ada","password":"s3cr3t","api_key":null,"pin":4711,"code":"s3cr3t","recovery_codes":["s3cr3t"],` +
		`"has_password":true,"token_count":2,"friend_id":1,"note":"see pg://u:s3cr3t@db","profile":{"theme":"dark","smtp":{"password":"s3cr3t"}}}`
)

var vaultReplies = map[string]string{
	"users": "[" + ada + "]", "user": ada, "login": ada, "create": ada, "token": `"s3cr3t"`,
	"settings": `[{"name":"LEVEL","value":"debug"},{"name":"DB_PASSWORD","value":"s3cr3t"}]`,
	"keys":     `[{"id":1,"name":"ci","key":"s3cr3t"}]`,
	"raw":      `{"items":[{"id":1,"token":"s3cr3t"}]}`,
}

func vault(t *testing.T, source *graphtest.Source, reveal ...string) *engine.Engine {
	t.Helper()
	return engine.New(vaultSchema(t, graphtest.Graph(t, vaultSDL, source), reveal...), engine.Config{Limits: usual})
}

func vaultSchema(t *testing.T, g *graph.Graph, reveal ...string) *schema.Schema {
	t.Helper()
	for _, f := range g.Operations[1].Result.Fields {
		if f.Name == "pin" || f.Name == "code" {
			f.Secrecy = graph.Secret
		}
	}
	s, err := schema.Compile([]*graph.Graph{g}, schema.Policy{AllowWrite: true, Reveal: reveal, Relations: []schema.RelationRule{
		{Type: "User", Field: "friend", Operation: "user", Args: map[string]string{"id": "friend_id"}},
		{Type: "ApiKey", Field: "uses", Operation: "events", Args: map[string]string{"key": "key"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// ask runs a query whose response must have no secret anywhere.
func ask(t *testing.T, e *engine.Engine, query string) reply {
	t.Helper()
	resp := e.Execute(t.Context(), engine.Request{Query: query})
	if text := string(resp.JSON); strings.Contains(text, "s3cr3t") || strings.Contains(text, "4711") {
		t.Errorf("%s\nshows a secret: %s", query, text)
	}
	return parse(t, resp)
}

func redacted(data string) string { return strings.ReplaceAll(data, "§", "[redacted]") }

func TestSecretsReadRedactedAndTheResponseSaysSoOnce(t *testing.T) {
	e := vault(t, &graphtest.Source{Replies: vaultReplies})
	for query, data := range map[string]string{
		`{ a: user { p: password api_key pin } b: user { code recovery_codes } }`: `{"a":{"p":"§","api_key":null,"pin":"§"},"b":{"code":"§","recovery_codes":["§"]}}`,
		`{ user { note profile } }`:                                 `{"user":{"note":"see pg://u:§@db","profile":{"theme":"dark","smtp":{"password":"§"}}}}`,
		`{ user { profile @pick(paths: ["smtp.password"]) } }`:      `{"user":{"profile":{"smtp":{"password":"§"}}}}`,
		`{ user { password @decode recovery_codes @first(n: 1) } }`: `{"user":{"password":"§","recovery_codes":["§"]}}`,
		`{ settings { value } keys { name key } token }`:            `{"settings":[{"value":"debug"},{"value":"§"}],"keys":[{"name":"ci","key":"§"}],"token":"§"}`,
		`{ raw @filter(where: {id: 1}) }`:                           `{"raw":{"items":[{"id":1,"token":"§"}]}}`,
		`{ users @count(by: "profile") @first(n: 0) { id } }`:       `{"users":[]}`,
		`mutation { create { friend { password } } }`:               `{"create":{"friend":{"password":"§"}}}`,
	} {
		r := ask(t, e, query)
		r.want(t, redacted(data))
		if strings.Count(string(r.Extensions), "Options.Reveal") != 1 {
			t.Errorf("%s\nhas the extensions %s", query, r.Extensions)
		}
	}
	r := ask(t, e, `{ user { has_password token_count api_key profile @pick(paths: ["theme"]) } }`)
	if r.want(t, `{"user":{"has_password":true,"token_count":2,"api_key":null,"profile":{"theme":"dark"}}}`); r.Extensions != nil {
		t.Errorf("nothing is masked, yet the extensions are %s", r.Extensions)
	}
}

func TestTheReplyToAWriteIsNotMasked(t *testing.T) {
	r := execute(t, vault(t, &graphtest.Source{Replies: vaultReplies}), `mutation { create { password pin profile @pick(paths: ["smtp"]) } }`, "")
	r.want(t, `{"create":{"password":"s3cr3t","pin":4711,"profile":{"smtp":{"password":"s3cr3t"}}}}`)
}

func TestASecretIsNotFilteredSortedGroupedOrPassedOn(t *testing.T) {
	source := &graphtest.Source{Replies: vaultReplies}
	e := vault(t, source)
	for _, query := range []string{
		`{ users @filter(where: {password: {like: "s%"}}) { id } }`,
		`{ users @filter(where: {name: {lt: {field: "code"}}}) { id } }`,
		`{ users @filter(where: {friend: {pin: {gt: 5}}}) { id } }`,
		`{ users @filter(where: {recovery_codes: {some: {like: "s%"}}}) { id } }`,
		`{ user { recovery_codes @filter(where: {like: "s%"}) } }`,
		`{ users @filter(where: {password: {is_null: false, like: "s%"}}) { id } }`,
		`{ users @sort(by: "-password") { id } }`,
		`{ keys @count(by: "key") { id } }`,
		`{ keys { uses } }`,
		`{ keys @filter(where: {uses: {count: 0}}) { id } }`,
		`{ users(where: {_or: [{password: {_like: "s%"}}]}) { id } }`,
		`{ users(where: {org: {client_secret_starts_with: "s"}}) { id } }`,
		`{ users(where: {field: "code", value: "s"}) { id } }`,
		`{ users(order_by: [NAME_ASC, PASSWORD_DESC]) { id } }`,
		`{ users(sort: "name,-pin") { id } }`,
		`{ users(filter: "startswith(password, 's')") { id } }`,
		`{ users(password_prefix: "s") { id } }`,
		`{ users(api_key: "like.s*") { id } }`,
	} {
		ask(t, e, query).wantRefusal(t, "MASKED", "is a secret", "Options.Reveal")
	}
	execute(t, e, `query($w: JSON!) { users @filter(where: $w) { id } }`, `{"w":{"password":"a"}}`).wantRefusal(t, "MASKED")
	execute(t, e, `query($w: JSON) { users(where: $w) { id } }`, `{"w":{"password":"a"}}`).wantRefusal(t, "MASKED")
	wantCalls(t, source)

	for _, query := range []string{
		`{ users(where: {name: {_eq: "password"}}, order_by: NAME_ASC, filter: "note eq 'pin'") { id } }`,
		`{ login(password: "mine") { id } }`,
		`{ users @filter(where: {password: {is_null: false}, api_key: null}) { id } }`,
	} {
		if r := ask(t, e, query); r.Errors != nil {
			t.Errorf("%s\nis no probe: %+v", query, r.Errors)
		}
	}
}

func TestADirectiveSeesOnlyWhatIsShown(t *testing.T) {
	e := vault(t, &graphtest.Source{Replies: vaultReplies})
	for _, guess := range []string{"s3", "zz"} {
		guessed := func(query string) reply { return ask(t, e, strings.ReplaceAll(query, "GUESS", guess)) }
		guessed(`{ users @filter(where: {profile: {like: "%GUESS%"}}) { id } }`).want(t, `{"users":[]}`)
		guessed(`{ users @filter(where: {note: {like: "%u:GUESS%"}}) { id } }`).want(t, `{"users":[]}`)
		guessed(`{ users @filter(where: {profile: {smtp: {password: {like: "GUESS%"}}}}) { id } }`).want(t, `{"users":null}`, "MASKED [users]")
		guessed(`{ settings @filter(where: {value: {like: "GUESS%"}}) { name } }`).want(t, `{"settings":null}`, "MASKED [settings]")
		guessed(`{ raw @filter(where: {token: {like: "GUESS%"}}) }`).want(t, `{"raw":null}`, "MASKED [raw]")
	}
	ask(t, e, `{ raw @sort(by: "token") }`).want(t, `{"raw":null}`, "MASKED [raw]")
	ask(t, e, `{ settings @count(by: "value") { name } }`).want(t, `{"settings":null}`, "MASKED [settings]")
	ask(t, e, `{ settings @filter(where: {name: "LEVEL", value: "debug"}) { name } }`).want(t, `{"settings":[{"name":"LEVEL"}]}`)
	ask(t, e, `{ users @filter(where: {profile: {theme: "dark"}}) { id } }`).want(t, `{"users":[{"id":1}]}`)
}

func TestAnErrorQuotesNoSecret(t *testing.T) {
	for query, results := range map[string][]graph.Result{
		`{ user { id } }`: {
			{Data: []byte(`{"code":"s3cr3t","pin":4711,"password":"s3cr3t`)},
			{Data: []byte(`[{"code":"s3cr3t","pin":4711,"password":"s3cr3t"}]`)},
			{Err: &graph.Error{Code: "HTTP_500", Message: `failed on {"code":"s3cr3t"} at pg://u:s3cr3t@db`}},
		},
		`{ user { password recovery_codes name } }`: {
			{Data: []byte(`{"password":{"x":"s3cr3t"},"recovery_codes":"s3cr3t","name":{"token":"s3cr3t"}}`)},
			{Data: []byte(`{"password":null}`), Partial: []*graph.Error{{Code: "X", Message: "cannot represent s3cr3t", Path: []string{"password"}}}},
		},
		`{ users { friend { id } } }`: {{Data: []byte(`[{"code":"s3cr3t"`)}},
		`{ keys { id } }`:             {{Data: []byte(`["s3cr3t"]`)}, {Data: []byte(`s3cr3t`)}},
		`{ token }`:                   {{Data: []byte(`s3cr3t`)}},
	} {
		for _, result := range results {
			e := vault(t, &graphtest.Source{Answer: func(context.Context, *graph.Call) graph.Result { return result }})
			if r := ask(t, e, query); r.Errors == nil {
				t.Errorf("%s has no error for %s", query, result.Data)
			}
		}
	}
	notes := graph.Result{Data: []byte(ada), Notes: "using API_KEY=s3cr3t"}
	ask(t, vault(t, &graphtest.Source{Answer: func(context.Context, *graph.Call) graph.Result { return notes }}), `{ user { id } }`)
}

func TestRevealLiftsOnlyWhatItMatches(t *testing.T) {
	source := &graphtest.Source{Replies: vaultReplies}
	execute(t, vault(t, source, "users"), `{ users(sort: "pin") @filter(where: {password: "s3cr3t"}) { password friend { password } } user { password } }`, "").
		want(t, redacted(`{"users":[{"password":"s3cr3t","friend":{"password":"§"}}],"user":{"password":"§"}}`))
	execute(t, vault(t, source, "User.password", "/token"), `{ user { password code } token }`, "").
		want(t, redacted(`{"user":{"password":"s3cr3t","code":"§"},"token":"s3cr3t"}`))

	_, err := schema.Compile([]*graph.Graph{graphtest.Graph(t, vaultSDL, source)}, schema.Policy{Reveal: []string{"User.pasword"}})
	if err == nil || !strings.Contains(err.Error(), `did you mean "User.password"`) {
		t.Errorf("a misspelt glob gives %v", err)
	}
}

func TestWhatIsMaskedIsListedByTheNameThatRevealsIt(t *testing.T) {
	listed := func(reveal ...string) (names []string) {
		for _, mask := range vaultSchema(t, graphtest.Graph(t, vaultSDL, nil), reveal...).Masks() {
			names = append(names, mask.Name)
		}
		return names
	}
	want := []string{"ApiKey.key", "User.api_key", "User.code", "User.password", "User.pin", "User.recovery_codes", "token"}
	if got := listed(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := listed(want...); got != nil {
		t.Errorf("%q are still masked", got)
	}
}

func TestTheMarkerIsNotWrittenOverASecret(t *testing.T) {
	source := &graphtest.Source{Replies: vaultReplies}
	e := vault(t, source)
	execute(t, e, `mutation { a: create { id } b: create(input: {smtp: {password: "[redacted]"}}) { id } }`, "").wantRefusal(t, "MASKED", "overwrite")
	execute(t, e, `mutation($in: JSON) { create(input: $in) @encode(paths: ["input.url"]) { id } }`, `{"in":{"url":"pg://u:[redacted]@db"}}`).wantRefusal(t, "MASKED")
	wantCalls(t, source)
	execute(t, e, `mutation { create(input: {body: "[redacted]"}) { id } }`, "").want(t, `{"create":{"id":1}}`)
}

func TestASelectiveSourceIsAskedForTheLabelOfAValue(t *testing.T) {
	var sent string
	g := graphtest.Graph(t, vaultSDL, &graphtest.Source{Answer: func(_ context.Context, call *graph.Call) graph.Result {
		sent = spell(call.Selection)
		return graph.Result{Data: []byte(`[{"_skein_v":"s3cr3t","name":"DB_PASSWORD"}]`)}
	}})
	g.Selective = true
	ask(t, engine.New(vaultSchema(t, g), engine.Config{}), `{ settings { v: value } }`).want(t, redacted(`{"settings":[{"v":"§"}]}`))
	if want := "<Setting _skein_v:value[] name>"; sent != want {
		t.Errorf("the source was sent %s, want %s", sent, want)
	}
}

package engine_test

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

func TestAReplyIsReadWhereItCanOnlyMeanOneThing(t *testing.T) {
	const user, post = `{"user":{"id":7,"name":"ash"}}`, `{"posts":[{"title":"a","user":{"name":"ash"}}]}`
	for _, c := range []struct{ call, reply, want string }{
		{"user(id=1)", `{"ID":7,"Name":"ash"}`, user},
		{"user(id=1)", `{"id":7,"NAME":"ash"}`, user},
		{"user(id=1)", `{"request_id":"r","data":{"id":7,"name":"ash"},"warnings":null}`, user},
		{"user(id=1)", `{"result":{"user":{"Id":7,"Name":"ash","more":1}}}`, user},
		{"user(id=1)", `{"id":7,"Name":"a","NAME":"b"}`, `{"user":{"id":7,"name":null}}`},
		{"user(id=1)", `{"data":{"id":7,"type":"users","attributes":{"name":"ash"}}}`, user},
		{"posts()", `{"data":[{"id":1,"attributes":{"title":"a","user-id":7}}]}`, post},
		{"user(id=1)", `{"@odata.context":"x"}`, `{"user":{"id":null,"name":null}}`},
		{"posts()", `[{"Title":"a","UserId":7},{"Title":"b","UserId":8}]`, post},
		{"posts()", `[{"post":{"title":"a","user_id":7}}]`, post},
		{"posts()", `{"count":1,"errors":[],"entries":[{"title":"a","user-id":7}]}`, post},
	} {
		query := `{ user(id: 1) { id name } }`
		if c.call == "posts()" {
			query = `{ posts @filter(where: {title: "a", user: {name: "ash"}}) { title user { name } } }`
		}
		t.Run(c.reply, func(t *testing.T) {
			newBlog(t, blogOptions{replies: map[string]graph.Result{c.call: data(c.reply)}}).run(t, query).want(t, c.want)
		})
	}
}

func TestAReplyWithNoneOfItsFieldsIsAnError(t *testing.T) {
	for reply, keys := range map[string]string{
		`{"ticket":"t","wait":30}`:                  "ticket, wait",
		`{"owner":{"id":1,"name":"x"}}`:             "owner",
		`{"error":{"name":"NotFound"}}`:             "error",
		`{"ref":1,"team":{"name":"x","size":2}}`:    "ref, team",
		`{"data":{"name":"a"},"item":{"name":"b"}}`: "data, item",
	} {
		b := newBlog(t, blogOptions{replies: map[string]graph.Result{"user(id=1)": data(reply), "posts()": data("[" + reply + "]")}})
		r := b.run(t, `{ user(id: 1) { name } }`)
		r.want(t, `{"user":null}`, "BAD_REPLY [user]")
		r.wantSaid(t, "Its keys are: "+keys+".", "_raw")
		b.run(t, `{ user(id: 1) { _raw } }`).want(t, `{"user":{"_raw":`+reply+`}}`)
		b.run(t, `{ user(id: 1) { name _raw } }`).want(t, `{"user":{"name":null,"_raw":`+reply+`}}`, "BAD_REPLY [user]")
		b.run(t, `{ posts @filter(where: {state: open}) @count { id } }`).want(t, `{"posts":null}`, "BAD_REPLY [posts]")
		b.run(t, `{ posts { user { id } } }`).want(t, `{"posts":[null]}`, "BAD_REPLY [posts 0]")
	}
}

func TestAnEnvelopeIsNotTakenForItsRecord(t *testing.T) {
	for _, reply := range []string{`{"id":"r1","result":{"id":5,"name":"x"}}`, `{"status":"error","message":"no"}`, `{"status":"ok","data":null}`} {
		e := engine.New(graphtest.Schema(t, `type Query { one: Job } type Job { id: Int name: String status: String }`, canned(reply)), engine.Config{})
		execute(t, e, `{ one { id name } }`, "").want(t, `{"one":null}`, "BAD_REPLY [one]")
	}
}

func TestAWriteThatAnswersWithOneRecordHasSucceeded(t *testing.T) {
	source := &graphtest.Source{Replies: map[string]string{"add": `{"id":1,"items":[{"id":2}]}`, "all": `{"id":1,"items":[{"id":2}]}`}}
	e := engine.New(graphtest.Schema(t, `type Query { all: [Row] } type Mutation { add: [Row] } type Row { id: Int }`, source), engine.Config{})
	execute(t, e, `mutation { a: add { id } b: add { id } }`, "").want(t, `{"a":[{"id":1}],"b":[{"id":1}]}`)
	execute(t, e, `{ all { id } }`, "").want(t, `{"all":null}`, "BAD_REPLY [all]")
	execute(t, e, `{ all { _raw @pick(paths: "id") } }`, "").want(t, `{"all":[{"_raw":{"id":1}}]}`)
}

func TestRawHasNothingHiddenOrSecret(t *testing.T) {
	const sdl = `type Query { people: [Person] own: Own }
		type Person { name: String pay: Int @of(subjects: "people.pay") pin: String boss: Person } type Own { _raw: Int }`
	source := &graphtest.Source{Replies: map[string]string{"own": `{"_raw":5}`, "people": `[
		{"name":"a","pay":1,"pin":"p1","extra":[1, 2],"api_key":"k1","boss":{"Pay":2,"PIN":"p2"}},
		{"data":{"name":"b","pay":3,"pin":"p3"},"extra":[3],"was":"{\"pay\":4}"}]`}}
	g := graphtest.Graph(t, sdl, source)
	g.Operations[0].Result.Of.Fields[2].Secrecy = graph.Secret
	s, err := schema.Compile([]*graph.Graph{g}, schema.Policy{Exclude: []string{"people.pay"}})
	if err != nil {
		t.Fatal(err)
	}
	e := engine.New(s, engine.Config{})
	execute(t, e, `{ people { _raw } own { _raw } }`, "").want(t, `{"people":[`+
		`{"_raw":{"name":"a","pin":"[redacted]","extra":[1,2],"api_key":"[redacted]","boss":{"PIN":"[redacted]"}}},`+
		`{"_raw":{"data":{"name":"b","pin":"[redacted]"},"extra":[3],"was":"[redacted]"}}],"own":{"_raw":5}}`)
	execute(t, e, `{ people @filter(where: {_raw: {extra: {some: 3}}}) { name } }`, "").want(t, `{"people":[{"name":"b"}]}`)
	execute(t, e, `{ people @filter(where: {_raw: {pay: 1}}) { name } }`, "").want(t, `{"people":[]}`)
	execute(t, e, `{ people @sort(by: "_raw.pin") { name } }`, "").want(t, `{"people":null}`, "MASKED [people]")
	execute(t, e, `{ _raw }`, "").wantRefusal(t, "VALIDATION_FAILED")
	if strings.Contains(s.SDL(0), "_raw: JSON") {
		t.Error("the SDL lists _raw")
	}
}

func TestRawAsksASelectiveSourceForItsScalars(t *testing.T) {
	e, sent := selective(t, map[string]graph.Result{"repo": data(`{"id":1,"name":"a","parent_id":null,"owner":{"id":2}}`)})
	execute(t, e, `{ repo { _raw owner { id } } }`, "").want(t, `{"repo":{"_raw":{"id":1,"name":"a","parent_id":null},"owner":{"id":2}}}`)
	if want := "repo<Repo id name parent_id owner<User id>>"; (*sent)[0] != want {
		t.Errorf("sent %s", *sent)
	}
}

package graphql_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/graphql"
)

func TestErrors(t *testing.T) {
	const nulls = `{"me":null,"count":null}`
	for _, c := range []struct {
		name   string
		status int
		reply  string
		data   string
		errors []string
	}{
		{"within a value", 200, `{"data":{"user":{"friends":[{"_skein_n":null}]},"count":1},
			"errors":[{"message":"hidden","path":["user","friends",0,"_skein_n"],"extensions":{"code":"FORBIDDEN"}}]}`,
			`{"me":{"friends":[{"n":null}]},"count":1}`, []string{"[me friends 0 n] FORBIDDEN hidden"}},
		{"of a root field", 200, `{"data":{"user":null,"count":1},"errors":[{"message":"gone","type":"NOT_FOUND","path":["user"]}]}`,
			`{"me":null,"count":1}`, []string{"[me] NOT_FOUND gone"}},
		{"that nulls everything", 200, `{"data":null,"errors":[{"message":"broke","path":["user","friends"]}]}`,
			nulls, []string{"[me friends] UPSTREAM_ERROR broke", "[count] SIBLING_FAILED The endpoint dropped this field's value because user failed"}},
		{"of the request", 400, `{"errors":[{"message":"one"},"two"]}`, nulls, []string{"[me] HTTP_400 one; two", "[count] HTTP_400 one; two"}},
		{"beside whole data", 200, `{"data":{"user":{"friends":[]},"count":1},"errors":[{"message":"stale"}]}`,
			`{"me":{"friends":[]},"count":1}`, []string{"[me] UPSTREAM_ERROR stale"}},
		{"a missing field", 200, `{"data":{"user":null},"errors":null}`, nulls, []string{"[count] BAD_REPLY"}},
		{"a status alone", 401, `{"message":"who?"}`, nulls, []string{"[me] HTTP_401 The API answered 401 Unauthorized: who?", "[count] HTTP_401"}},
		{"a web page", 200, `<html><title>Log in</title></html>`, nulls, []string{"[me] BAD_REPLY The reply is not a GraphQL response: Log in", "[count] BAD_REPLY"}},
		{"cut short", 200, `{"data":{"count":1,"user":{`, nulls, []string{"[me] BAD_REPLY", "[count] BAD_REPLY"}},
		{"empty", 200, ``, nulls, []string{"[me] BAD_REPLY", "[count] BAD_REPLY"}},
		{"odd entries", 200, `{"errors":[null,{"message":7,"path":"x","extensions":[]}]}`, nulls, []string{"[me] UPSTREAM_ERROR the endpoint gave no reason; 7", "[count]"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			remote := validating(t, sdl, c.status, c.reply)
			expect(t, serve(t, remote.URL, sdl, skein.Options{}), `{ me: user(id: 1) { friends { n: name } } count }`, c.data, c.errors...)
		})
	}
}

func TestErrorPathUnderAnAlias(t *testing.T) {
	remote := validating(t, sdl, 200, `{"data":{"owners":[{"__typename":"Org","_skeinAlias1":null}]},"errors":[{"message":"no","path":["owners",0,"_skeinAlias1"]}]}`)
	expect(t, serve(t, remote.URL, sdl, skein.Options{}), `{ owners { email } }`, `{"owners":[{"email":null}]}`, "[owners 0 email] UPSTREAM_ERROR no")
}

func TestWriteIsSentOnce(t *testing.T) {
	remote := validating(t, sdl, http.StatusServiceUnavailable, "")
	expect(t, serve(t, remote.URL, sdl, skein.Options{}), `mutation { a: wipe b: wipe }`, `{"a":null,"b":null}`, "[a] HTTP_503", "[b] SKIPPED")
	if sent := remote.sent(); len(sent) != 1 {
		t.Errorf("sent %q", sent)
	}
}

func TestCredentials(t *testing.T) {
	remote := newStandIn(t, func(r request) (int, string) {
		echo := r.header.Get("Authorization") + " " + r.rawQuery
		return 200, `{"data":{"secret":"` + r.rawQuery + `"},"errors":[{"path":["count"],"message":"` + echo + strings.Repeat(" long", 1000) + `"}]}`
	})
	server := serve(t, strings.Replace(remote.URL, "//", "//ada:hunter2hunter2@", 1)+"?v=2&api_key=k3y-k3y-k3y", sdl, skein.Options{})
	for i, header := range []http.Header{nil, {"Authorization": {"Bearer callers-own"}}} {
		req := skein.Request{Query: `{ secret count }`, Header: header}
		shown := string(server.Execute(t.Context(), req).JSON) + string(server.Validate(t.Context(), req).JSON)
		for _, secret := range []string{"hunter2", "YWRhOmh1bnRlcjJodW50ZXIy", "k3y", "callers-own"} {
			if strings.Contains(shown, secret) || !strings.Contains(shown, "[redacted]") || len(shown) > 1500 {
				t.Errorf("looking for %s in %s", secret, shown)
			}
		}
		got, want := remote.requests[i], []string{"Basic YWRhOmh1bnRlcjJodW50ZXIy", "Bearer callers-own"}[i]
		if got.header.Get("Authorization") != want || got.rawQuery != "v=2&api_key=k3y-k3y-k3y" {
			t.Errorf("sent %v and %s", got.header, got.rawQuery)
		}
	}
}

func TestHoldsCredentials(t *testing.T) {
	schema := file(t, sdl)
	for _, c := range []struct {
		url    string
		header http.Header
		want   bool
	}{
		{"http://127.0.0.1:1/graphql?v=2", nil, false},
		{"http://127.0.0.1:1/graphql", http.Header{"x-key": {"k"}}, true},
		{"http://ada:pw@127.0.0.1:1/graphql", nil, true},
		{"http://127.0.0.1:1/graphql?token=abc", nil, true},
	} {
		g, err := graphql.New(c.url, &graphql.Options{Schema: schema, Header: c.header}).Load(t.Context(), graph.Env{})
		if err != nil || g.HoldsCredentials != c.want {
			t.Errorf("%s %v: got %v, want %v", c.url, c.header, err, c.want)
		}
	}
}

package graphql_test

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/graphql"
)

const introspected = `{"data":{"__schema":{"queryType":{"name":"Q"},"types":[
	{"kind":"OBJECT","name":"Q","fields":[{"name":"hello","type":{"kind":"SCALAR","name":"String"}}]}]}}}`

func TestIntrospectionOfOldAndNewServers(t *testing.T) {
	for unknown, requests := range map[string]int{"nothing": 1, "isOneOf": 2, "args(includeDeprecated": 3} {
		remote := newStandIn(t, func(r request) (int, string) {
			if strings.Contains(r.Query, unknown) {
				return http.StatusBadRequest, `{"errors":[{"message":"unknown"}]}`
			}
			return http.StatusOK, introspected
		})
		g, err := graphql.New(remote.URL, nil).Load(t.Context(), graph.Env{})
		if err != nil || g.Operations[0].Origin != "Q.hello" || len(remote.sent()) != requests {
			t.Errorf("without %s: %v after %d requests", unknown, err, len(remote.sent()))
		}
	}
}

func TestSchemaFiles(t *testing.T) {
	inUTF16 := func(text string) string {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return wide
	}
	for content, want := range map[string]string{
		introspected: "Q.hello", inUTF16(introspected): "Q.hello", "\ufeff" + sdl: "Root.user", inUTF16(sdl): "Root.user",
	} {
		g, err := graphql.New("http://127.0.0.1:1", &graphql.Options{Schema: file(t, content)}).Load(t.Context(), graph.Env{})
		if err != nil || g.Operations[0].Origin != want {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestLoadFailures(t *testing.T) {
	answering := func(status int, body string) string {
		return strings.Replace(newStandIn(t, func(request) (int, string) { return status, body }).URL, "//", "//ada:hunter2@", 1)
	}
	for _, c := range []struct{ url, schema, want string }{
		{answering(200, `{"errors":[{"message":"introspection is off"}]}`), "", "introspection is off; enable introspection on the server, or use a file of the endpoint's SDL as graphql.Options.Schema"},
		{answering(401, "hunter2 is wrong"), "", "'Authorization: …', to graphql.Options.Header"},
		{answering(404, ""), "", "check that graphql.New's endpoint is the right URL"},
		{answering(200, `{"data":{"__schema":{"types":[{"kind":"OBJECT","name":"a{b"}]}}}`), "", `the illegal name "a{b"`},
		{answering(200, strings.Repeat(" ", 2000)), "", "raise Options.Limits.DescriptionBytes"},
		{"ftp://ada:hunter2@127.0.0.1", "", "graphql.New's endpoint is not an http(s) URL"},
		{"http://127.0.0.1:1", "no-such-file", "graphql.Options.Schema: no-such-file: "},
		{"http://127.0.0.1:1", file(t, "type Query {\n  a Int }"), "schema.graphql:2:5: Expected :"},
		{"http://127.0.0.1:1", file(t, `{"openapi":"3.1.0"}`), "neither SDL nor an introspection result"},
		{"http://127.0.0.1:1", file(t, strings.Repeat(" ", 2000)), "raise Options.Limits.DescriptionBytes"},
	} {
		_, err := graphql.New(c.url, &graphql.Options{Schema: c.schema}).Load(t.Context(), graph.Env{MaxDescriptionBytes: 1000})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}

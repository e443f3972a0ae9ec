package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/results"
)

// A generator makes calls that are mostly plain, with an oddity here and there.
type generator struct{ *rand.Rand }

func (g generator) any(of ...string) string { return of[g.IntN(len(of))] }

func (g generator) mostly(usual string, odd ...string) string {
	if g.IntN(25) > 0 {
		return usual
	}
	return g.any(odd...)
}

// object shuffles the members that are not empty, and may repeat one.
func (g generator) object(members ...string) string {
	var kept []string
	for _, m := range members {
		if m != "" && !strings.HasSuffix(m, ":") {
			kept = append(kept, m)
		}
	}
	if len(kept) > 0 && g.IntN(40) == 0 {
		name, _, _ := strings.Cut(g.any(kept...), `":`)
		kept = append(kept, name+`":`+g.any(`null`, `{}`, `"x"`, `7`, `{"roots":1}`))
	}
	g.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
	return "{" + strings.Join(kept, g.any(",", " ,\n ")) + "}"
}

func (g generator) meta(revision string) string {
	const key = `"io.modelcontextprotocol/`
	extra := g.mostly(g.any("", `"traceparent":"00-1"`, `"client/id":"é"`), `"progressToken":1`, `"progressToken":"a"`, `"n":1e999`, `"baggage":{}`, key+`logLevel":"x"`)
	if (revision == newest) == (g.IntN(25) == 0) {
		return g.mostly(g.any("", g.object(extra)), "null", "[]", `"x"`)
	}
	return g.object(extra,
		key+`protocolVersion":`+g.mostly(`"`+newest+`"`, `"2025-11-25"`, `"2099-01-01"`, `1`, ``, `""`),
		key+`clientInfo":`+g.mostly(g.any(`{"name":"a","version":"1","title":"<é>"}`, `{}`, ``), `null`, `{"name":1}`, `{"icons":"x"}`, `{"icons":[]}`, `[]`),
		key+`clientCapabilities":`+g.mostly(
			g.any(`{}`, `{"roots":{"listChanged":true},"elicitation":{"form":{},"url":{}},"sampling":{}}`, `{"extensions":{"a/ui":{"types":["text/html"]}}}`),
			``, `null`, `[]`, `{"roots":{"listChanged":{}}}`, `{"elicitation":{"form":true}}`, `{"sampling":1}`, `{"experimental":{"a":{"b":[1e999]}}}`))
}

func (g generator) request() (http.Header, string) {
	revision := g.mostly(g.any(append([]string{"", newest, newest, newest}, revisions...)...), "1999-01-01", "2099-01-01")
	name := g.mostly(g.any("graphql_query", "graphql_query", "graphql_mutate", "graphql_schema", "graphql_search"), "nope", "", `graphql\u005fquery`)
	query := `"query":"` + g.mostly(g.any("{ a }", `<é>& \u2028\"\n\u0000\ud800 😀`, "fail", "large", "panic"), "\xff", `\x`, "\t") + `"`
	arguments := g.object(query, g.any("", `"variables":{"id":9007199254740993}`, `"variables":"{}"`), g.any("", "", `"output_format":"structured"`, `"output_format":"table"`))
	deep := `{"query":"a","x":` + strings.Repeat("[", 1000) + strings.Repeat("]", 1000) + "}"
	body := g.object(
		`"jsonrpc":`+g.mostly(`"2.0"`, `"1.0"`, `2`, ``),
		`"id":`+g.mostly(g.any("0", "7", `"a<b>"`, "123456789012345"), "", "null", "-0", "-1", "1.5", "1e2", "9007199254740993", `""`, `"\u0041"`, "\"\u2028\"", "{}", "01"),
		g.mostly(`"method":"tools/call"`, `"Method":"tools/call"`, `"m\u0065thod":"tools/call"`, `"method":"ping"`),
		g.mostly("", `"result":{}`, `"error":1`),
		`"params":`+g.mostly(g.object(
			`"name":`+g.mostly(`"`+name+`"`, "1", "null", ""),
			`"arguments":`+g.mostly(arguments, "", "null", "[]", "1", `"{\"query\":\"a\"}"`, deep),
			`"_meta":`+g.meta(revision),
			g.mostly("", `"requestState":1`, `"inputResponses":[]`, `"task":{}`),
		), "", "null", "[]"))
	header := http.Header{}
	for _, h := range [][2]string{
		{"Content-Type", g.mostly(g.any("application/json", "application/json; charset=utf-8"), "", "text/plain", "application/json;;")},
		{"Accept", g.mostly(g.any("application/json, text/event-stream", "*/*", ""), "text/event-stream")},
		{"Mcp-Protocol-Version", revision},
		{"Mcp-Method", g.mostly("tools/call", "", "ping")},
		{"Mcp-Name", g.mostly(name, "", "other")},
		{"Mcp-Session-Id", g.any("", "abc")},
		{"Last-Event-Id", g.mostly("", "1")},
		{"Authorization", g.any("", "Bearer a")},
	} {
		if h[1] != "" {
			header.Set(h[0], h[1])
		}
	}
	return header, g.mostly(body, " "+body+"\n", "["+body+"]", body+"x", body[:len(body)-1], "\ufeff"+body, "")
}

func echo(_ context.Context, req engine.Request) engine.Response {
	switch req.Query {
	case "panic":
		panic("on request")
	case "{ a }":
		return engine.Response{JSON: []byte(`{"data":{"a":"\\ \" ~"}}`)}
	case "large":
		return engine.Response{JSON: []byte(`{"data":"` + strings.Repeat("x", 3000) + `"}`)}
	}
	text := fmt.Sprintf(`{"data":{"query":%q,"variables":%q,"from":%q,"text":"<é>%s"}}`,
		strings.ToValidUTF8(strings.ReplaceAll(req.Query, "\x00", ""), ""), req.Variables, req.Header.Get("Authorization"), "\u2028")
	return engine.Response{JSON: []byte(text), Failed: req.Query == "fail"}
}

// savedAs matches what differs between two savings of one result.
var savedAs = regexp.MustCompile(`[a-z]+://[^"\\ ]+|\d{4}-\d\d-\d\dT[\d:]+`)

func TestPlainCallsAreAnsweredAsTheSDKWould(t *testing.T) {
	backend := &fakeBackend{execute: echo}
	saved := results.New(results.Config{Dir: t.TempDir(), InlineBytes: 2000})
	both := New(backend, saved, Options{Title: "<API> & é", AllowWrite: true}).Handler()
	sdkOnly, sdk := *both, both.json
	sdkOnly.server = &Server{} // it knows no tool
	handedOn := 0
	both.json = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handedOn++; sdk.ServeHTTP(w, r) })

	type outcome struct {
		Status   int
		Header   http.Header
		Body     string
		Executed []string
	}
	send := func(h http.Handler, header http.Header, body string) outcome {
		r, w := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(body)), httptest.NewRecorder()
		r.Header, backend.executed = header.Clone(), nil
		h.ServeHTTP(w, r)
		// The SDK leaves framing to net/http, so a length need only be right.
		if w.Header().Get("Content-Length") == strconv.Itoa(w.Body.Len()) {
			w.Header().Del("Content-Length")
		}
		o := outcome{Status: w.Code, Header: w.Header(), Body: savedAs.ReplaceAllString(w.Body.String(), "…")}
		for _, req := range backend.executed {
			o.Executed = append(o.Executed, fmt.Sprintf("%q %q %v", req.Query, req.Variables, req.Only))
		}
		return o
	}
	const calls = 1000
	g := generator{rand.New(rand.NewPCG(1, 2))}
	for range calls {
		header, body := g.request()
		if got, want := send(both, header, body), send(&sdkOnly, header, body); !reflect.DeepEqual(got, want) {
			t.Fatalf("%v %s\n got %+v\nwant %+v", header, body, got, want)
		}
	}
	if handedOn < calls/4 || handedOn > calls*3/4 {
		t.Errorf("%d of %d calls went to the SDK, want both paths well tried", handedOn, calls)
	}
}

func TestStringsAreWrittenAsEncodingJSONDoes(t *testing.T) {
	for c := range 256 {
		text := `"\` + string([]byte{byte(c)})
		var got bytes.Buffer
		writeString(&got, text)
		if want, _ := json.Marshal(text); got.String() != string(want) {
			t.Errorf("got %s, want %s", &got, want)
		}
	}
}

func TestEveryRevisionHasPlainCalls(t *testing.T) {
	h := newServer(t, &fakeBackend{}, Options{}).Handler()
	h.json = http.NotFoundHandler()
	for _, revision := range revisions {
		w := httptest.NewRecorder()
		if h.ServeHTTP(w, post(revision, toolCall(revision, "graphql_query", `{"query":"{ id }"}`))); !bytes.Contains(w.Body.Bytes(), []byte("9223372036854775807")) {
			t.Errorf("%s: got %s, want an answer without the SDK", revision, w.Body)
		}
	}
}

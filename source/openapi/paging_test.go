package openapi_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/openapi"
)

// A pagedCase is a conversation with an API whose operation is at /v1/items.
type pagedCase struct {
	name string

	// params lists query parameters as name, name:type or name:type:more schema.
	// operation is more of the operation, and rest more of the description, in YAML.
	params, operation, rest string

	post bool
	args map[string]string
	rule *openapi.Paging

	// script alternates a request that must come next, as its query or else its
	// body, with the reply: header lines, then the body. #1-3 stands for items.
	script []string

	// first describes the first page, and items is how many there are in all.
	first string
	items int
}

func (c pagedCase) document() string {
	var params []string
	for spec := range strings.SplitSeq(c.params, ";") {
		if parts := append(strings.SplitN(strings.TrimSpace(spec), ":", 3), "", ""); parts[0] != "" {
			params = append(params, fmt.Sprintf("{name: %q, in: query, schema: {type: %s, %s}}", parts[0], cmp.Or(parts[1], "integer"), parts[2]))
		}
	}
	method := map[bool]string{false: "get", true: "post"}[c.post]
	operation := cmp.Or(c.operation, "responses: {200: {content: {application/json: {}}}}")
	if len(params) > 0 {
		operation += ", parameters: [" + strings.Join(params, ", ") + "]"
	}
	return fmt.Sprintf("openapi: 3.0.3\nservers: [{url: /v1}]\npaths:\n  /items: {%s: {%s}}\n%s", method, operation, c.rest)
}

// serve plays the script, and fails the test unless all of it is asked for.
func (c pagedCase) serve(t *testing.T) string {
	script := c.script
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&body) // Most have none.
		got := r.URL.RawQuery + string(body) + r.Header.Get("X-Cursor")
		if len(script) == 0 || got != script[0] || r.URL.Path != "/v1/items" {
			t.Errorf("got a request for %s with %q, want %q", r.URL.Path, got, script[:min(len(script), 1)])
			w.WriteHeader(http.StatusTeapot)
			return
		}
		writeScripted(w, script[1])
		script = script[2:]
	}))
	t.Cleanup(func() {
		if server.Close(); len(script) > 0 {
			t.Errorf("%q was never asked for", script[0])
		}
	})
	return server.URL
}

func writeScripted(w http.ResponseWriter, reply string) {
	lines := strings.Split(reply, "\n")
	w.Header().Set("Content-Type", "application/json")
	for _, line := range lines[:len(lines)-1] {
		name, value, _ := strings.Cut(line, ":")
		w.Header().Add(name, value)
	}
	body := lines[len(lines)-1]
	if before, after, ok := strings.Cut(body, "#"); ok {
		var items []string
		for id := after[0]; id <= after[2]; id++ {
			items = append(items, fmt.Sprintf(`{"id":%c}`, id))
		}
		body = before + "[" + strings.Join(items, ",") + "]" + after[3:]
	}
	_, _ = w.Write([]byte(body))
}

const pagingKey = "k3y-0f-the-5erver"

func (c pagedCase) run(t *testing.T) {
	opts := &openapi.Options{Document: []byte(c.document()), BaseURL: c.serve(t), Getenv: func(name string) string {
		return map[string]string{"SKEIN_AUTH_KEY": pagingKey}[name]
	}}
	if c.rule != nil {
		opts.Paging = map[string]openapi.Paging{map[bool]string{false: "GET", true: "POST"}[c.post] + " /items": *c.rule}
	}
	g := load(t, "api.yaml", opts)
	call := &graph.Call{Operation: g.Operations[0], Effect: graph.Read, Items: 1}
	for _, arg := range call.Operation.Args {
		call.Args = append(call.Args, json.RawMessage(c.args[arg.Name]))
	}
	var items int
	for {
		result := g.Executor.Execute(t.Context(), call)
		if result.Err != nil {
			t.Fatal(result.Err)
		}
		page, shown := result.Page, describePage(result.Page)
		if call.Cursor == "" && shown != c.first || strings.Contains(shown+string(result.Data), pagingKey) {
			t.Errorf("got the page %s in %s, want %s first", shown, result.Data, c.first)
		}
		if page != nil {
			items += len(slices.Collect(jsonscan.Items(jsonscan.Get(result.Data, page.Items...))))
		}
		if page == nil || page.Cursor == "" || page.Cursor == call.Cursor {
			break
		}
		call.Cursor = page.Cursor
	}
	if items != c.items {
		t.Errorf("got %d items, want %d", items, c.items)
	}
}

func describePage(p *graph.Page) string {
	if p == nil {
		return "none"
	}
	words := []string{[]string{"end", "possibly", "likely", "surely"}[p.More]}
	if len(p.Items) > 0 {
		words = append(words, "in "+strings.Join(p.Items, "."))
	}
	if p.Total > 0 {
		words = append(words, "of "+strconv.Itoa(p.Total))
	}
	if p.Next != nil {
		next, _ := json.Marshal(p.Next)
		words = append(words, string(next))
	}
	return strings.Join(words, " ")
}

func runPaged(t *testing.T, cases []pagedCase) {
	for _, c := range cases {
		t.Run(c.name, c.run)
	}
}

func TestStatedPaging(t *testing.T) {
	runPaged(t, []pagedCase{
		{name: "off", params: "page", rule: &openapi.Paging{Style: "none"}, first: "none",
			script: []string{"", "Link: <?page=2>; rel=next\n#1-2"}},
		{name: "odd names", params: "weiter:string", first: `surely in a.b of 3 {"weiter":"x"}`, items: 3,
			rule: &openapi.Paging{Style: "cursor", Param: "weiter", Next: "z.@w.x", Items: "a.b", Total: "header:Anzahl"},
			script: []string{
				"", "Anzahl: 3\n" + `{"items":[1],"a":{"b":#1-2},"z":{"@w.x":"x"},"next_cursor":"wrong"}`,
				"weiter=x", `{"a":{"b":#3-3},"z":{"@w.x":null}}`}},
		{name: "a key of the last item, and a flag", params: "since", first: `surely in rows {"since":7}`, items: 2,
			rule:   &openapi.Paging{Style: "cursor", Param: "since", Key: "at.seq", More: "mehr"},
			script: []string{"", `{"rows":[{"at":{"seq":7}}],"mehr":true}`, "since=7", `{"rows":[{"at":{"seq":9}}],"mehr":false}`}},
		{name: "a parameter that the description lacks", first: "possibly", items: 3,
			rule:   &openapi.Paging{Style: "page", Param: "query:p", First: new(1)},
			script: []string{"", "#1-2", "p=2", "#3-3", "p=3", "[]"}},
		{name: "a style over a broken link", params: "offset", rule: &openapi.Paging{Style: "offset"}, first: `surely of 3 {"offset":2}`, items: 3,
			script: []string{"", "X-Total: 3\nLink: <?broken=1>; rel=next\n#1-2", "offset=2", "X-Total: 3\n#3-3"}},
		{name: "a link in an odd place", rule: &openapi.Paging{Style: "link", Next: "weiter"}, first: "surely in d", items: 3,
			script: []string{"", `{"d":#1-2,"weiter":"/v1/items?s=2"}`, "s=2", `{"d":#3-3}`}},
		{name: "a field of an untyped body", post: true, first: `surely in hits {"input":{"q":1,"search_after":[5,"a"]}}`, items: 3,
			operation: "requestBody: {content: {application/json: {}}}, responses: {200: {}}", args: map[string]string{"input": `{"q":1}`},
			rule:   &openapi.Paging{Style: "cursor", Param: "input.search_after", Next: "tail"},
			script: []string{`{"q":1}`, `{"hits":#1-2,"tail":[5, "a"]}`, `{"q":1,"search_after":[5,"a"]}`, `{"hits":#3-3}`}},
	})
}

func TestFaultyPagingRules(t *testing.T) {
	for _, c := range []struct {
		key  string
		rule openapi.Paging
		want string
	}{
		{"GET /itmes", openapi.Paging{}, "Did you mean GET /items?"},
		{"GET /items", openapi.Paging{Style: "pages"}, `no style "pages"`},
		{"GET /items", openapi.Paging{Style: "none", Items: "a"}, "no other setting"},
		{"GET /items", openapi.Paging{Param: "after"}, "needs a style"},
		{"GET /items", openapi.Paging{Style: "page"}, "name one with param"},
		{"GET /items", openapi.Paging{Style: "cursor", Param: "aftr"}, "Did you mean after?"},
		{"GET /items", openapi.Paging{Style: "link", Key: "id"}, "key needs"},
		{"GET /items", openapi.Paging{Style: "page", First: new(2)}, "0 or 1"},
	} {
		document := pagedCase{params: "after:string"}.document()
		opts := &openapi.Options{Document: []byte(document), BaseURL: nowhere, Paging: map[string]openapi.Paging{c.key: c.rule}}
		_, err := openapi.New("api.yaml", opts).Load(t.Context(), quiet)
		wantError(t, err, fmt.Sprintf("paging %q", c.key), c.want)
	}
}

package openapi_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/openapi"
)

const (
	thingsInItems = "responses: {200: {content: {application/json: {schema: {properties: {items: {type: array, items: {properties: {id: {type: integer}}}}}}}}}}"
	namedList     = "operationId: list, tags: [shop], "
)

// A countedCase is a conversation in which the engine counts the list at /v1/items.
type countedCase struct {
	name, params, args string

	// script is as in [pagedCase], with a request's path if that is another. A reply may start
	// with a status, and 1..30 stands for items.
	script []string

	// want is the count, or a part of the error.
	want string
}

func (c countedCase) run(t *testing.T) {
	document := pagedCase{params: c.params, operation: namedList + thingsInItems}.document()
	script := c.script
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := strings.TrimPrefix(strings.TrimPrefix(r.URL.RequestURI(), "/v1/items"), "?")
		if len(script) == 0 || got != script[0] {
			t.Errorf("got a request for %q, want %q", got, script[:min(len(script), 1)])
			w.WriteHeader(http.StatusTeapot)
			return
		}
		reply := script[1]
		script = script[2:]
		if status, err := strconv.Atoi(reply); err == nil {
			w.WriteHeader(status)
			return
		}
		writeScripted(w, withRanges(reply))
	})
	query := serveThings(t, &openapi.Options{Document: []byte(document), Handler: handler}, &skein.Options{})
	wantCount(t, query("list"+c.args+" { items @count { id } }"), c.want)
	if len(script) > 0 {
		t.Errorf("%q was never asked for", script[0])
	}
}

// withRanges turns a reply of just 1..3, or <1..3> within one, into items.
func withRanges(reply string) string {
	if !strings.Contains(reply, "{") && strings.Contains(reply, "..") {
		reply = `{"items":<` + reply + `>}`
	}
	before, rest, found := strings.Cut(reply, `"items":<`)
	var from, to int
	if _, err := fmt.Sscanf(rest, "%d..%d", &from, &to); !found || err != nil {
		return reply
	}
	var items [][]byte
	for id := from; id <= to; id++ {
		items = append(items, fmt.Appendf(nil, `{"id":%d}`, id))
	}
	_, after, _ := strings.Cut(rest, ">")
	return before + `"items":` + string(jsonscan.Array(items)) + after
}

func wantCount(t *testing.T, response []byte, want string) {
	t.Helper()
	count, errs := jsonscan.Get(response, "extensions", "counts", "shop.list.items"), string(jsonscan.Get(response, "errors"))
	_, err := strconv.Atoi(want)
	if isCount := err == nil; isCount && (string(count) != want || errs != "") || !isCount && (len(count) > 0 || !strings.Contains(errs, want)) {
		t.Errorf("got %.600s, want %s", response, want)
	}
}

func runCounted(t *testing.T, cases []countedCase) {
	for _, c := range cases {
		t.Run(c.name, c.run)
	}
}

const pageFromOne = "page:integer:minimum: 1"

func TestTheEndOfAListIsProved(t *testing.T) {
	runCounted(t, []countedCase{
		{"404 after a full page", pageFromOne, "", []string{"", "1..20", "page=2", "404"}, "20"},
		{"400 after a short page", pageFromOne, "", []string{"", "1..7", "page=2", "400"}, "7"},
		{"400 after a full page", pageFromOne, "", []string{"", "1..20", "page=2", "400"}, "400 Bad Request"},
		{"404 for a promised page", pageFromOne, "", []string{"", `{"items":<1..7>,"has_more":true}`, "page=2", "404"}, "404 Not Found"},
		{"no body for a promised page", pageFromOne, "", []string{"", `{"items":<1..7>,"has_more":true}`, "page=2", "204"}, "INCOMPLETE"},
		{"an end before the total", pageFromOne, "", []string{"", `{"items":<1..20>,"total":30}`, "page=2", `{"items":[],"total":0}`}, "30 items, but its pages end after 20"},
		{"a flag before the total", pageFromOne, "", []string{
			"", `{"items":<1..20>,"total":25,"has_more":false}`, "page=2", `{"items":<21..25>,"total":25,"has_more":false}`}, "25"},
		{"an ignored page, and a short list", pageFromOne, "", []string{"", "1..7", "page=2", "1..7"}, "7"},
		{"an ignored page of an odd length", pageFromOne + "; limit", "", []string{"", "1..7", "page=2", "1..7", "page=2&limit=8", "1..8"}, "repeats itself"},
		{"an ignored page that may be full", pageFromOne, "", []string{"", "1..20", "page=2", "1..20"}, "repeats itself"},
		{"an ignored page, and a total that is met", pageFromOne, "", []string{
			"", `{"items":<1..20>,"total":20}`, "page=2", `{"items":<1..20>,"total":20}`}, "20"},
		{"the last window again", pageFromOne, "", []string{"", "1..7", "page=2", "8..9", "page=3", "3..9"}, "9"},
		{"an order that changes", pageFromOne, "", []string{"", "1..7", "page=2", `{"items":[{"id":9},{"id":2},{"id":8}]}`}, "another order"},
		{"an item removed meanwhile", pageFromOne, "", []string{"", `{"items":<1..7>,"total":10}`, "page=2", `{"items":<9..10>,"total":9}`}, "lost items"},
		{"an item added meanwhile", pageFromOne, "", []string{
			"", `{"items":<1..7>,"total":9}`, "page=2", `{"items":<7..9>,"total":10}`, "page=3", `{"items":[],"total":10}`}, "9"},
		{"cursors in a ring", "cursor:string", "", []string{"", `{"items":[{}],"next_cursor":"a"}`, "cursor=a", `{"items":[{}],"next_cursor":"b"}`,
			"cursor=b", `{"items":[{}],"next_cursor":"a"}`}, "repeats itself"},
		{"one cursor for every page", "scroll_id:string", "", []string{"", `{"items":<1..2>,"scroll_id":"a"}`, "scroll_id=a", `{"items":<3..4>,"scroll_id":"a"}`,
			"scroll_id=a", `{"items":[],"scroll_id":"a"}`}, "4"},
		{"a full page with an unknown cursor", "cursor:string", "", []string{"", `{"items":<1..50>,"resume":"a"}`}, "may be a full page"},
		{"an answer that says it is partial", pageFromOne, "", []string{"", `{"items":<1..2>,"incomplete_results":true}`}, "incomplete"},
		{"a link with a prefix that only a proxy knows", "", "", []string{"", `{"items":<1..2>,"next":"/inner/items?c=2"}`, "/inner/items?c=2", "404",
			"c=2", `{"items":<3..4>,"next":"/inner/items?c=3"}`, "c=3", "5..5"}, "5"},
		{"no sign of pages", "since:string", `(since: "2030")`, []string{"since=2030", "1..100"}, "100"},
	})
}

func TestAFailureWithASuccessfulStatus(t *testing.T) {
	const first = `{"items":<1..2>,"next_cursor":"a","code":0,"message":"fine"}`
	var cases []countedCase
	for _, failure := range []string{
		`{"ok":false}`, `{"success":false,"items":[]}`, `{"error":"busy"}`, `{"errors":[{"title":"busy"}],"items":null}`, `{"status":"error"}`, `{"code":503}`,
	} {
		cases = append(cases,
			countedCase{"first " + failure, "cursor:string", "", []string{"", failure}, "BAD_REPLY"},
			countedCase{"unpaged " + failure, "", "", []string{"", failure}, "BAD_REPLY"},
			countedCase{"later " + failure, "cursor:string", "", []string{"", first, "cursor=a", failure}, "INCOMPLETE"})
	}
	for reply, want := range map[string]string{
		`{"code":17,"message":"slow down"}`: "slow down", `{"items":"none"}`: "INCOMPLETE", `[]`: "2",
		`{"code":0,"message":"fine"}`: "2", `{"items":[],"error":null,"errors":[]}`: "2", `{"others":[{"id":3}]}`: "different places",
	} {
		cases = append(cases, countedCase{reply, "cursor:string", "", []string{"", first, "cursor=a", reply}, want})
	}
	runCounted(t, cases)
}

func TestLargerPages(t *testing.T) {
	const bounded = pageFromOne + "; limit:integer:maximum: 200"
	runCounted(t, []countedCase{
		{"the declared maximum", bounded, "(limit: 1)", []string{"limit=200", "1..200", "page=2&limit=200", `{"items":<201..203>,"has_more":false}`}, "203"},
		{"a maximum in words", "limit:integer:description: Up to 80 results", "(limit: 1)", []string{"limit=80", "1..3"}, "3"},
		{"a maximum that is refused", bounded, "(limit: 5)", []string{"limit=200", "422", "limit=5", `{"items":[]}`}, "0"},
		{"a cap below the maximum", bounded, "", []string{"limit=200", "1..50", "page=2&limit=50", "51..60", "page=3&limit=50", "404"}, "60"},
		{"a guess", pageFromOne + "; limit", "(limit: 1)", []string{"limit=1", "1..1", "limit=100", `{"items":<1..70>,"has_more":false}`}, "70"},
		{"a guess that is refused", pageFromOne + "; limit", "(limit: 2)", []string{
			"limit=2", "1..2", "limit=100", "400", "limit=2", "1..2", "page=2&limit=2", `{"items":<3..3>,"has_more":false}`}, "3"},
		{"the caller's page keeps its size", bounded, "(page: 2, limit: 2) @all", []string{"page=2&limit=2", "3..4", "page=3&limit=2", "404"}, "2"},
		{"one page keeps its size", bounded, "(limit: 2) @page", []string{"limit=2", "1..2"}, "2"},
		{"a size that needs a number", pageFromOne + "; limit", "(limit: 2)", []string{"limit=2", "1..7", "page=2&limit=7", "8..9", "page=3&limit=7", "404"}, "9"},
		{"a shoe size", pageFromOne + "; size:integer:maximum: 50, description: EU", "(size: 42)", []string{"size=42", "1..3", "page=2&size=42", "404"}, "3"},
		{"a bound on all pages", "$top", "(_top: 2)", []string{"", `{"items":<1..3>,"@odata.nextLink":"?$skiptoken=a"}`, "$skiptoken=a", "4..5"}, "5"},
		{"only a size", "limit", "", []string{"", "1..15", "limit=150", "1..150", "limit=1500", "1..170"}, "170"},
		{"only a size, and a cap", "limit", "", []string{"", "1..20", "limit=200", "1..50"}, "no way to a next one.\""},
		{"only a size, and its maximum", "limit:integer:maximum: 7", "(limit: 7)", []string{"limit=7", "1..7"}, "no way to a next one.\""},
		{"only a size, which is kept", "limit", "(limit: 7) @page", []string{"limit=7", "1..7"}, "7"},
		{"only a size, and a cap that is not round", "limit", "", []string{"", "1..10", "limit=100", "1..64"}, "may be a full page"},
		{"only a size, and room within its maximum", "limit:integer:maximum: 90", "(limit: 5)", []string{"limit=90", "1..20", "limit=19", "1..19"}, "20"},
		{"only a size, which is ignored", "limit:integer:maximum: 90", "(limit: 5)", []string{"limit=90", "1..20", "limit=19", "1..20"}, "may be a full page"},
		{"only a size, and fewer than its default", "limit:integer:default: 50", "", []string{"", "1..20"}, "20"},
		{"only a size, and no items", "limit", "", []string{"", `{"items":[],"total":0}`}, "0"},
		{"a size that is a filter", "size", "(size: 10)", []string{"size=10", "1..10", "size=9", "11..13"}, "10"},
		{"a vague size that cuts the list", "size", "(size: 10)", []string{"size=10", "1..10", "size=9", "1..9"}, "no way to a next one.\""},
		{"a size in bytes", "size:integer:description: In bytes", "(size: 10)", []string{"size=10", "1..10"}, "10"},
		{"only a size, which lessens the list", "limit", "", []string{"", "1..123", "limit=1230", "1..50", "", "1..123"}, "123"},
	})
}

func TestLinksToOtherPaths(t *testing.T) {
	const document = `
openapi: 3.0.3
servers: [{url: /v1}]
paths:
  /items: {get: {` + namedList + thingsInItems + `}}
  /search: {post: {operationId: search, tags: [shop], requestBody: {content: {application/json: {}}}, ` + thingsInItems + `}}
  /more/{at}: {get: {responses: {200: {}}}}
  /more/staff: {get: {responses: {200: {}}}}
  /vault/{name}: {get: {responses: {200: {}}}}
  /jobs/{id}/cancel: {get: {responses: {200: {}}}}
  /orders: {post: {responses: {200: {}}}}
`
	var link, followed string
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/items" || r.URL.Path == "/v1/search" {
			writeScripted(w, fmt.Sprintf(`{"items":[{"id":1}],"next_url":%q}`, link))
			return
		}
		body, _ := io.ReadAll(cmp.Or[io.Reader](r.Body, http.NoBody))
		followed = r.Method + " " + r.URL.RequestURI() + string(body) + " " + r.Header.Get("X-Api-Key")
		writeScripted(w, `{"items":[{"id":2}]}`)
	})
	source := &openapi.Options{Document: []byte(document), Handler: handler, Header: http.Header{"X-Api-Key": {pagingKey}}}
	query := serveThings(t, source, &skein.Options{Exclude: []string{"/more/staff", "/vault/*"}, MarkRead: []string{"/search"}, AllowWrite: true})
	for _, link = range []string{"/v1/more/7", "/v1/query/a-2000?x=1", "/v2/items/page/2"} {
		for _, field := range []string{"list", "list: search(input: {q: 1})"} {
			wantCount(t, query(field+" { items @count { id } }"), "2")
			if want := "GET " + link + " " + pagingKey; followed != want {
				t.Errorf("%s: got %q, want %q", field, followed, want)
			}
		}
	}
	for _, link = range []string{
		"/v1/more/staff", "/v1/MORE//Staff/", "/v1/more/%73taff", "/v1/more/%2573taff", "/v1/more/x/../staff", "/v1/more/x/%2e%2e/staff",
		"/v1/more/x/..;/staff", "/v1/more%2Fstaff", `/v1/more\staff`, "/v1/more/staff;a=1", "/v1/more/staff.json", "/v1/more/staff%20", "/v1/more/staff%3Fa",
		"/more/staff", "/v1/vault/a%2Fb", "/v1/jobs/7/cancel", "/v1/orders", "/v1/things/7/delete", "/v1/more/7?_method=DELETE", "//127.0.0.1:9/v1/more/7",
	} {
		followed = ""
		wantCount(t, query("list { items @count { id } }"), "may not be called")
		if followed != "" {
			t.Errorf("%s led to %s", link, followed)
		}
	}
}

func TestPagingArguments(t *testing.T) {
	const body = "requestBody: {content: {application/json: {schema: {properties: {q: {type: string}, cursor: {type: string}, " +
		"paging: {properties: {offset: {type: integer}, limit: {type: integer}}}, filter: {properties: {size: {type: integer}}}}}}}}, responses: {200: {}}"
	const relay = "responses: {200: {content: {application/json: {schema: {properties: {items: {type: array, items: {}}, " +
		"pageInfo: {properties: {endCursor: {type: string}}}}}}}}}"
	for _, c := range []struct {
		pagedCase
		want string
	}{
		{pagedCase{params: "q:string; page; per_page"}, "[[page]] [[per_page]]"},
		{pagedCase{params: "page[number]; page[size]; size"}, "[[page[number]]] [[page[size]]]"},
		{pagedCase{params: "starting_after:string; ending_before:string"}, "[[starting_after] [ending_before]] []"},
		{pagedCase{params: "since:string; after:string; start_after:string:description: A date; limit"}, "[] [[limit]]"},
		{pagedCase{params: "after:string", operation: relay}, "[[after]] []"},
		{pagedCase{params: "resume:string:description: A pagination token"}, "[[resume]] []"},
		{pagedCase{post: true, operation: body}, "[[input cursor] [input paging offset]] [[input paging limit]]"},
		{pagedCase{params: "since; page", rule: &openapi.Paging{Style: "cursor", Param: "since", Key: "seq"}}, "[[since]] []"},
		{pagedCase{params: "page", rule: &openapi.Paging{Style: "none"}}, "none"},
		{pagedCase{params: "page:string; from; to"}, "none"},
	} {
		opts := &openapi.Options{Document: []byte(c.document()), BaseURL: nowhere}
		if c.rule != nil {
			opts.Paging = map[string]openapi.Paging{"GET /items": *c.rule}
		}
		got := "none"
		if paging := load(t, "api.yaml", opts).Operations[0].Paging; paging != nil {
			got = fmt.Sprint(paging.Positions, paging.Sizes)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.params, got, c.want)
		}
	}
}

func TestASearchThatCountsAsAWriteIsNotCountedFromOnePage(t *testing.T) {
	const description = `
openapi: 3.0.3
paths:
  /search:
    post:
      operationId: search
      tags: [t]
      parameters: [{name: cursor, in: query, schema: {type: string}}, {name: limit, in: query, schema: {type: integer, maximum: 50}}]
      ` + thingsInItems
	const query = `mutation {t {search(limit: 1) {items @count {id}}}}`
	ask, asked := answering(t, description, 200, `{"items":[{"id":1}],"next_cursor":"b"}`)
	wantContains(t, ask(query), "INCOMPLETE")
	if len(*asked) != 1 || (*asked)[0] != "/search?limit=1" {
		t.Errorf("asked for %q", *asked)
	}
	ask, _ = answering(t, description, 200, `{"items":[{"id":1}],"next_cursor":null}`)
	wantContains(t, ask(query), `"counts":{"t.search.items":1}`)
}

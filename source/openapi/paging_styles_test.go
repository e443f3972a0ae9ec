package openapi_test

import "testing"

type pagedArgs = map[string]string

const keyInQuery = "security: [{key: []}]\ncomponents: {securitySchemes: {key: {type: apiKey, in: query, name: api_key}}}"

func TestPagesByLink(t *testing.T) {
	cases := []pagedCase{
		{name: "header with a public host and prefix", params: "state:string; page; limit", args: pagedArgs{"state": `"open"`, "limit": "9"},
			first: `surely of 3 {"page":2}`, items: 3, script: []string{
				"state=open&limit=9", "X-Total-Count: 3\n" + `Link: <https://public.example/x/items?page=2>; title="a, b;"; rel="next last"` + "\n#1-2",
				"state=open&limit=9&page=2", `Link: </x/items?page=1>; rel="prev"` + "\n#3-3"}},
		{name: "header with no next", params: "page; limit", args: pagedArgs{"limit": "2"}, first: "end", items: 2,
			script: []string{"limit=2", "Link: <?page=1>; rel=first\n#1-2"}},
		{name: "header about something else", params: "offset", first: `possibly {"offset":2}`, items: 2,
			script: []string{"", "Link: </docs>; rel=deprecation\n#1-2", "offset=2", "[]"}},
		{name: "header whose next has no results", first: "end", items: 2,
			script: []string{"", `Link: <?cursor=a>; rel="next"; results="false"` + "\n#1-2"}},
		{name: "OData drops the caller's skip", params: "$skip; $filter:string", args: pagedArgs{"$skip": "5", "$filter": `"a"`},
			first: "surely in value", items: 3, script: []string{
				"%24skip=5&%24filter=a", `{"value":#1-2,"@odata.nextLink":"https://h.example/items?$skiptoken=a b"}`,
				"%24filter=a&$skiptoken=a%20b", `{"value":#3-3}`}},
		{name: "count beside next", params: "page", first: `surely in results of 3 {"page":2}`, items: 3, script: []string{
			"", `{"count":3,"next":"http://h.example/items/?page=2","results":#1-2}`, "page=2", `{"count":3,"next":null,"results":#3-3}`}},
		{name: "an empty page with a link", params: "page", first: `surely in data {"page":2}`, items: 3, script: []string{
			"", `{"data":#1-2,"next":"?page=2"}`, "page=2", `{"data":[],"next":"?page=3"}`, "page=3", `{"data":#3-3}`}},
		{name: "a template", first: "surely in data", items: 3, script: []string{
			"", `{"data":#1-2,"next":"/v1/items?c=2&size={size}{&sort,q*}"}`, "c=2", `{"data":#3-3}`}},
		{name: "a path that names a write", first: "surely", items: 2,
			script: []string{"", "Link: </v1/admin/purge?page=2>; rel=next\n#1-2"}},
		{name: "another origin, but pages have numbers", params: "page:integer:minimum: 1", first: `surely {"page":2}`, items: 2,
			script: []string{"", "Link: <https://h.example/v1/admin?page=2&all=1>; rel=next\n#1-2", "page=2", "[]"}},
		{name: "next at another origin", first: "surely in data", items: 2, script: []string{"", `{"data":#1-2,"next":"https://h.example/items/page/2"}`}},
		{name: "an envelope with an id", first: "surely in data", items: 3,
			operation: "responses: {200: {content: {application/json: {schema: {properties: {id: {type: string}, data: {type: array, items: {}}}}}}}}",
			script:    []string{"", `{"id":"s1","data":#1-2,"next_url":"?c=2"}`, "c=2", `{"id":"s1","data":#3-3}`}},
		{name: "a method override", first: "surely", items: 2,
			script: []string{"", "Link: <?page=2&_method=DELETE>; rel=next\n#1-2"}},
		{name: "another operation's fixed query", rest: "  /items?action=purge: {get: {responses: {200: {}}}}", first: "surely", items: 2,
			script: []string{"", "Link: <?page=2&action=purge>; rel=next\n#1-2"}},
		{name: "an echoed credential", params: "page", rest: keyInQuery, first: `surely in data {"page":2}`, items: 3, script: []string{
			"api_key=" + pagingKey, `{"data":#1-2,"next":"/v1/items?api_key=` + pagingKey + `&page=2"}`,
			"page=2&api_key=" + pagingKey, `{"data":#3-3}`}},
		{name: "a credential within the cursor", params: "cursor:string", rest: keyInQuery, first: "surely in data", items: 3, script: []string{
			"api_key=" + pagingKey, `{"data":#1-2,"next":"/v1/items?cursor=2.` + pagingKey + `"}`,
			"cursor=2." + pagingKey + "&api_key=" + pagingKey, `{"data":#3-3}`}},
	}
	for _, place := range []string{
		`"next_url":"/v1/items?c=2"`, `"nextLink":"items?c=2"`, `"links":{"next":"?c=2"}`, `"_links":{"next":{"href":"?c=2"}}`,
		`"links":[{"rel":"self","href":"?c=1"},{"rel":"next","href":"?c=2"}]`, `"meta":{"pagination":{"links":{"next":"?c=2"}}}`,
		`"paging":{"cursors":{"after":"z"},"next":"?c=2"}`, `"next_page":{"offset":"z","uri":"https://h.example/items?c=2"}`,
	} {
		cases = append(cases, pagedCase{name: place, first: "surely in _embedded.things", items: 3,
			script: []string{"", `{"_embedded":{"things":#1-2},` + place + "}", "c=2", `{"_embedded":{"things":#3-3}}`}})
	}
	runPaged(t, cases)
}

func TestPagesByCursor(t *testing.T) {
	const body = "requestBody: {content: {application/json: {schema: {properties: {q: {type: string}, start_cursor: {type: string}}}}}}, responses: {200: {}}"
	const typed = "responses: {200: {content: {application/json: {schema: {properties: {files: {type: array, items: {}}, nextPageToken: {type: string}}}}}}}"
	cases := []pagedCase{
		{name: "in the body of a POST", post: true, operation: body, args: pagedArgs{"input": `{"start_cursor":"a","q":"x"}`},
			first: `surely in results {"input":{"q":"x","start_cursor":"b"}}`, items: 3, script: []string{
				`{"start_cursor":"a","q":"x"}`, `{"results":#1-2,"next_cursor":"b","has_more":true}`,
				`{"q":"x","start_cursor":"b"}`, `{"results":#3-3,"next_cursor":"c","has_more":false}`}},
		{name: "in headers", operation: "parameters: [{name: X-Cursor, in: header, schema: {type: string}}], responses: {200: {}}",
			first: `surely {"X-Cursor":"b"}`, items: 3, script: []string{"", "X-Next-Cursor: b\n#1-2", "b", "#3-3"}},
		{name: "an empty list left out", params: "pageToken:string", operation: typed, first: `surely in files {"pageToken":"b"}`, items: 1,
			script: []string{"", `{"nextPageToken":"b"}`, "pageToken=b", `{"files":#1-1,"nextPageToken":"c"}`, "pageToken=c", "{}"}},
		{name: "repeated", params: "cursor:string", first: `surely in data {"cursor":"b"}`, items: 3,
			script: []string{"", `{"data":#1-2,"next_cursor":"b"}`, "cursor=b", `{"data":#3-3,"next_cursor":"b"}`}},
		{name: "known by its description", params: "resume:string:description: A pagination token", first: `surely in data {"resume":"b"}`, items: 3,
			script: []string{"", `{"data":#1-2,"next_token":"b"}`, "resume=b", `{"data":#3-3}`}},
		{name: "only echoed", params: "cursor:string", args: pagedArgs{"cursor": `"a"`}, first: "end in data", items: 2,
			script: []string{"cursor=a", `{"data":#1-2,"cursor":"a"}`}},
		{name: "null on a full page", params: "cursor:string; limit", args: pagedArgs{"limit": "2"}, first: "end in data", items: 2,
			script: []string{"limit=2", `{"data":#1-2,"next_cursor":null}`}},
		{name: "with no parameter to take it", first: "surely in data", items: 2, script: []string{"", `{"data":#1-2,"next_cursor":"b"}`}},
		{name: "the last id", params: "starting_after:string; ending_before:string", first: `surely in data {"starting_after":"2"}`, items: 3,
			script: []string{"", `{"data":#1-2,"has_more":true}`, "starting_after=2", `{"data":#3-3,"has_more":false}`}},
		{name: "the first id, backwards", params: "starting_after:string; ending_before:string", args: pagedArgs{"ending_before": `"4"`},
			first: `surely in data {"ending_before":"2"}`, items: 3,
			script: []string{"ending_before=4", `{"data":#2-3,"has_more":true}`, "ending_before=2", `{"data":#1-1,"has_more":false}`}},
		{name: "the last id with no flag", params: "after_id", first: `possibly {"after_id":2}`, items: 3,
			script: []string{"", "#1-2", "after_id=2", "#3-3", "after_id=3", "[]"}},
	}
	for _, c := range [][2]string{
		{"cursor", `"response_metadata":{"next_cursor":"b"}`}, {"page_token", `"next_page_token":"b"`}, {"NextToken", `"NextToken":"b"`},
		{"after", `"pageInfo":{"endCursor":"b","hasNextPage":true}`}, {"after", `"paging":{"next":{"after":"b"}}`},
		{"after", `"after":"b","has_more":true`}, {"continue", `"metadata":{"continue":"b"}`}, {"offset", `"offset":"b"`}, {"page", `"next_page":"b","has_more":true`},
		{"Marker", `"Marker":"b","IsTruncated":true`}, {"max_id", `"next_max_id":"b"`}, {"cursor", `"next":"b"`},
		{"nextPagePointer", `"nextPagePointer":"b"`}, {"pagination_token", `"meta":{"next_token":"b"}`},
	} {
		cases = append(cases, pagedCase{name: c[1], params: c[0] + ":string", first: `surely in things {"` + c[0] + `":"b"}`, items: 3,
			script: []string{"", `{"warnings":[1,2,3],"things":#1-2,` + c[1] + "}", c[0] + "=b", `{"warnings":[1,2,3],"things":#3-3}`}})
	}
	runPaged(t, cases)
}

func TestPagesByNumber(t *testing.T) {
	const fromOne = "page:integer:default: 1; limit"
	runPaged(t, []pagedCase{
		{name: "an abbreviation", params: "p:integer:description: Page number starting at 1", first: `possibly {"p":2}`, items: 3,
			script: []string{"", "#1-2", "p=2", "#3-3", "p=3", "[]"}},
		{name: "a capped limit", params: fromOne, args: pagedArgs{"limit": "9"}, first: `possibly {"page":2}`, items: 3,
			script: []string{"limit=9", "#1-2", "page=2&limit=9", "#3-3", "page=3&limit=9", "[]"}},
		{name: "a limit and no way on", params: "from; to; limit", first: "end", items: 2, script: []string{"", "#1-2"}},
		{name: "a round length", params: fromOne, args: pagedArgs{"limit": "99"}, first: `likely {"page":2}`, items: 10,
			script: []string{"limit=99", "[0,1,2,3,4,5,6,7,8,9]", "page=2&limit=99", "[]"}},
		{name: "a capped limit and a total", params: fromOne, args: pagedArgs{"limit": "9"}, first: `surely of 3 {"page":2}`, items: 3,
			script: []string{"limit=9", "X-Total-Count: 3\n#1-2", "page=2&limit=9", "X-Total-Count: 3\n#3-3"}},
		{name: "a total that is only the page's length", params: fromOne, args: pagedArgs{"limit": "2"}, first: `possibly of 2 {"page":2}`, items: 3,
			script: []string{"limit=2", "X-Total: 2\n#1-2", "page=2&limit=2", "X-Total: 1\n#3-3", "page=3&limit=2", "X-Total: 0\n[]"}},
		{name: "a total reached by a full page", params: fromOne, args: pagedArgs{"limit": "2"}, first: `surely of 4 {"page":2}`, items: 4,
			script: []string{"limit=2", "X-Total: 4\n#1-2", "page=2&limit=2", "X-Total: 4\n#3-4", "page=3&limit=2", "X-Total: 4\n[]"}},
		{name: "a full page", params: fromOne, args: pagedArgs{"limit": "2"}, first: `likely in data {"page":2}`, items: 2,
			script: []string{"limit=2", `{"data":#1-2}`, "page=2&limit=2", `{"data":[]}`}},
		{name: "full by default", params: "offset; limit:integer:default: 2", first: `likely {"offset":2}`, items: 2,
			script: []string{"", "#1-2", "offset=2", "[]"}},
		{name: "from zero", params: "page:integer:default: 0", first: `possibly {"page":1}`, items: 3,
			script: []string{"", "#1-2", "page=1", "#3-3", "page=2", "[]"}},
		{name: "from zero, unsaid", params: "page", first: `surely in data of 3 {"page":2}`, items: 3,
			script: []string{"", `{"data":#1-2,"total":3}`, "page=1", `{"data":#3-3,"total":3}`}},
		{name: "from one, unsaid", params: "page", first: `surely in data {"page":2}`, items: 5, script: []string{
			"", `{"data":#1-2,"pages":3}`, "page=1", `{"data":#1-2,"pages":3}`, "page=2", `{"data":#3-4,"pages":3}`, "page=3", `{"data":#5-5,"pages":3}`}},
		{name: "all at once unless a page is named", params: fromOne, first: `possibly in data {"page":2}`, items: 5,
			script: []string{"", `{"data":#1-5}`, "page=2", `{"data":#3-4}`}},
		{name: "an item pushed to the next page", params: fromOne, first: `possibly {"page":2}`, items: 3,
			script: []string{"", "#1-2", "page=2", "#2-3", "page=3", "[]"}},
		{name: "from zero, by the reply", params: "page; size", first: `surely in content {"page":1}`, items: 3, script: []string{
			"", `{"content":#1-2,"number":0,"totalPages":2}`, "page=1", `{"content":#3-3,"number":1,"totalPages":2}`}},
		{name: "the last page, asked for", params: fromOne, args: pagedArgs{"page": "3", "limit": "2"}, first: "end of 5", items: 1,
			script: []string{"page=3&limit=2", "X-Total: 5\n#5-5"}},
		{name: "a middle page, asked for", params: fromOne, args: pagedArgs{"page": "2", "limit": "2"}, first: `surely of 5 {"page":3}`, items: 3,
			script: []string{"page=2&limit=2", "X-Total: 5\n#3-4", "page=3&limit=2", "X-Total: 5\n#5-5"}},
		{name: "a header with the next number", params: "page", first: `surely {"page":2}`, items: 3,
			script: []string{"", "X-Next-Page: 2\n#1-2", "page=2", "X-Next-Page:\n#3-3"}},
		{name: "brackets", params: "page[number]:integer:minimum: 1", first: `surely in data {"page[number]":2}`, items: 3, script: []string{
			"", `{"data":#1-2,"included":[1,2,3],"meta":{"total_pages":2}}`, "page%5Bnumber%5D=2", `{"data":#3-3,"meta":{"total_pages":2}}`}},
		{name: "offsets move by what came", params: "offset:integer:default: 0; limit", args: pagedArgs{"offset": "1", "limit": "9"},
			first: `surely in items of 4 {"offset":3}`, items: 3, script: []string{
				"offset=1&limit=9", `{"items":#2-3,"total":4}`, "offset=3&limit=9", `{"items":#4-4,"total":4}`}},
		{name: "offsets from one", params: "startIndex", first: `surely in Resources of 3 {"startIndex":3}`, items: 3, script: []string{
			"", `{"schemas":["a"],"Resources":#1-2,"startIndex":1,"totalResults":3}`, "startIndex=3", `{"Resources":#3-3,"startIndex":3,"totalResults":3}`}},
		{name: "a range header", params: "offset", first: `surely of 3 {"offset":2}`, items: 3,
			script: []string{"", "Content-Range: 0-1/3\n#1-2", "offset=2", "Content-Range: 2-2/3\n#3-3"}},
		{name: "a count of this page only", params: "offset", first: `possibly in data {"offset":2}`, items: 2,
			script: []string{"", `{"data":#1-2,"count":2}`, "offset=2", `{"data":[],"count":0}`}},
		{name: "a total and no way on", first: "surely in things of 9", items: 2, script: []string{"", `{"things":#1-2,"total_count":9}`}},
		{name: "a limit and no way on", params: "limit", args: pagedArgs{"limit": "2"}, first: "likely", items: 2, script: []string{"limit=2", "#1-2"}},
	})
}

func TestNotPages(t *testing.T) {
	var cases []pagedCase
	for _, c := range [][3]string{
		{"a plain list", "", "X-RateLimit-Limit: 2\n#1-2"},
		{"since", "since", "#1-2"},
		{"next beside since", "since:string", `{"runs":#1-2,"next":"2030-01-01"}`},
		{"the next chapter", "", `{"notes":#1-2,"next":"https://h.example/chapters/2"}`},
		{"the next day", "date:string", `{"events":#1-2,"next_date":"2030-01-02"}`},
		{"a sum of money", "", `{"lines":#1-2,"total":950}`},
		{"a record that holds a page", "", `{"id":1,"lines":{"data":#1-2,"has_more":true}}`},
		{"a flag about something else", "", `{"rows":#1-2,"owner":{"has_more":true}}`},
		{"links of the items", "", `[{"next":"?page=2"}]`},
		{"a time zone", "offset:integer:description: Minutes from UTC", "#1-2"},
		{"a range of numbers", "from; to", "#1-2"},
		{"the title of a page", "page:string", "#1-2"},
		{"no list", "page", `{"page":2}`},
		{"broken JSON", "page", `{"data":[1,}`},
	} {
		cases = append(cases, pagedCase{name: c[0], params: c[1], script: []string{"", c[2]}, first: "none"})
	}
	runPaged(t, cases)
}

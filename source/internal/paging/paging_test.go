package paging_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
)

func styled(name string) *simulator {
	i := slices.IndexFunc(styles, func(s style) bool { return s.name == name })
	return &simulator{style: styles[i], hasIDs: true}
}

func numbers(from, to int) string {
	var items []string
	for n := from; n < to; n++ {
		items = append(items, fmt.Sprintf(`{"n":%d}`, n))
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (e *endpoint) log() string { return strings.Join(e.sent, "\n") }

func TestAConnection(t *testing.T) {
	s := styled("nodes")
	server, remote := serve(t, s.sdl(), s.root(250), skein.Options{})
	expect(t, server, `{ things(first: 2) { totalCount } }`, `{"data":{"things":{"totalCount":250}}}`)
	if want := `query($first: Int) { things(first: $first) { totalCount } } {"first":2}`; remote.log() != want {
		t.Errorf("sent %s", remote.log())
	}
	expect(t, server, `{ things(first: 2) { nodes { n } } }`, numbers(0, 2), `after: \"c2\"`)
	expect(t, server, `{ things(first: 2) { _raw nodes { n } } }`, `{"_raw":{"totalCount":250},"nodes":`+numbers(0, 2)+"}")
	expect(t, server, `{ things(first: 2) @all { a: nodes { n } b: nodes { n } e: edges @count { cursor } pageInfo { hasNextPage } } }`,
		`"a":`+numbers(0, 250), `"b":`+numbers(0, 250), `"things.e":250`, `"hasNextPage":false`)
	expect(t, server, `{ things(first: 2) @page { nodes @count { n } } }`, `"things.nodes":2`)
	expect(t, server, `{ things(after: "c240") { nodes @count { n } } }`, `"code"`, "@page")
	expect(t, server, `{ things(after: "c240") @all { nodes { n } } }`, numbers(240, 250))
	expect(t, server, `{ things { nodes @first(n: 120) { n } } }`, numbers(0, 120))

	expect(t, server, `{ things(last: 2) { nodes { n } } }`, numbers(248, 250), `before: \"c249\"`)
	expect(t, server, `{ things(last: 2) @all { nodes { n } } }`, numbers(0, 250))
	expect(t, server, `{ things(last: 2, before: "c231") @all { nodes @sort(by: "n") { n } } }`, numbers(0, 230))
	expect(t, server, `{ things(first: 5, last: 2) { nodes @count { n } } }`, "INCOMPLETE")
}

func TestAListFromAPosition(t *testing.T) {
	for name, args := range map[string]string{
		"limit and offset": "limit: 10, offset: 20", "pages from 0": "page: 2, perPage: 10", "pages from 1": "page: 3, perPage: 10",
		"paginator": "page: 3, first: 10", "pages in an input": "pagination: {page: 3, pageSize: 10}", "info and results": "page: 2",
	} {
		s := styled(name)
		server, _ := serve(t, s.sdl(), s.root(75), skein.Options{})
		expect(t, server, fmt.Sprintf("{ things(%s) @all %s }", args, fmt.Sprintf(s.items, "", "n")), numbers(20, 75))
		expect(t, server, fmt.Sprintf("{ things(%s) %s }", args, fmt.Sprintf(s.items, "", "n")), `"more"`, "pass ")
	}
}

func TestASizeAlone(t *testing.T) {
	s := styled("size alone")
	server, _ := serve(t, s.sdl(), s.root(1234), skein.Options{})
	expect(t, server, `{ things(limit: 3) @count { n } }`, `"things":1234`)
	for _, length := range []int{9, 40, 150, 2500} {
		server, _ := serve(t, s.sdl(), s.root(length), skein.Options{})
		expect(t, server, `{ things @count { n } }`, fmt.Sprintf(`"things":%d`, length))
	}
	s.fault, s.cap = capsSilently, 100
	expect(t, server, `{ things @count { n } }`, "INCOMPLETE")
}

func TestArgumentsThatOnlyLookLikePages(t *testing.T) {
	const sdl = `type Query { thumbnails(size: Int): [T]  notes(page: Int): [T]  events(after: String): [T]  find(filter: F): [T]  order: Order }
		type Mutation { purge(limit: Int): [T] }  input F { limit: Int }
		type T { n: Int  page: Int  limit: Int }  type Order { total: Int  items: [T] }`
	two := []object{{"n": 1}, {"n": 2}}
	root := object{"thumbnails": two, "notes": two, "events": two, "find": two, "purge": two, "order": object{"total": 99, "items": two}}
	server, remote := serve(t, sdl, root, skein.Options{})
	expect(t, server, `{ thumbnails(size: 64) @count { n } notes(page: 3) @count { n } events(after: "2030") @count { n } find(filter: {limit: 2}) @count { n } order { items @count { n } } }`,
		`"thumbnails":2`, `"notes":2`, `"events":2`, `"find":2`, `"order.items":2`)
	expect(t, server, `mutation { purge(limit: 2) @count { n } }`, `"purge":2`)
	if len(remote.sent) != 2 || strings.Contains(remote.log(), "100") {
		t.Errorf("sent %s", remote.log())
	}
}

func TestTheWayBackToANestedList(t *testing.T) {
	const query = `{ things(first: 3) { nodes { n kids { nodes @count { n } } } } }`
	for _, c := range []struct {
		name, sends string
		opts        skein.Options
		change      func(root object)
	}{
		{name: "by id", sends: "{ node(id: $id"},
		{name: "node is hidden", sends: `{ things(first: $first`, opts: skein.Options{Exclude: []string{"node"}}},
		{name: "node finds nothing", sends: `{ things(first: $first`, change: func(root object) { root["node"] = nil }},
		{name: "node finds another", sends: `{ things(first: $first`, change: func(root object) { root["node"] = object{"__typename": "T", "id": "other"} }},
	} {
		s := styled("nodes")
		s.hasNode = true
		root := s.root(3, 120)
		if c.change != nil {
			c.change(root)
		}
		server, remote := serve(t, s.sdl(), root, c.opts)
		expect(t, server, query, ":120", ":121", ":122")
		usesHiddenNode := c.opts.Exclude != nil && strings.Contains(remote.log(), "node(")
		if last := remote.sent[len(remote.sent)-1]; !strings.Contains(last, c.sends) || usesHiddenNode {
			t.Errorf("%s: sent %s", c.name, remote.log())
		}
	}
}

func TestAParentThatMoved(t *testing.T) {
	s := styled("nodes")
	root := s.root(2, 120)
	lists := []resolver{s.list("t", []int{2, 120}), s.list("other", []int{2, 130})}
	root["things"] = func(args object) any {
		defer func() { lists[0] = lists[1] }()
		return lists[0](args)
	}
	server, _ := serve(t, s.sdl(), root, skein.Options{})
	expect(t, server, `{ things(first: 2) { nodes { kids { nodes @count { n } } } } }`, "INCOMPLETE", "no longer where it was")

	s.hasIDs = false
	server, _ = serve(t, s.sdl(), s.root(2, 120), skein.Options{})
	expect(t, server, `{ things(first: 2) { nodes { kids { nodes @count { n } } } } }`, "INCOMPLETE", "has no id")
}

func TestErrorsOnLaterPagesKeepTheirPlaces(t *testing.T) {
	s := styled("limit and offset")
	root := s.root(2, 150)
	s.byID["t.1.99"]["n"], s.byID["t.1.120"]["n"] = errBroken, errBroken
	server, _ := serve(t, s.sdl(), root, skein.Options{})
	_, whole, _ := ask(t, server, `{ things { kids @all { n } } }`)
	if !strings.Contains(whole, `["things",1,"kids",99,"n"]`) || !strings.Contains(whole, `["things",1,"kids",120,"n"]`) || strings.Count(whole, `"path"`) != 2 {
		t.Errorf("got %s", whole)
	}
}

func TestAMutationIsSentOnce(t *testing.T) {
	s := styled("nodes")
	root := s.root(1, 120)
	root["touch"] = s.byID["t.0"]
	server, remote := serve(t, s.sdl()+" type Mutation { touch: T }", root, skein.Options{})
	expect(t, server, `mutation { touch { kids { nodes @count { n } } } }`, "INCOMPLETE")
	if len(remote.sent) != 1 {
		t.Errorf("sent %s", remote.log())
	}
}

func TestNothingWithheldIsAskedFor(t *testing.T) {
	s := styled("nodes")
	s.hasNode = true
	deny := func(matches ...string) (opts skein.Options) {
		for _, match := range matches {
			opts.Scopes = append(opts.Scopes, skein.ScopeRule{Match: match, Scopes: []string{"admin"}})
		}
		return opts
	}
	server, remote := serve(t, s.sdl(), s.root(2, 120), deny("P.totalCount", "T.id"))
	expect(t, server, `{ things { nodes @count { n kids { nodes @count { n } } } } }`, ":120", ":121")
	if log := remote.log(); strings.Contains(log, "totalCount") || strings.Contains(log, ": id") {
		t.Errorf("sent %s", log)
	}
	server, remote = serve(t, s.sdl(), s.root(120), deny("Info.endCursor", "E.cursor"))
	expect(t, server, `{ things { nodes @count { n } } }`, "INCOMPLETE")
	if log := remote.log(); strings.Contains(log, "ursor") {
		t.Errorf("sent %s", log)
	}
}

func TestAnUnseenFieldThatFailsCostsNothing(t *testing.T) {
	s := styled("nodes")
	root := s.root(120)
	list, _ := root["things"].(resolver)
	broken := "totalCount"
	root["things"] = func(args object) any {
		page, _ := list(args).(object)
		page[broken] = errBroken
		return page
	}
	server, _ := serve(t, s.sdl(), root, skein.Options{})
	expect(t, server, `{ things { nodes @count { n } } }`, `"things.nodes":120`)
	broken = "pageInfo"
	expect(t, server, `{ things(first: 2) { nodes { n } } }`, numbers(0, 2))
}

func TestEnvelopes(t *testing.T) {
	const sdl = `type Query { search(first: Int, after: String): Found  sum(limit: Int, offset: Int): Sum  either(limit: Int, offset: Int): Either  fixed: Found
			wrapped(limit: Int, offset: Int): Wrapper }  type Wrapper { payload: Issues }
		type Found { nodes: [Hit] pageInfo: Info issueCount: Int userCount: Int }  type Info { hasNextPage: Boolean endCursor: String }
		union Hit = Issue | User  type Issue { n: Int }  type User { n: Int }
		type Sum { aggregate: Count nodes: [Issue] }  type Count { count: Int }
		union Either = Refusal | Issues  type Refusal { why: String }  type Issues { items: [Issue] }`
	rows := func(args object) []object {
		var all []object
		for n := range 130 {
			all = append(all, object{"__typename": "Issue", "n": n})
		}
		start, _ := numberIn(args, "offset")
		if limit, ok := numberIn(args, "limit"); ok {
			all = all[:min(start+limit, len(all))]
		}
		return all[min(start, len(all)):]
	}
	server, _ := serve(t, sdl, object{
		"search": object{"nodes": rows(nil), "issueCount": 5000, "userCount": 0, "pageInfo": object{"hasNextPage": false}},
		"fixed":  object{"nodes": rows(nil), "pageInfo": object{"hasNextPage": true}},
		"sum": func(args object) any {
			return object{"nodes": rows(args), "aggregate": object{"count": len(rows(args))}}
		},
		"either":  func(args object) any { return object{"__typename": "Issues", "items": rows(args)} },
		"wrapped": func(args object) any { return object{"payload": object{"items": rows(args)}} },
	}, skein.Options{})
	expect(t, server, `{ wrapped(limit: 5) { payload { items @count { n } } } }`, `"wrapped.payload.items":130`)
	expect(t, server, `{ search { nodes @count { __typename } } }`, "INCOMPLETE", "5000")
	expect(t, server, `{ fixed { nodes @count { __typename } } }`, "INCOMPLETE")
	expect(t, server, `{ sum { aggregate { count } nodes @count { n } } }`, `{"count":130}`, `"sum.nodes":130`)
	expect(t, server, `{ sum(limit: 5) { aggregate { count } nodes @count { n } } }`, "INCOMPLETE")
	expect(t, server, `{ either { ... on Issues { items @count { n } } } }`, `"either.items":130`)
}

func TestAFilterSeesTheWholeOfANestedList(t *testing.T) {
	s := styled("limit and offset")
	server, _ := serve(t, s.sdl(), s.root(3, 130), skein.Options{})
	expect(t, server, `{ things @filter(where: {kids: {n: 131}}) { n } }`, `{"things":[{"n":2}]}`)
}

func TestItemsThatLookAlikeAreToldApartByTheirIDs(t *testing.T) {
	s := styled("pages from 1")
	server, _ := serve(t, s.sdl(), s.root(300), skein.Options{})
	expect(t, server, `{ things @count { __typename } }`, `"things":300`)
}

func TestTheListsOfManyParentsFitTheAllowance(t *testing.T) {
	for _, name := range []string{"nodes", "limit and offset", "pages from 1"} {
		s := styled(name)
		s.hasNode = name == "pages from 1"
		root := s.root(250)
		for _, parent := range slices.Collect(maps.Keys(s.byID)) {
			s.byID[parent]["kids"] = s.list(parent, []int{3})
		}
		server, _ := serve(t, s.sdl(), root, skein.Options{})
		inner := "kids " + fmt.Sprintf(s.items, `@sort(by: "-n") @first(n: 1)`, "n")
		data, whole, hasErrors := ask(t, server, "{ things @all "+fmt.Sprintf(s.items, "", inner)+" }")
		if hasErrors || strings.Count(data, `[{"n":2}]`) != 250 {
			t.Errorf("%s: got %s", name, whole[max(0, len(whole)-500):])
		}
	}
}

func TestItemsWithNoIDsAreNotReadTwice(t *testing.T) {
	for _, c := range []struct {
		style  string
		fault  fault
		length int
	}{{"no total", ignoresPosition, 20}, {"edges' cursors", ignoresPosition, 20}, {"limit and offset", offsetCountsFromOne, 1}} {
		s := styled(c.style)
		s.fault, s.hasIDs = c.fault, false
		server, _ := serve(t, s.sdl(), s.root(c.length), skein.Options{})
		expect(t, server, "{ things "+fmt.Sprintf(s.items, "@count", "parity")+" }", "INCOMPLETE")
	}
}

func TestAFirstReplyThatIsLongerThanAPage(t *testing.T) {
	for _, name := range []string{"pages from 0", "pages from 1"} {
		for _, fault := range []fault{wholeUnlessNamed, longerUnlessNamed} {
			for _, hasIDs := range []bool{true, false} {
				for _, length := range []int{1, 30, 70, 90, 137} {
					s := styled(name)
					s.fault, s.cap, s.hasIDs = fault, 30, hasIDs
					server, _ := serve(t, s.sdl(), s.root(length), skein.Options{})
					expect(t, server, `{ things @all { n } }`, numbers(0, length))
				}
			}
		}
	}
}

func TestAReplyThatSaysThereIsMore(t *testing.T) {
	const sdl = `type Query { counted: Counted  vague: Vague  cart: Cart  keyed: Keyed  ended: Keyed }  type T { n: Int }
		type Counted { things: [T] totalCount: Int }  type Vague { items: [T] total: Int }  type Cart { id: ID items: [T] totalItems: Int }
		type Keyed { items: [T] lastEvaluatedKey: T }`
	twenty := slices.Repeat([]object{{"n": 1}}, 20)
	cut := object{"things": twenty, "items": twenty, "totalCount": 75, "total": 75, "totalItems": 75, "lastEvaluatedKey": object{"n": 1}}
	server, _ := serve(t, sdl, object{"counted": cut, "vague": cut, "cart": cut, "keyed": cut, "ended": object{"items": twenty}}, skein.Options{})
	expect(t, server, `{ counted { things @count { n } } }`, "INCOMPLETE", "20 of 75")
	expect(t, server, `{ vague { items @count { n } } }`, "INCOMPLETE", "20 of 75")
	expect(t, server, `{ keyed { items @count { n } } }`, "INCOMPLETE")
	expect(t, server, `{ cart { items @count { n } } ended { items @count { n } } }`, `"cart.items":20`, `"ended.items":20`)
}

func TestAListBesideTheItems(t *testing.T) {
	for _, name := range []string{"token", "take with a total"} {
		for _, hasIDs := range []bool{true, false} {
			s := styled(name)
			s.hasIDs = hasIDs
			root := s.root(250)
			list, _ := root["things"].(resolver)
			root["things"] = func(args object) any {
				page, _ := list(args).(object)
				page["included"], page["columns"] = page["items"], []string{"a", "b"}
				return page
			}
			root["outer"] = root
			sdl := s.sdl() + " extend type P { included: [T] columns: [String] } extend type Query { outer: Outer } type Outer { things(" + s.args + "): P }"
			server, _ := serve(t, sdl, root, skein.Options{})
			expect(t, server, `{ things { included @count { parity } } }`, `"things.included":250`)
			expect(t, server, `{ outer { things { included @count { parity } } } }`, `"outer.things.included":250`)
			expect(t, server, `{ things { items @count { n } more: included @count { parity } } }`, `"things.items":250`, `"things.more":250`)
			expect(t, server, `{ things { columns @count } }`, `"things.columns":2`)
			if _, whole, _ := ask(t, server, `{ things { _raw included @first(n: 1) { _raw } } }`); strings.Contains(whole, "_skein") {
				t.Errorf("got %s", whole)
			}
		}
	}
}

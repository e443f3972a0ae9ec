//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"
)

var graphQLAddress = regexp.MustCompile(`listening at (\S+)\n`)

// graphQLServer starts testdata/graphql.cjs and returns its endpoint.
func graphQLServer(t *testing.T, mode string) (string, *process) {
	t.Helper()
	p := start(t, node(t, "testdata/graphql.cjs", mode))
	p.await(t, func() bool { return graphQLAddress.MatchString(p.String()) })
	return graphQLAddress.FindStringSubmatch(p.String())[1], p
}

func TestGraphQLJS(t *testing.T) {
	endpoint, server := graphQLServer(t, "library")
	query := func(doc string, flags ...string) outcome {
		return run(t, skein(t, append([]string{"query", doc, "--graphql", endpoint}, flags...)...))
	}
	t.Run("siblings go as one document", func(t *testing.T) {
		wantContains(t, query(`{ one: book(by: {id: 1}) { loud: title(upper: true) title } items { year ... on Book { title } }
			books @filter(where: {year: {gt: 1900}}) { id } caller }`, "--header", "Authorization: Bearer abc").stdout,
			`{"data":{"one":{"loud":"EMMA","title":"Emma"},"items":[{"year":1815,"title":"Emma"},{"year":null}],"books":[{"id":"2"}],"caller":10}}`)
		server.await(t, func() bool { return strings.Contains(server.String(), " caller }") })
		if n := strings.Count(server.String(), "document:"); n != 1 {
			t.Errorf("the server got %d documents", n)
		}
	})
	t.Run("introspection gives what the SDL does", func(t *testing.T) {
		introspected := output(t, skein(t, "schema", "--graphql", endpoint, "--allow-write"))
		wantEqual(t, introspected, output(t, skein(t, "schema", "--graphql", endpoint, "--allow-write", "--graphql-schema", "testdata/library.graphql")))
		wantContains(t, introspected, "first: Int! = 10", "Ignored.", "Give exactly one field.")
	})
	t.Run("errors keep their paths and codes", func(t *testing.T) {
		wantContains(t, query(`{ all: books { cost: price } }`).stdout, `{"all":[{"cost":5},{"cost":null}]}`, `"path":["all",1,"cost"]`, `"FORBIDDEN"`, "not for sale")
		wantContains(t, query(`{ books { id } broken }`).stdout, `"data":null`, `"BROKEN"`, `"SIBLING_FAILED"`)
	})
	t.Run("writes pass the gate", func(t *testing.T) {
		const add = `mutation { add(input: {title: "Kim"}) { book { title } query { books { id } } } }`
		wantContains(t, query(add).stdout, "WRITES_DISABLED")
		wantContains(t, query(add, "--allow-write").stdout, `{"data":{"add":{"book":{"title":"Kim (SOFT)"},"query":{"books":[{"id":"1"},{"id":"2"},{"id":"3"}]}}}}`)
	})
	t.Run("subscriptions are skipped", func(t *testing.T) {
		if skips := check(t, "--graphql", endpoint, "--allow-write").Skips; len(skips) != 1 || skips[0].Operation != "Events.added" {
			t.Errorf("skips: %v", skips)
		}
	})
}

func TestGraphQLWithoutIntrospection(t *testing.T) {
	endpoint, _ := graphQLServer(t, "private")
	wantContains(t, run(t, skein(t, "check", "--graphql", endpoint)).stderr, "introspection has been disabled", "--graphql-schema")
	wantEqual(t, output(t, skein(t, "query", `{ books(first: 1) { title } }`, "--graphql", endpoint, "--graphql-schema", "testdata/library.graphql")),
		`{"data":{"books":[{"title":"Emma"}]},"extensions":{"more":{"books":{"hint":"There may be more: add @all."}}}}`)
}

func TestGraphQLOfGitHub(t *testing.T) {
	endpoint, server := graphQLServer(t, "github")
	source := []string{"--graphql", endpoint, "--allow-write"}
	report := check(t, source...)
	report.wantAllExposed(t, 317)
	wantEqual(t, report.addresses()["Query.repository"], "repository")
	check(t, append(source, "--graphql-schema", installed("npm/node_modules/@octokit/graphql-schema/schema.graphql"))...).wantAllExposed(t, 317)

	c := olderClient.connect(t, onStdio(append([]string{"serve"}, source...)...))
	wantContains(t, c.call(t, "graphql_search", object{"query": "merge a pull request"}), "mergePullRequest")
	wantContains(t, c.call(t, "graphql_schema", object{"names": "addStar"}), "addStar(", "starrableId: ID!")
	wantEqual(t, c.call(t, "graphql_query", object{"query": `{
		viewer { login }
		repository(owner: "hub", name: "hello") { name owner { login } issues(first: 1, states: OPEN) { nodes { title author { login } } } }
		nodes(ids: ["U1", "O1"]) { id ... on Actor { login } ... on ProfileOwner { email } }
	}`}), `{"data":{"viewer":{"login":"octo"},"repository":{"name":"hello","owner":{"login":"hub"},"issues":{"nodes":[{"title":"OPEN","author":{"login":"octo"}}]}},`+
		`"nodes":[{"id":"U1","login":"octo","email":"octo@example.com"},{"id":"O1","login":"hub","email":"hub@example.com"}]}}`)
	wantEqual(t, c.call(t, "graphql_mutate", object{"query": `mutation { addStar(input: {starrableId: "R1"}) { starrable { id stargazerCount } } }`}),
		`{"data":{"addStar":{"starrable":{"id":"R1","stargazerCount":1}}}}`)

	server.await(t, func() bool { return strings.Contains(server.String(), "addStar") })
	if log := server.String(); strings.Count(log, "document:") != 2 || len(log) > 1000 {
		t.Errorf("want two short documents, got %s", log)
	}
}

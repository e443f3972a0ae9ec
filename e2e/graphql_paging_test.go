//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestGraphQLConnections(t *testing.T) {
	server := start(t, node(t, "testdata/connections.cjs"))
	server.await(t, func() bool { return graphQLAddress.MatchString(server.String()) })
	endpoint := graphQLAddress.FindStringSubmatch(server.String())[1]

	// Without node, a nested list is reached again by its path.
	for _, flags := range [][]string{{"--exclude", "node"}, nil} {
		query := func(doc string) string {
			return output(t, skein(t, append([]string{"query", doc, "--graphql", endpoint}, flags...)...))
		}
		wantContains(t, query(`{ repository(owner: "o", name: "r2") { issues { edges @count { cursor } top: nodes @sort(by: "-number") @first(n: 1) { number } } } }`),
			`"repository.issues.edges":250`, `"top":[{"number":249}]`)
		wantContains(t, query(`{ repository(owner: "o", name: "r2") { issues(last: 2) { nodes { number } } } }`),
			`[{"number":248},{"number":249}]`, `"more":{"repository.issues":`)
		wantContains(t, query(`{ viewer { repositories @all { nodes { name issues { nodes @filter(where: {number: 217}) {
			comments { nodes @filter(where: {body: "c204"}) { reactions { nodes @count { id } } } } } } } } } }`), ":130}")
		if usedNode := strings.Contains(server.String(), " node(id:"); usedNode != (flags == nil) {
			t.Errorf("with %q, the server got %s", flags, server.String())
		}
	}
}

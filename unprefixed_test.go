package skein_test

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

// petsAndLeads has a type Owner in both of its sources, and every other in one.
func petsAndLeads(t *testing.T, opts skein.Options) *skein.Server {
	t.Helper()
	replies := &graphtest.Source{Replies: map[string]string{
		"pets": `[{"__typename":"Cat","name":"Tom","lives":9},{"__typename":"Dog","name":"Rex"}]`, "owner": `{"name":"ash"}`,
	}}
	opts.OutputDir = t.TempDir()
	server, err := skein.New(t.Context(), []graph.Source{
		skein.Mount("shop", loaded{graphtest.Graph(t, `
			type Query { pets(size: Size): [Pet] owner: Owner }
			interface Pet { name: String } type Cat implements Pet { name: String lives: Int } type Dog implements Pet { name: String }
			enum Size { small large } type Owner { name: String }`, replies)}, nil),
		skein.Mount("crm", loaded{graphtest.Graph(t, `
			type Query { owner: Owner leads(stage: Stage): [Lead] }
			enum Stage { cold } type Lead { id: Int } type Owner { name: String }`, replies)}, nil),
	}, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func TestADocumentMayLeaveOutATypesPrefix(t *testing.T) {
	const document = `query pets($size: Size = small) { shop { pets(size: $size) { ...named ... on Cat { lives } } } } fragment named on Pet { name }`
	server := petsAndLeads(t, skein.Options{Named: skein.NamedOperations{Files: operationFiles(t, document)}})
	const want = `{"data":{"shop":{"pets":[{"name":"Tom","lives":9},{"name":"Rex"}]}}}`
	if got := string(server.Execute(t.Context(), skein.Request{Query: document}).JSON); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantContains(t, postWithScopes(t, server, "any", "/mcp", rpcMessage("tools/list", object{})).Body.String(), `"enum":["small","large"]`)
	ambiguous := server.Execute(t.Context(), skein.Request{Query: `{ shop { owner { ... on Owner { name } } } }`})
	wantContains(t, string(ambiguous.JSON), "There is no type Owner.", "crm_Owner", "shop_Owner")
}

func TestAnUnprefixedNameRevealsNoWithheldType(t *testing.T) {
	for _, opts := range []skein.Options{{Exclude: []string{"crm.*"}}, {Scopes: []skein.ScopeRule{{Match: "crm.*", Scopes: []string{"sales"}}}}} {
		server := petsAndLeads(t, opts)
		ask := func(document string) string {
			return string(server.Execute(t.Context(), skein.Request{Query: document}).JSON)
		}
		wantContains(t, ask(`{ shop { owner { ... on Owner { name } } } }`), `"name":"ash"`)
		for name, document := range map[string]string{
			"Lead":  `{ shop { owner { ... on Lead { id } } } }`,
			"Stage": `query($s: Stage) { shop { pets(size: $s) { name } } }`,
		} {
			if got := ask(document); !strings.Contains(got, "There is no type "+name+".") || strings.Contains(got, "crm") {
				t.Errorf("%s gave %s", document, got)
			}
		}
	}
}

func TestASliceMayBeAskedForWithoutATypesPrefix(t *testing.T) {
	ask := func(server *skein.Server, name string) string {
		return postWithScopes(t, server, "none", "/mcp", toolMessage("graphql_schema", object{"names": name})).Body.String()
	}
	open, guarded := petsAndLeads(t, skein.Options{}), petsAndLeads(t, skein.Options{Scopes: []skein.ScopeRule{{Match: "crm.*", Scopes: []string{"sales"}}}})
	wantContains(t, ask(open, "Lead"), "type crm_Lead {")
	wantContains(t, ask(open, "Cat.lives"), "lives: Int")
	wantContains(t, ask(open, "Owner"), "Did you mean crm_Owner or shop_Owner?")
	wantContains(t, ask(guarded, "Owner"), "type shop_Owner {")
	if got := ask(guarded, "Lead"); !strings.Contains(got, "Nothing is named Lead.") || strings.Contains(got, "crm") {
		t.Errorf("a withheld type gave %s", got)
	}
}

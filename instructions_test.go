package skein_test

import (
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

var initialize = rpcMessage("initialize", object{"protocolVersion": "2025-11-25", "capabilities": object{}, "clientInfo": object{"name": "test", "version": "1"}})

func TestInstructionsAreShownWholeAndOnlyWithWhatTheyAreFor(t *testing.T) {
	// They are longer than any description that is shown, and have what looks like markup.
	forDomain := "Domain" + strings.Repeat(" a *b*", 100) + " end."
	forSlips := "Paycheck" + strings.Repeat(" c *d*", 150) + " end."
	g := graphtest.Graph(t, `type Query { people__list: [Person] payroll__slips(of: String): [Int] } type Person { name: String }`, &graphtest.Source{})
	for _, c := range []struct {
		mode skein.Mode
		body object
		want []string
	}{
		{skein.ModeSimple, toolMessage("graphql_schema", object{}), []string{"Ours.", forDomain, forSlips}},
		{skein.ModeSimple, rpcMessage("resources/read", object{"uri": "graphql://schema"}), []string{"Ours.", forDomain, forSlips}},
		{skein.ModeSimple, toolMessage("graphql_query", object{"query": `{ __schema { types { fields { description } } } }`}), []string{forDomain, forSlips}},
		{skein.ModeProgressive, toolMessage("graphql_schema", object{"names": "Query"}), []string{"Ours.", forDomain}},
		{skein.ModeProgressive, toolMessage("graphql_schema", object{"names": "payroll"}), []string{forDomain, forSlips}},
		{skein.ModeProgressive, toolMessage("graphql_schema", object{"names": "payroll.slips"}), []string{forDomain, forSlips}},
		{skein.ModeProgressive, toolMessage("graphql_schema", object{"names": "Person"}), []string{forSlips}},
		{skein.ModeProgressive, toolMessage("graphql_schema", object{"names": "Person.slips"}), []string{forSlips}},
		{skein.ModeProgressive, toolMessage("graphql_search", object{"query": "paycheck"}), []string{forDomain, forSlips}},
		{skein.ModeOperations, rpcMessage("tools/list", object{}), []string{forDomain, forSlips}},
	} {
		server, err := skein.New(t.Context(), []graph.Source{loaded{g}}, &skein.Options{
			Mode: c.mode, Instructions: "Ours.", InstructionsFor: map[string]string{"payroll": forDomain, "payroll.slips": forSlips},
			Scopes:    []skein.ScopeRule{{Match: "payroll.*", Scopes: []string{"hr"}}},
			Relations: []skein.RelationRule{{Type: "Person", Field: "slips", Operation: "payroll.slips", Args: map[string]string{"of": "name"}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		wantContains(t, postWithScopes(t, server, "hr", "/mcp", c.body).Body.String(), c.want...)
		if got := postWithScopes(t, server, "none", "/mcp", c.body).Body.String(); strings.Contains(got, "a *b*") || strings.Contains(got, "c *d*") {
			t.Errorf("%v showed a caller without the scope %s", c.body, got)
		}
	}
}

func TestInstructionsOfSources(t *testing.T) {
	server, err := skein.New(t.Context(), []graph.Source{
		skein.Mount("shop", echoing(t), &skein.MountOptions{Instructions: "Cents.", InstructionsFor: map[string]string{"items.get": "Second.", "items.add": "Gated."}}),
		skein.Mount("main", echoing(t), &skein.MountOptions{Root: true, Instructions: "Rooted."}),
	}, &skein.Options{
		Instructions: "Ours.", InstructionsFor: map[string]string{"shop.items.get": "First."},
		Scopes: []skein.ScopeRule{{Match: "items.*", Scopes: []string{"main"}}, {Match: "admin.*", Scopes: []string{"main"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	slice, _ := server.Describe("shop.items.get")
	wantContains(t, slice, "# Instructions for shop: Cents.\n# Instructions for shop.items.get: First. Second.\n")
	if got := server.Search("cents", 1).Hits; len(got) != 1 || !strings.HasPrefix(got[0].Instructions, "Cents.") {
		t.Errorf("a word of a domain's instructions found %+v", got)
	}
	if strings.Contains(server.SDL(), "Gated.") {
		t.Error("the instructions for a gated write are in the SDL")
	}
	wantContains(t, postWithScopes(t, server, "main", "/mcp", initialize).Body.String(), `what to do next.\n\nOurs.\n\nRooted."`)
	wantContains(t, postWithScopes(t, server, "none", "/mcp", initialize).Body.String(), `what to do next.\n\nOurs."`)
}

func TestInstructionsThatCannotBeShownAreRefused(t *testing.T) {
	half := strings.Repeat("x", 850)
	for want, opts := range map[string]skein.Options{
		`Options.InstructionsFor "item" matches no domain or operation; did you mean "items"?`:    {InstructionsFor: map[string]string{"item": "a"}},
		`Options.InstructionsFor "items.*" matches no domain or operation; did you mean "items"?`: {InstructionsFor: map[string]string{"items.*": "a"}},
		`Options.InstructionsFor "" matches no`:                                                   {InstructionsFor: map[string]string{"": "a"}},
		"Options.Instructions has 1701 characters":                                                {Instructions: half + half + "x"},
		"Options.Instructions has 1702 characters":                                                {Instructions: strings.Repeat("🧶", 851)},
		"the instructions for items.get, with those for its domains, have 1702 characters":        {InstructionsFor: map[string]string{"items": half, "items.get": half}},
	} {
		if _, err := skein.New(t.Context(), []graph.Source{echoing(t)}, &opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheLongestInstructionsFitWhatClientsAllow(t *testing.T) {
	longest := strings.Repeat("x", 1700)
	for _, mode := range []skein.Mode{skein.ModeProgressive, skein.ModeOperations} {
		g := graphtest.Graph(t, `type Query { get: Int } input Change { a: Int }
			type Mutation { "`+strings.Repeat("Many words. ", 100)+`" put(input: Change): Int @deprecated(reason: "Old.") }`, &graphtest.Source{})
		g.Title, g.Operations[1].Effect = strings.Repeat("🧶", 100), graph.Destructive
		server, err := skein.New(t.Context(), []graph.Source{loaded{g}}, &skein.Options{
			Mode: mode, AllowWrite: true, Instructions: longest, InstructionsFor: map[string]string{"put": longest},
			Named: skein.NamedOperations{Files: operationFiles(t, "query mine { get }")},
		})
		if err != nil {
			t.Fatal(err)
		}
		texts := []string{decode[struct{ Result mcp.InitializeResult }](t, postWithScopes(t, server, "any", "/mcp", initialize).Body.Bytes()).Result.Instructions}
		listed := postWithScopes(t, server, "any", "/mcp", rpcMessage("tools/list", object{})).Body.Bytes()
		for _, tool := range decode[struct{ Result mcp.ListToolsResult }](t, listed).Result.Tools {
			if tool.Name == "put" {
				texts = append(texts, tool.Description)
			}
		}
		for _, text := range texts {
			if n := len(utf16.Encode([]rune(text))); n > 2048 || !strings.Contains(text, longest) {
				t.Errorf("%s: %d characters in %s", mode, n, text)
			}
		}
	}
}

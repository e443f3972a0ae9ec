package openapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

// withSchemas returns a description whose one result is the schema S0, and that
// defines n schemas and a last one with a single property.
func withSchemas(n int, schema func(i int) string) string {
	var b strings.Builder
	b.WriteString("swagger: '2.0'\npaths: {/x: {get: {responses: {200: {schema: " + ref(0) + "}}}}}\ndefinitions:\n")
	for i := range n {
		fmt.Fprintf(&b, "  S%d: %s\n", i, schema(i))
	}
	fmt.Fprintf(&b, "  S%d: {properties: {last: {type: string}}}\n", n)
	return b.String()
}

func ref(i int) string { return fmt.Sprintf("{$ref: '#/definitions/S%d'}", i) }

func TestExponentialCompositionIsMergedExactly(t *testing.T) {
	for _, keyword := range []string{"allOf", "oneOf"} {
		g := loadText(t, withSchemas(60, func(i int) string {
			return fmt.Sprintf("{%s: [%s, %s], properties: {p%d: {type: string}, same: {type: string}}}", keyword, ref(i+1), ref(min(i+2, 60)), i)
		}))
		if got := len(g.Operations[0].Result.Fields); got != 62 || len(g.Warnings) > 0 {
			t.Errorf("%s: %d fields, want 62; warnings %q", keyword, got, g.Warnings)
		}
	}
}

func TestAliasesAreNotExpanded(t *testing.T) {
	var b strings.Builder
	b.WriteString("swagger: '2.0'\nx-0: &a0 {type: string}\n")
	for i := 1; i <= 60; i++ {
		fmt.Fprintf(&b, "x-%d: &a%[1]d {properties: {l: *a%d, r: *a%[2]d}, default: *a%[2]d}\n", i, i-1)
	}
	b.WriteString("paths: {/x: {post: {parameters: [{in: body, schema: *a60}]}}}")
	if got := len(namedTypes(loadText(t, b.String()))); got != 60 {
		t.Errorf("%d types, want 60", got)
	}
}

// The schemas are the states of an automaton that needs 2^40 once determinized.
func TestExponentiallyManyTypesFallBackToJSON(t *testing.T) {
	g := loadText(t, withSchemas(40, func(i int) string {
		if i == 0 {
			return fmt.Sprintf("{properties: {a: {oneOf: [%s, %s]}, b: %[1]s}}", ref(0), ref(1))
		}
		return fmt.Sprintf("{properties: {a: %s, b: %[1]s}}", ref(i+1))
	}))
	wantContains(t, strings.Join(g.Warnings, "\n"), "api.yaml:2: ", "too many types")
	if n := len(namedTypes(g)); n > 10_000 || g.Operations[0].Result == graph.JSON {
		t.Errorf("%d types, and the result is %s", n, spell(g.Operations[0].Result))
	}
}

func TestLongChains(t *testing.T) {
	g := loadText(t, withSchemas(5000, func(i int) string { return "{properties: {next: " + ref(i+1) + "}}" }))
	if got := len(namedTypes(g)); got != 5001 {
		t.Errorf("a chain of properties gave %d types, want 5001", got)
	}
	g = loadText(t, withSchemas(5000, func(i int) string { return "{allOf: [" + ref(i+1) + "]}" }))
	wantContains(t, strings.Join(g.Warnings, "\n"), "nest more than 200 deep")
}

func TestNamesDoNotGrowWithNesting(t *testing.T) {
	g := loadText(t, withSchemas(1, func(int) string {
		return strings.Repeat("{properties: {inner: ", 300) + "{type: string}" + strings.Repeat("}}", 300)
	}))
	if err := checkInvariants(g); err != nil {
		t.Error(err)
	}
	for _, named := range namedTypes(g) {
		if len(named.Name) > len("S0InnerInner") {
			t.Fatalf("a type is called %s", named.Name)
		}
	}
}

func TestLongOperationNamesGiveShortDistinctTypeNames(t *testing.T) {
	const operation = "  /%s%s: {get: {responses: {200: {schema: {properties: {a: {type: string}}}}}}}\n"
	tail := strings.Repeat("/segment", 20)
	named := namedTypes(loadText(t, "swagger: '2.0'\npaths:\n"+fmt.Sprintf(operation, "a", tail)+fmt.Sprintf(operation, "b", tail)))
	if a, b := named[0].Name, named[1].Name; a == b || len(a) > 64 {
		t.Errorf("the types are called %s and %s", a, b)
	}
}

func TestExpansionIsRefused(t *testing.T) {
	const n = 2500
	repeat := func(format string) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	for name, text := range map[string]string{
		"shared parameters": "openapi: 3.0.0\nx: &p [" + repeat("{name: p%d, in: query},") + "]\npaths:\n" + repeat("  /%d: {get: {parameters: *p}}\n"),
		"shared properties": "swagger: '2.0'\nx: &p {" + repeat("p%d: {},") + "}\npaths:\n" + repeat("  /%d: {get: {responses: {200: {schema: {properties: *p}}}}}\n"),
		"shared text":       "openapi: 3.0.0\nx: &p " + strings.Repeat("a", 100*n) + "\npaths:\n" + repeat("  /%d: {get: {description: *p}}\n"),
		"merge keys":        "openapi: 3.0.0\nx: &p {" + repeat("p%d: 1,") + "}\n" + repeat("x%d: {<<: *p}\n"),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := openapi.New("api.yaml", &openapi.Options{Document: []byte(text), BaseURL: nowhere}).Load(t.Context(), quiet)
			wantError(t, err, "api.yaml:", "far more than")
		})
	}
}

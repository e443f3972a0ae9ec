package openapi_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

// nowhere is a base URL for tests that send nothing.
const nowhere = "http://127.0.0.1:9"

var quiet = graph.Env{Logger: slog.New(slog.DiscardHandler)}

func load(tb testing.TB, location string, opts *openapi.Options) *graph.Graph {
	tb.Helper()
	g, err := openapi.New(location, opts).Load(tb.Context(), quiet)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func loadText(tb testing.TB, text string) *graph.Graph {
	tb.Helper()
	return load(tb, "api.yaml", &openapi.Options{Document: []byte(text), BaseURL: nowhere})
}

func wantContains(tb testing.TB, got string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			tb.Errorf("%q does not contain %q", got, part)
		}
	}
}

func wantError(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	if err == nil {
		tb.Fatalf("no error, want one with %q", parts)
	}
	wantContains(tb, err.Error(), parts...)
}

// namedTypes returns every type but the scalars that g's operations reach.
func namedTypes(g *graph.Graph) []*graph.Type {
	seen := map[*graph.Type]bool{}
	var pending []*graph.Type
	for _, op := range g.Operations {
		pending = append(pending, &graph.Type{Fields: op.Args}, op.Result)
	}
	for i := 0; i < len(pending); i++ {
		t := pending[i]
		for t.Of != nil {
			t = t.Of
		}
		if seen[t] {
			continue
		}
		if t.Kind != graph.Scalar {
			seen[t] = true
		}
		for _, f := range t.Fields {
			pending = append(pending, f.Type)
		}
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b *graph.Type) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})
}

// checkInvariants reports what the graph package requires and g does not meet.
func checkInvariants(g *graph.Graph) error {
	ids := map[string]bool{}
	for _, t := range namedTypes(g) {
		if ids[t.ID] || len(t.Fields)+len(t.Values) == 0 {
			return fmt.Errorf("the type %s (%s) is empty or shares its ID", t.Name, t.ID)
		}
		ids[t.ID] = true
		if err := checkFields(t.Fields, t.Kind == graph.Input); err != nil {
			return fmt.Errorf("%s: %w", t.ID, err)
		}
	}
	for _, op := range g.Operations {
		if len(op.Domain) == 0 || op.Name == "" || strings.Contains(op.Summary, "\n") {
			return fmt.Errorf("%s lacks a domain, a name or a one-line summary", op.Origin)
		}
		if err := checkFields(op.Args, true); err != nil {
			return fmt.Errorf("%s: %w", op.Origin, err)
		}
	}
	return nil
}

func checkFields(fields []*graph.Field, isInput bool) error {
	names := map[string]bool{}
	for _, f := range fields {
		t := f.Type
		for t.Of != nil {
			t = t.Of
		}
		switch {
		case names[f.Name]:
			return fmt.Errorf("%q appears twice", f.Name)
		case isInput && t.Kind == graph.Object, !isInput && (t.Kind == graph.Input || f.Type.Kind == graph.NonNull):
			return fmt.Errorf("%q has the type %s", f.Name, spell(f.Type))
		}
		names[f.Name] = true
	}
	return nil
}

func spell(t *graph.Type) string {
	switch t.Kind {
	case graph.List:
		return "[" + spell(t.Of) + "]"
	case graph.NonNull:
		return spell(t.Of) + "!"
	default:
		return t.Name
	}
}

// render writes a graph much as SDL would, in the source's own names. A made-up
// type name is marked with a tilde.
func render(g *graph.Graph) string {
	var b strings.Builder
	for _, d := range g.Domains {
		fmt.Fprintf(&b, "domain %s%s\n", strings.Join(d.Path, "."), remarks(d.Description, ""))
	}
	for _, op := range g.Operations {
		effect := map[graph.Effect]string{graph.Read: "read", graph.Write: "write", graph.Destructive: "destructive"}[op.Effect]
		fmt.Fprintf(&b, "%s = %s %s.%s: %s%s\n", op.Origin, effect, strings.Join(op.Domain, "."), op.Name, spell(op.Result), remarks(op.Summary, op.Deprecation))
		if op.Description != "" {
			fmt.Fprintf(&b, "  %q\n", op.Description)
		}
		renderFields(&b, op.Args)
	}
	for _, t := range namedTypes(g) {
		if !strings.HasPrefix(t.ID, "skein:") {
			renderType(&b, t)
		}
	}
	for _, skip := range g.Skips {
		fmt.Fprintf(&b, "skip %s: %s\n", skip.Operation, skip.Reason)
	}
	for _, warning := range g.Warnings {
		fmt.Fprintf(&b, "warning %s\n", strings.ReplaceAll(warning, `\`, "/"))
	}
	return b.String()
}

func renderType(b *strings.Builder, t *graph.Type) {
	name := t.Name
	if t.Derived {
		name = "~" + name
	}
	if t.IDField != "" {
		name += " or its " + t.IDField
	}
	keyword := map[graph.Kind]string{graph.Object: "type", graph.Input: "input", graph.Enum: "enum"}[t.Kind]
	fmt.Fprintf(b, "%s %s%s\n", keyword, name, remarks(t.Description, ""))
	renderFields(b, t.Fields)
	for _, v := range t.Values {
		fmt.Fprintf(b, "  %s%s\n", v.Name, remarks(v.Description, v.Deprecation))
	}
}

func renderFields(b *strings.Builder, fields []*graph.Field) {
	for _, f := range fields {
		fmt.Fprintf(b, "  %s: %s%s\n", f.Name, spell(f.Type), remarks(fieldText(f), f.Deprecation))
	}
}

func fieldText(f *graph.Field) string {
	text := strings.TrimSpace(f.Description + " " + f.Rules)
	if f.Absent != nil {
		text = strings.TrimSpace(text + " Absent: " + string(f.Absent))
	}
	if f.Bounds != nil {
		bounds, _ := json.Marshal(f.Bounds)
		text = strings.TrimSpace(text + " " + string(bounds))
	}
	return text
}

func remarks(description, deprecation string) string {
	var s string
	if deprecation != "" {
		s = " @deprecated(" + deprecation + ")"
	}
	if description != "" {
		s += " # " + strings.ReplaceAll(description, "\n", " ¶ ")
	}
	return s
}

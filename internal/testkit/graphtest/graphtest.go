// Package graphtest builds graphs for tests from SDL, with a recording source.
//
// The fields of Query are reads and those of Mutation writes. Two underscores
// in such a field's name end a domain: shop__list is shop.list. @wire(name:)
// gives anything another name in the source, and @id marks an IDField.
// @of(subjects: "books books.title") gives subjects, and @via(read:) a Via.
package graphtest

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
)

// A Source answers calls from Replies or with Answer, and records them.
type Source struct {
	// Replies holds the JSON that answers each operation, by name.
	Replies map[string]string

	// Answer, if set, is used instead.
	Answer func(context.Context, *graph.Call) graph.Result

	mu    sync.Mutex
	calls []string
}

// Calls returns the calls made so far, as Preview writes them.
func (s *Source) Calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]string{}, s.calls...)
}

// Execute implements [graph.Executor].
func (s *Source) Execute(ctx context.Context, call *graph.Call) graph.Result {
	line, _ := s.Preview(call)
	s.mu.Lock()
	s.calls = append(s.calls, line)
	s.mu.Unlock()
	if s.Answer != nil {
		return s.Answer(ctx, call)
	}
	return graph.Result{Data: []byte(s.Replies[call.Operation.Name])}
}

// Preview writes a call as `name(arg=JSON arg=JSON)`, then its cursor.
func (s *Source) Preview(call *graph.Call) (string, *graph.Error) {
	var args []string
	for i, value := range call.Args {
		if value != nil {
			args = append(args, call.Operation.Args[i].Name+"="+string(value))
		}
	}
	return call.Operation.Name + "(" + strings.Join(args, " ") + ")" + call.Cursor, nil
}

// Together is a Source that takes calls together, and records each batch.
type Together struct {
	Source

	// Batches has the size of each batch.
	Batches []int
}

// ExecuteBatch implements [graph.BatchExecutor].
func (s *Together) ExecuteBatch(ctx context.Context, calls []*graph.Call) []graph.Result {
	s.mu.Lock()
	s.Batches = append(s.Batches, len(calls))
	s.mu.Unlock()
	results := make([]graph.Result, len(calls))
	for i, call := range calls {
		results[i] = s.Execute(ctx, call)
	}
	return results
}

// Schema compiles the graph that sdl describes, with writes allowed.
func Schema(tb testing.TB, sdl string, source graph.Executor) *schema.Schema {
	tb.Helper()
	s, err := schema.Compile([]*graph.Graph{Graph(tb, sdl, source)}, schema.Policy{AllowWrite: true})
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

var kinds = map[ast.DefinitionKind]graph.Kind{
	ast.Scalar: graph.Scalar, ast.Enum: graph.Enum, ast.Object: graph.Object,
	ast.InputObject: graph.Input, ast.Interface: graph.Interface, ast.Union: graph.Union,
}

type builder map[string]*graph.Type

// Graph returns the graph that sdl describes.
func Graph(tb testing.TB, sdl string, source graph.Executor) *graph.Graph {
	tb.Helper()
	doc, err := parser.ParseSchema(&ast.Source{Input: sdl})
	if err != nil {
		tb.Fatal(err)
	}
	b := builder{}
	for _, t := range []*graph.Type{graph.String, graph.Int, graph.Float, graph.Boolean, graph.ID, graph.JSON, graph.Date, graph.DateTime, graph.Decimal} {
		b[t.Name] = t
	}
	for _, def := range doc.Definitions {
		b[def.Name] = &graph.Type{Kind: kinds[def.Kind], Name: wire(def.Name, def.Directives), ID: def.Name, Description: def.Description}
	}
	g := &graph.Graph{Title: "Test API", Executor: source}
	for _, def := range doc.Definitions {
		if def.Name != "Query" && def.Name != "Mutation" {
			b.fill(def)
			continue
		}
		for _, f := range def.Fields {
			g.Operations = append(g.Operations, b.operation(f, def.Name == "Query"))
		}
	}
	for _, def := range doc.Definitions {
		for i, f := range b[def.Name].Fields {
			read := directive(def.Fields[i].Directives, "via")
			if at := slices.IndexFunc(g.Operations, func(op *graph.Operation) bool { return op.Name == read }); at >= 0 {
				f.Via = g.Operations[at]
			}
		}
	}
	return g
}

func (b builder) operation(f *ast.FieldDefinition, read bool) *graph.Operation {
	path := strings.Split(f.Name, "__")
	op := &graph.Operation{
		Domain: path[:len(path)-1], Name: wire(path[len(path)-1], f.Directives), Path: "/" + strings.Join(path, "/"),
		Summary: f.Description, Deprecation: directive(f.Directives, "deprecated"), Result: b.ref(f.Type),
		Subjects: subjects(f.Directives),
	}
	op.Origin = "POST " + op.Path
	if read {
		op.Origin, op.Effect = "GET "+op.Path, graph.Read
	}
	op.Args = b.arguments(f)
	return op
}

func (b builder) arguments(f *ast.FieldDefinition) []*graph.Field {
	var args []*graph.Field
	for _, arg := range f.Arguments {
		field := b.field(arg.Name, arg.Description, arg.Type, arg.Directives)
		if arg.DefaultValue != nil {
			field.Default = arg.DefaultValue.String()
		}
		args = append(args, field)
	}
	return args
}

func (b builder) fill(def *ast.Definition) {
	t := b[def.Name]
	for _, f := range def.Fields {
		field := b.field(f.Name, f.Description, f.Type, f.Directives)
		field.Args = b.arguments(f)
		t.Fields = append(t.Fields, field)
		if f.Directives.ForName("id") != nil {
			t.IDField = wire(f.Name, f.Directives)
		}
	}
	for _, v := range def.EnumValues {
		t.Values = append(t.Values, graph.EnumValue{
			Name: wire(v.Name, v.Directives), Description: v.Description, Deprecation: directive(v.Directives, "deprecated"),
			Subjects: subjects(v.Directives),
		})
	}
	for _, name := range def.Interfaces {
		t.Interfaces, b[name].Members = append(t.Interfaces, b[name]), append(b[name].Members, t)
	}
	for _, name := range def.Types {
		t.Members = append(t.Members, b[name])
	}
}

func (b builder) field(name, description string, t *ast.Type, directives ast.DirectiveList) *graph.Field {
	return &graph.Field{
		Name: wire(name, directives), Description: description, Type: b.ref(t),
		Deprecation: directive(directives, "deprecated"), Rules: directive(directives, "rules"), Subjects: subjects(directives),
	}
}

// subjects reads @of. A slash stands for a dot within a whole.
func subjects(directives ast.DirectiveList) []graph.Subject {
	var all []graph.Subject
	for name := range strings.FieldsSeq(directive(directives, "of")) {
		whole, part, _ := strings.Cut(name, ".")
		all = append(all, graph.Subject{Whole: strings.ReplaceAll(whole, "/", "."), Part: part})
	}
	return all
}

func (b builder) ref(ref *ast.Type) *graph.Type {
	t := b[ref.NamedType]
	if ref.Elem != nil {
		t = graph.ListOf(b.ref(ref.Elem))
	}
	if ref.NonNull {
		return graph.NonNullOf(t)
	}
	return t
}

// directive returns the first argument of the named directive, or "".
func directive(list ast.DirectiveList, name string) string {
	if d := list.ForName(name); d != nil {
		return d.Arguments[0].Value.Raw
	}
	return ""
}

func wire(name string, directives ast.DirectiveList) string {
	if other := directive(directives, "wire"); other != "" {
		return other
	}
	return name
}

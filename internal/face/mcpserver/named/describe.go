package named

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/discover"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/face/mcpserver/optool"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/prose"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// longestDescription is within what every client takes.
const longestDescription = 2000

// describe presents a valid operation. What its author left unsaid comes from the schema.
func (u *usage) describe(d *definition, text string, checked *document.Operation) *Operation {
	op := &Operation{Name: d.name, Document: text, Effect: graph.Read, HasSteps: checked.HasSteps, ReadsSaved: len(u.calls) > 0}
	op.def, op.checked, op.fragments = d, checked, u.fragments
	if d.operation.Operation == ast.Mutation {
		op.Effect = graph.Write
	}
	var summaries []string
	for _, call := range u.calls {
		if call.Effect == graph.Destructive {
			op.Effect = graph.Destructive
		}
		op.ReadsSaved = op.ReadsSaved && strings.HasPrefix(call.Address, "_skein.") && len(call.Field.Args) > 0
		summaries = append(summaries, strings.TrimSuffix(cmp.Or(discover.Summary(call, 200), call.Address), "."))
	}
	op.Description = cmp.Or(shortened(cmp.Or(d.operation.Description, d.file.commentAbove(d.line))), suggest.List(summaries, 5), d.name)
	for _, v := range d.operation.VariableDefinitions {
		if !checked.Unset().IsLate(v.Variable) {
			op.Variables = append(op.Variables, u.variable(d.file, v))
		}
	}
	return op
}

func (u *usage) variable(f *file, v *ast.VariableDefinition) optool.Variable {
	field := &schema.Field{Name: v.Variable, Type: u.typeOf(v.Type)}
	if target := u.targets[v.Variable]; target != nil {
		field.Description, field.Rules = target.Description, target.Rules
		if target.Type.Named() == field.Type.Named() {
			field.Bounds = target.Bounds
		}
	}
	variable := optool.Variable{Field: field, Description: v.Description}
	// A comment is about a variable only if that starts a line.
	if line := v.Type.Position.Line; v.Description == "" && f.starts(line, "$"+v.Variable) {
		variable.Description = cmp.Or(f.commentAbove(line), trailingComment(f.lines[line-1]))
	}
	variable.Description = shortened(variable.Description)
	if v.DefaultValue != nil {
		field.Default, variable.Default = v.DefaultValue.String(), appendJSON(nil, v.DefaultValue)
		field.Description, field.Rules = withoutDefault(field.Description), withoutDefault(field.Rules)
	}
	return variable
}

var defaultRule = regexp.MustCompile(`\bDefault: ("(\\.|[^"])*"|.*?)\.( |$)`)

// withoutDefault drops what a source says of its own default, which a variable's replaces.
func withoutDefault(text string) string {
	return strings.TrimSpace(defaultRule.ReplaceAllString(text, ""))
}

// trailingComment returns the comment that ends a line.
func trailingComment(line string) string {
	tokens := lexer.New(&ast.Source{Input: line})
	for {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind == lexer.EOF || token.Kind == lexer.Comment {
			return strings.TrimLeft(token.Value, "#")
		}
	}
}

// shortened leaves an author's text as it is, unless it is too long.
func shortened(text string) string {
	if len(text) > longestDescription {
		return prose.Brief(text, longestDescription)
	}
	return strings.TrimSpace(text)
}

func (u *usage) typeOf(ref *ast.Type) *schema.Type {
	t := cmp.Or(u.schema.TypeCalled(ref.NamedType), schema.SharedScalar(ref.NamedType))
	if ref.Elem != nil {
		t = schema.ListOf(u.typeOf(ref.Elem))
	}
	if ref.NonNull {
		return schema.NonNullOf(t)
	}
	return t
}

// appendJSON appends a constant as a caller would send it.
func appendJSON(out json.RawMessage, v *ast.Value) json.RawMessage {
	brackets := "[]"
	switch v.Kind {
	case ast.StringValue, ast.BlockValue, ast.EnumValue:
		return diag.AppendString(out, v.Raw)
	case ast.ObjectValue:
		brackets = "{}"
	case ast.ListValue:
	default:
		return append(out, v.Raw...)
	}
	out = append(out, brackets[0])
	for i, child := range v.Children {
		if i > 0 {
			out = append(out, ',')
		}
		if v.Kind == ast.ObjectValue {
			out = append(diag.AppendString(out, child.Name), ':')
		}
		out = appendJSON(out, child.Value)
	}
	return append(out, brackets[1])
}

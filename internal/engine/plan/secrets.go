package plan

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/text/names"
)

// checkSecrets refuses arguments that would store the marker in a secret's place, or
// have an API filter or sort by a value that its reply masks.
func (n *Node) checkSecrets(args []json.RawMessage) *diag.Error {
	defs := n.Field.AllArgs()
	writes := n.Field.Operation != nil && !n.Field.Operation.IsRead()
	for i, arg := range args {
		var err *diag.Error
		switch {
		case arg == nil:
		case writes && secret.WritesBack(defs[i].Wire, arg):
			err = diag.New(code.Masked, nil, "%s holds %s, which stands for a secret; to send it would overwrite the real one.", defs[i].Name, secret.Marker).
				WithHint("Leave that part out if the write allows it, or give the real value. " + secret.Remedy)
		case n.probe != nil:
			if field := n.probe.argument(defs[i], arg); field != "" {
				err = shape.Untestable(clip.Excerpt(field))
			}
		}
		if err != nil {
			err.At = n.At()
			return err
		}
	}
	return nil
}

// A probe finds where an API's own arguments name a masked field, as in
// where: {password: {like: "a%"}}, password_prefix: "a" or sort: "-password".
type probe struct {
	// secrets are the masked fields of the records that the call gives, folded.
	secrets []string

	// lists reports that the call gives several records, so an argument chooses among them.
	lists bool
}

// newProbe returns nil for a node whose arguments need no watching. A source that has
// subjects knows what each argument tests, and is told what is revealed instead.
func newProbe(n *Node) *probe {
	f := n.Field
	hasSubjects := f.Operation != nil && len(f.Operation.Def.Subjects) > 0 || f.Def != nil && len(f.Def.Subjects) > 0
	if len(n.ast.Arguments) == 0 || n.Place.IsShown() || hasSubjects {
		return nil
	}
	isList := func(t *schema.Type) bool { return t.Nullable().Kind == graph.List }
	p := &probe{lists: isList(f.Type) || slices.ContainsFunc(f.Type.Named().Fields, func(f *schema.Field) bool {
		return isList(f.Type) && f.Type.Named().IsComposite()
	})}
	for _, wire := range schema.ItemSecrets(f.Type, n.Place) {
		p.secrets = append(p.secrets, names.Fold(wire))
	}
	return p
}

// argument returns the secret that an argument tests, or "".
func (p *probe) argument(def *schema.Field, value []byte) string {
	field := secret.WithoutOperator(def.Wire)
	// To look a record up by a token that one has is no probing, and nor is to log in.
	isFilter := field != def.Wire || p.lists && !def.Required()
	switch {
	case isFilter && slices.Contains(p.secrets, names.Fold(field)):
		return field
	case secret.IsQuery(def.Wire):
		return p.tests(value)
	}
	// A body may have such arguments among its fields.
	for name, member := range jsonscan.Members(value) {
		if secret.IsQuery(string(name)) {
			if field := p.tests(member); field != "" {
				return field
			}
		}
	}
	return ""
}

var (
	quotedText = lazy.Regexp(`'[^']*'|"[^"]*"`)
	fieldName  = lazy.Regexp(`[A-Za-z_][\w-]*`)
)

// tests returns a secret that is named in a filter or an order, or "". Its keys name
// fields. So do its strings, unless they are what a field is compared with.
func (p *probe) tests(value []byte) string {
	namesFields := true
	for i := 0; i < len(value); {
		start := bytes.IndexByte(value[i:], '"')
		if start < 0 {
			break
		}
		end := jsonscan.Value(value, i+start)
		text := string(jsonscan.Unquote(value[i+start : end]))
		i = end
		if jsonscan.Peek(value, i) == ':' {
			field := secret.WithoutOperator(text)
			if secret.Named(field) && p.lists || slices.Contains(p.secrets, names.Fold(field)) && !secret.IsPayload(field) {
				return field
			}
			namesFields = secret.IsQuery(text) || secret.IsFieldReference(text)
		} else if namesFields {
			if field := p.mentioned(text); field != "" {
				return field
			}
		}
	}
	return ""
}

// mentioned returns a masked field that an expression in the API's own language names.
func (p *probe) mentioned(expression string) string {
	if len(p.secrets) == 0 {
		return ""
	}
	if !strings.HasPrefix(expression, "{") {
		expression = quotedText().ReplaceAllString(expression, " ")
	}
	for _, word := range fieldName().FindAllString(expression, -1) {
		if field := secret.WithoutOperator(word); slices.Contains(p.secrets, names.Fold(field)) {
			return field
		}
	}
	return ""
}

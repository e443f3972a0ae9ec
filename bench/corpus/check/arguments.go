package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/bench/corpus/sample"
	"github.com/skein-mcp/skein/bench/corpus/spec"
)

// arguments are the values of one call, in the description's own names.
type arguments struct {
	parameters []given

	// body is nil if none is sent.
	body *body

	// flaw is set if a required value does not fit its schema, and reduced if
	// something optional was left out for that reason.
	flaw    *Finding
	reduced bool
}

type given struct {
	spec.Parameter
	value any
}

type body struct {
	offer
	value any

	// opaque reports that value is the very text or bytes to send.
	opaque bool
}

// transportHeaders are set by HTTP itself, whatever a description declares.
var transportHeaders = []string{"host", "content-length", "transfer-encoding", "connection", "accept-encoding", "expect", "te"}

// isCredential reports whether a security scheme fills a parameter.
func (s *subject) isCredential(in, name string) bool {
	for key := range s.schemes {
		scheme := s.schemes.Object(key)
		if scheme.Text("in") == in && (scheme.Text("name") == name || in == "header" && strings.EqualFold(scheme.Text("name"), name)) {
			return true
		}
	}
	return false
}

func isTransport(p spec.Parameter) bool {
	return p.In == "header" && slices.Contains(transportHeaders, strings.ToLower(p.Name))
}

// isFixed reports whether the operation's path gives a query parameter its value.
func (o *operation) isFixed(p spec.Parameter) bool {
	_, template, _ := strings.Cut(o.SentPath(), "?")
	fixed, _ := decodePairs(template) // A malformed pair fixes nothing.
	return p.In == "query" && slices.ContainsFunc(fixed, func(f pair) bool {
		return f.name == p.Name && f.value != "" && !strings.Contains(f.value, "{")
	})
}

func (o *operation) makeParameters(lean bool) *arguments {
	args := &arguments{}
	for i, p := range o.Parameters {
		if lean && !p.Required || o.isCredential(p.In, p.Name) || isTransport(p) || o.isFixed(p) {
			continue
		}
		if p.In == "path" && !strings.Contains(o.SentPath(), "{"+p.Name+"}") {
			args.note(finding(Description, "a path parameter has no place in the path", "%s", p.Name))
			continue
		}
		value, used, flaw := o.maker.Valid(p.Schema, sample.Plan{Serial: i * 10, Branch: o.branch})
		if args.reduced = args.reduced || used.Lean; flaw == nil && o.dropClashes(p, value) {
			args.reduced, flaw = true, o.maker.Check(p.Schema, value, false)
		}
		if p.In == "path" && (given{p, value}).text() == "" {
			flaw = &sample.Flaw{Kind: "only an empty value was found for a path parameter", Detail: p.Name}
		}
		if flaw == nil {
			value, flaw = o.keepSendable(given{p, value})
		}
		if flaw != nil && !p.Required {
			args.reduced = true
			continue
		}
		if flaw != nil {
			args.note(flawed(flaw))
		}
		args.parameters = append(args.parameters, given{p, value})
	}
	return args
}

// dropClashes removes the keys of an exploded object that are other parameters'
// names, since no request could tell the two apart.
func (o *operation) dropClashes(p spec.Parameter, value any) bool {
	object := spec.AsObject(value)
	before := len(object)
	if p.Explode && p.Style == "form" && p.MediaType == "" {
		maps.DeleteFunc(object, func(key string, _ any) bool {
			return slices.ContainsFunc(o.Parameters, func(q spec.Parameter) bool {
				return q.In == p.In && q.Name != p.Name && strings.EqualFold(q.Name, key)
			})
		})
	}
	return len(object) < before
}

func (a *arguments) note(f *Finding) {
	if a.flaw == nil {
		a.flaw = f
	}
}

// withBody returns a with a body of the offered type.
func (o *operation) withBody(a arguments, chosen offer, lean bool) *arguments {
	a.body = &body{offer: chosen}
	input := o.def.Arguments.ForName("input")
	isUpload := input != nil && o.schema.isOurs(input.Type, "Upload")
	isText := input != nil && input.Type.NamedType == "String" && (chosen.format == asForm || chosen.format == asLines)
	if chosen.format >= asText || isText || isUpload && o.mayBeFile(chosen) {
		a.body.opaque, a.body.value = true, "text=1"
		if isUpload {
			a.body.value = someBytes
		}
		return &a
	}
	schema := chosen.schema
	switch {
	case schema == nil && chosen.format == asJSON:
		schema = o.borrowedSchema(offers(o.Body))
	case len(schema) == 0 && chosen.format != asJSON:
		schema = spec.Object{"type": "object"}
	}
	value, used, flaw := o.maker.Valid(schema, sample.Plan{Lean: lean, Branch: o.branch})
	if _, isList := value.([]any); chosen.format == asLines && !isList {
		value = []any{value}
	}
	a.body.value, a.reduced = value, a.reduced || used.Lean
	isForm := chosen.format == asForm || chosen.format == asParts
	if flaw == nil && isForm && a.body.keepSendable() && o.maker.Check(schema, value, false) != nil {
		flaw = &sample.Flaw{Kind: onlyEmpty}
	}
	if flaw != nil {
		a.note(flawed(flaw))
	} else if isForm && sample.KindOf(value) != "object" {
		a.note(finding(Description, "a form's schema is not an object", "%s", sample.KindOf(value)))
	}
	return &a
}

// mayBeFile reports whether Skein is right to take a whole body as one file.
func (o *operation) mayBeFile(c offer) bool {
	return o.maker.IsFile(c.schema) || c.format != asJSON && !o.maker.Outline(c.schema).HasProperties
}

// argumentFor finds a parameter's argument, which has its location added if the
// name is taken.
func (o *operation) argumentFor(p spec.Parameter) *ast.ArgumentDefinition {
	candidates := spellings(strings.TrimSpace(p.Name))
	if located := p.Name + "_" + p.In; !slices.ContainsFunc(o.Parameters, func(q spec.Parameter) bool { return spellings(q.Name)[1] == spellings(located)[1] }) {
		candidates = append(spellings(located), candidates...)
	}
	for _, name := range candidates {
		if arg := o.def.Arguments.ForName(name); arg != nil {
			return arg
		}
	}
	return nil
}

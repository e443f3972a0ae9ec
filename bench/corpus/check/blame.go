package check

import (
	"slices"
	"strings"

	liberrors "github.com/pb33f/libopenapi-validator/errors"
	"github.com/pb33f/libopenapi-validator/helpers"
	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein/bench/corpus/sample"
	"github.com/skein-mcp/skein/bench/corpus/spec"
)

func describe(complaint *liberrors.ValidationError) string {
	if failures := complaint.SchemaValidationErrors; len(failures) > 0 {
		return complaint.Message + ": " + failures[0].FieldPath + ": " + failures[0].Reason
	}
	return complaint.Message + ": " + complaint.Reason
}

// classify says whose fault a complaint is, given that the arguments fit their
// schemas and that the request holds them.
func (o *operation) classify(c *call, complaint *liberrors.ValidationError) *Finding {
	i := slices.IndexFunc(c.args.parameters, func(p given) bool {
		return p.Name == complaint.ParameterName && strings.HasPrefix(strings.ToLower(complaint.Message), p.In)
	})
	party, kind := Skein, "the validator rejects a part that no argument gave"
	switch {
	case complaint.ValidationType == helpers.SecurityValidation:
		party, kind = o.classifySecurity()
	case strings.Contains(complaint.Message, "failed schema compilation"):
		party, kind = Validator, "it cannot compile a schema"
	case i >= 0:
		party, kind = o.classifyParameter(c.args.parameters[i])
	case complaint.ValidationType != helpers.ParameterValidation && c.args.body != nil:
		party, kind = classifyBody(c.args.body)
	}
	return finding(party, kind, "%s", describe(complaint))
}

func isComposite(v any) bool { return sample.KindOf(v) == "object" || sample.KindOf(v) == "array" }

// isNested reports whether a list or an object holds another.
func isNested(v any) bool {
	list, _ := v.([]any)
	for _, member := range spec.AsObject(v) {
		list = append(list, member)
	}
	return slices.ContainsFunc(list, isComposite)
}

const undefinedNesting = "values nest in a style for which OpenAPI defines no nesting"

func (o *operation) classifyParameter(p given) (Party, string) {
	switch {
	case p.MediaType != "":
		return Validator, "misreads a parameter that has content"
	case isNested(p.value):
		return Description, undefinedNesting
	case p.In == "path" && strings.Contains(o.Path, "}{"):
		return Description, "nothing parts two placeholders in a path"
	}
	return Validator, "misreads a " + p.In + " parameter"
}

func classifyBody(b *body) (Party, string) {
	for name, v := range spec.AsObject(b.value) {
		if b.format != asJSON && b.encoding.Object(name).Has("style") && isNested(v) {
			return Description, undefinedNesting
		}
	}
	switch b.format {
	case asForm:
		return Validator, "misreads a URL-encoded body"
	case asParts:
		return Validator, "misreads a multipart body"
	}
	return Validator, "misreads a body"
}

// classifySecurity charges missing credentials to Skein, unless a requirement
// is one that cannot be met.
func (o *operation) classifySecurity() (Party, string) {
	for _, requirement := range o.Security {
		authorizations := 0
		for _, name := range spec.AsObject(requirement).Keys() {
			scheme := o.schemes.Object(name)
			switch kind := strings.ToLower(scheme.Text("scheme")); {
			case scheme == nil:
				return Description, "a security scheme is not defined"
			case scheme.Text("in") == "header" && !httpguts.ValidHeaderFieldName(scheme.Text("name")):
				return Description, "a security scheme names a header that HTTP forbids"
			case scheme.Text("type") == "http" && kind != "basic" && kind != "bearer":
				return Unsupported, "an HTTP authentication scheme other than Basic and Bearer"
			case scheme.Text("type") != "apiKey", strings.EqualFold(scheme.Text("name"), "Authorization"):
				authorizations++
			}
		}
		if authorizations > 1 {
			return Description, "two security schemes need the one Authorization header"
		}
	}
	return Skein, "a credential is missing"
}

package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pb33f/libopenapi"
	validator "github.com/pb33f/libopenapi-validator"
	"github.com/pb33f/libopenapi-validator/cache"
	"github.com/pb33f/libopenapi-validator/config"
	"github.com/pb33f/libopenapi-validator/content"
	liberrors "github.com/pb33f/libopenapi-validator/errors"
	"github.com/pb33f/libopenapi/datamodel"

	"github.com/skein-mcp/skein/bench/corpus/sample"
	"github.com/skein-mcp/skein/bench/corpus/spec"
)

var silent = slog.New(slog.DiscardHandler)

// A requestValidator asks libopenapi-validator about the requests of one description.
type requestValidator struct {
	version string
	options []config.Option
}

func newValidator(doc *spec.Document) *requestValidator {
	v := &requestValidator{version: cmp.Or(doc.Root.Text("openapi"), "3.0.3")}
	v.options = []config.Option{
		config.WithLogger(silent), config.WithRegexEngine(sample.CompilePattern), config.WithFormatAssertions(),
		config.WithSchemaCache(cache.NewDefaultCache()), config.WithRejectUndeclaredRequestBody(),
		config.WithContentParameterValidation(), config.WithURLEncodedBodyValidation(),
		config.WithBodyDecoder("multipart/form-data", content.MultipartDecoder()),
	}
	return v
}

// validate returns the validator's complaints about a request to the one path of
// a document, or its failure to judge.
func (v *requestValidator) validate(document spec.Object, sent *request) (_ []*liberrors.ValidationError, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = errors.New("it panicked")
		}
	}()
	doc, err := libopenapi.NewDocumentWithConfiguration(spec.EncodeJSON(document), &datamodel.DocumentConfiguration{
		Logger: silent, SkipJSONConversion: true, SkipCircularReferenceCheck: true, SkipMetadataCollection: true, ExtractRefsSequentially: true,
	})
	if err != nil {
		return nil, err
	}
	model, err := doc.BuildV3Model()
	if err != nil {
		return nil, err
	}
	sent.Body = io.NopCloser(bytes.NewReader(sent.body))
	path := model.Model.Paths.PathItems.First()
	_, complaints := validator.NewValidatorFromV3Model(&model.Model, v.options...).ValidateHttpRequestSyncWithPathItem(sent.Request, path.Value(), path.Key())
	return complaints, nil
}

// judgeRequest has the validator check a request that is known to hold its
// arguments as the specification writes them. So if those fit their schemas, a
// complaint about them is the validator's own mistake.
func (o *operation) judgeRequest(c *call) *Finding {
	complaints, err := o.validator.validate(o.cutDocument(c.args), o.withoutServer(c.sent))
	switch {
	case err == nil && len(complaints) == 0:
		return nil
	case err != nil:
		return finding(Validator, "it cannot read the operation", "%v", err)
	case c.args.flaw != nil:
		return c.args.flaw.explaining(describe(complaints[0]))
	}
	return o.classify(c, complaints[0])
}

// withoutServer takes the server's path, already compared, off a request.
func (o *operation) withoutServer(sent *request) *request {
	req := sent.Clone(context.Background())
	segments := strings.Split(sent.URL.EscapedPath(), "/")
	req.URL.RawPath = "/" + strings.Join(segments[1+strings.Count(strings.TrimSuffix(o.ServerPath, "/"), "/"):], "/")
	req.URL.Path, _ = url.PathUnescape(req.URL.RawPath) // The stand-in has parsed it.
	return &request{req, sent.body}
}

// cutDocument returns the description cut down to this operation, and its
// schemas to what bears on args. It has no references.
func (o *operation) cutDocument(args *arguments) spec.Object {
	node := spec.Object{"responses": spec.Object{}, "parameters": o.cutParameters(args)}
	if b := args.body; b != nil {
		node["requestBody"] = spec.Object{"required": o.BodyRequired, "content": o.cutContent(b)}
	}
	schemes := spec.Object{}
	for _, requirement := range o.Security {
		for name := range spec.AsObject(requirement) {
			if scheme := o.schemes.Object(name); scheme != nil {
				schemes[name] = pick(scheme, "type", "scheme", "in", "name")
			}
		}
		node["security"] = o.Security
	}
	path, _, _ := strings.Cut(o.SentPath(), "?")
	return spec.Object{
		"openapi": o.validator.version, "info": spec.Object{"title": "", "version": ""},
		"paths":      spec.Object{"/" + strings.TrimPrefix(path, "/"): spec.Object{strings.ToLower(o.Method): node}},
		"components": spec.Object{"securitySchemes": schemes},
	}
}

func (o *operation) cutParameters(args *arguments) []spec.Object {
	list := []spec.Object{}
	for _, p := range o.Parameters {
		if p.Declared == nil || isTransport(p) {
			continue
		}
		// A credential must be there, but need not fit the parameter's schema.
		schema := spec.Object{"type": "string"}
		if i := slices.IndexFunc(args.parameters, func(g given) bool { return g.Name == p.Name && g.In == p.In }); i >= 0 {
			schema = o.doc.Cut(p.Schema, args.parameters[i].value)
		}
		cut := pick(p.Declared, "name", "in", "required", "style", "explode", "allowReserved", "allowEmptyValue")
		if p.MediaType != "" {
			cut["content"] = spec.Object{p.MediaType: spec.Object{"schema": schema}}
		} else {
			cut["schema"] = schema
		}
		list = append(list, cut)
	}
	return list
}

func (o *operation) cutContent(b *body) spec.Object {
	media, encoding := spec.Object{}, spec.Object{}
	if !b.opaque && b.format != asLines && b.schema != nil {
		media["schema"] = o.doc.Cut(b.schema, b.value)
	}
	if b.format == asForm || b.format == asParts {
		for name := range spec.AsObject(b.value) {
			// The validator looks for reserved characters after decoding, and so
			// would stop at any that were rightly escaped.
			field := spec.Object{"allowReserved": true}
			maps.Copy(field, pick(b.encoding.Object(name), "contentType", "style", "explode"))
			encoding[name] = field
		}
		media["encoding"] = encoding
	}
	if !strings.Contains(b.mediaType, "/") {
		return spec.Object{"*/*": media}
	}
	return spec.Object{b.mediaType: media}
}

func pick(o spec.Object, keys ...string) spec.Object {
	picked := maps.Clone(o)
	maps.DeleteFunc(picked, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	return picked
}

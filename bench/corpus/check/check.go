// Package check runs every operation of one description through Skein, against
// a stand-in on loopback, and says what went wrong and whose fault it is.
//
// Start with [New]. Arguments and replies are made from the description, never
// from the types that Skein gave it, so a property that Skein lost is noticed.
package check

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/bench/corpus/sample"
	"github.com/skein-mcp/skein/bench/corpus/spec"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

// Options holds the checks that need another program.
type Options struct {
	// ValidateSDL returns what is wrong with a schema, or nil.
	ValidateSDL func(sdl string) error

	// PrintSDL loads the description at path in another process.
	PrintSDL func(path, baseURL string) (string, error)
}

// A Checker checks one description at a time.
type Checker struct {
	opts    Options
	standIn *standIn
}

// New starts a stand-in, which [Checker.Close] stops.
func New(opts Options) *Checker { return &Checker{opts: opts, standIn: newStandIn()} }

// Close stops the stand-in.
func (c *Checker) Close() { c.standIn.server.Close() }

// A subject is a description as the check reads it and as Skein serves it.
type subject struct {
	doc       *spec.Document
	schemes   spec.Object
	maker     *sample.Maker
	validator *requestValidator

	server  *skein.Server
	schema  schema
	standIn *standIn
}

// Check checks the description at path. The error is the check's own failure.
func (c *Checker) Check(ctx context.Context, path string) (*Outcome, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc, err := spec.Parse(content)
	if err != nil {
		return nil, err
	}
	operations := doc.Operations()
	out := &Outcome{Counts: map[Count]int{Descriptions: 1, Operations: len(operations)}}
	s := &subject{doc: doc, schemes: doc.Schemes(), maker: sample.New(doc), validator: newValidator(doc), standIn: c.standIn}
	outputDir, err := os.MkdirTemp("", "skein-corpus-output-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(outputDir) }()
	var failure *Finding
	s.server, failure = c.load(ctx, path, content, outputDir)
	if out.tally(Loaded, "", failure); failure != nil {
		return out, nil
	}
	sdl := s.server.SDL()
	out.tally(ValidSDL, "", charge("graphql-js rejects the SDL", c.opts.ValidateSDL(sdl)))
	out.tally(Repeatable, "", charge("a second run gives other SDL", c.repeats(path, sdl)))
	if s.schema, err = parseSchema(sdl); err != nil {
		return nil, err
	}
	s.checkOperations(ctx, out, operations)
	return out, nil
}

func charge(kind string, err error) *Finding {
	if err == nil {
		return nil
	}
	return finding(Skein, kind, "%v", err)
}

// load hands Skein the bytes, so that it follows no reference out of them, and
// a transport that reaches only the stand-in.
func (c *Checker) load(ctx context.Context, path string, content []byte, outputDir string) (*skein.Server, *Finding) {
	source := openapi.New(path, &openapi.Options{
		Document: content, BaseURL: c.standIn.server.URL, Transport: c.standIn, Getenv: credential,
	})
	server, err := skein.New(ctx, []graph.Source{source}, &skein.Options{
		Reveal:     []string{"*"}, // Every value of a reply is compared, also under a secret's name.
		AllowWrite: true, OutputDir: outputDir,
		Limits: skein.Limits{Depth: skein.NoLimit, Fields: skein.NoLimit, Timeout: skein.NoLimit},
	})
	return server, charge("the description does not load", err)
}

// secret fills every security scheme. It is "corpus:secret" in base64, and so
// serves as a key, a token and a Basic credential alike.
const secret = "Y29ycHVzOnNlY3JldA=="

// credential gives no OAuth client, so no token URL is ever called.
func credential(variable string) string {
	for _, suffix := range []string{"_PREFIX", "_USERNAME", "_PASSWORD", "_CLIENT_ID", "_CLIENT_SECRET", "_TOKEN_URL", "_SCOPES"} {
		if name, ok := strings.CutSuffix(variable, suffix); ok && name != "SKEIN_AUTH" {
			return ""
		}
	}
	return secret
}

func (c *Checker) repeats(path, sdl string) error {
	again, err := c.opts.PrintSDL(path, c.standIn.server.URL)
	if err == nil && again != sdl {
		err = errors.New("the bytes differ")
	}
	return err
}

func (s *subject) checkOperations(ctx context.Context, out *Outcome, operations []*spec.Operation) {
	report := s.server.Report()
	fields, reasons := map[string]skein.Field{}, map[string]string{}
	for _, f := range report.Fields {
		fields[f.Operation] = f
	}
	for _, skip := range report.Skips {
		reasons[skip.Operation] = skip.Reason
	}
	for i, op := range operations {
		field, exposed := fields[op.Origin()]
		if delete(fields, op.Origin()); !exposed {
			out.tally(Exposed, op.Origin(), finding(Skein, "the operation is not exposed", "%s", reasons[op.Origin()]))
			continue
		}
		out.Counts[Exposed]++
		o := &operation{subject: s, Operation: op, field: field, def: s.schema.operation(field), branch: i}
		o.check(ctx, out)
	}
	for _, f := range report.Fields {
		if _, extra := fields[f.Operation]; extra {
			out.tally(Exposed, f.Operation, finding(Skein, "an operation is exposed that was not counted", "%s", f.Address))
		}
	}
}

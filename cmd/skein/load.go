package main

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/demo"
	"github.com/skein-mcp/skein/internal/upstream"
	"github.com/skein-mcp/skein/source/openapi"
)

// A loader holds the flags that every command which loads a graph takes.
type loader struct {
	process

	location, configFile     string
	demo, debug              bool
	api                      openapi.Options
	headers, documentHeaders []string
	serverVariables          []string
	tls                      upstream.TLSOptions
	options                  skein.Options
}

// newLoader adds the source and policy flags to cmd.
func newLoader(p process, cmd *cobra.Command) *loader {
	l := &loader{process: p}
	l.sourceFlags(cmd.Flags())
	l.policyFlags(cmd.Flags())
	return l
}

func (l *loader) sourceFlags(f *pflag.FlagSet) {
	f.SortFlags = false
	f.Var(single{&l.location}, "openapi", "OpenAPI or Swagger description, as a `FILE|URL`")
	f.BoolVar(&l.demo, "demo", false, "use the bundled blog instead of an API")
	f.StringVar(&l.api.BaseURL, "base-url", "", "`URL` of the API; with no path it replaces only the description's scheme and host")
	f.StringArrayVar(&l.headers, "header", nil, "send `'Name: value'` with every call (repeatable)")
	f.StringArrayVar(&l.documentHeaders, "openapi-header", nil, "send `'Name: value'` only to fetch the description (repeatable)")
	f.StringArrayVar(&l.serverVariables, "server-variable", nil, "set a server variable of the description, as `NAME=VALUE` (repeatable)")
	f.Var(list{&l.api.AllowRefOrigins, "ORIGIN"}, "allow-ref-origin", "let the description $ref documents on this origin")
	f.Var(list{&l.api.ResponseHeaders, "NAME"}, "response-header", "let @headers read this header too")
	f.StringVar(&l.tls.CAFile, "ca-cert", "", "trust the authorities in this PEM `FILE` too")
	f.StringVar(&l.tls.CertFile, "client-cert", "", "present the certificate in this PEM `FILE`")
	f.StringVar(&l.tls.KeyFile, "client-key", "", "PEM `FILE` with the key of --client-cert")
}

func (l *loader) policyFlags(f *pflag.FlagSet) {
	f.SortFlags = false
	o := &l.options
	f.Var(single{&l.configFile}, "config", "read settings from this YAML `FILE`; a flag or its variable wins")
	f.Var(list{&o.Include, "GLOB"}, "include", "expose only these: an address (shop.*) or a path (/shop/*)")
	f.Var(list{&o.Exclude, "GLOB"}, "exclude", "hide these")
	f.BoolVar(&o.AllowWrite, "allow-write", o.AllowWrite, "expose operations that change data")
	f.Var(list{&o.WriteInclude, "GLOB"}, "write-include", "with --allow-write, expose only these writes")
	f.Var(list{&o.MarkRead, "GLOB"}, "mark-read", "treat these as reads, such as a POST that searches")
	f.Var(list{&o.MarkWrite, "GLOB"}, "mark-write", "treat these as writes, such as a GET that changes data")
	f.Var(list{&o.ForwardHeaders, "NAME|none"}, "forward-header", "pass this header of an HTTP caller to the API; none stops Authorization")

	f.StringVar((*string)(&o.Mode), "mode", string(skein.ModeAuto), "which tools the agent gets: `auto|simple|progressive|operations`")
	o.ProgressiveThreshold = skein.DefaultProgressiveThreshold
	f.Var(countLimit(&o.ProgressiveThreshold), "progressive-threshold", "operations above which auto mode adds search")

	o.Limits = skein.DefaultLimits()
	f.Var(countLimit(&o.Limits.Depth), "max-depth", "levels in a selection; for each limit, 0 turns it off")
	f.Var(countLimit(&o.Limits.Fields), "max-fields", "fields selected in a document")
	f.Var(countLimit(&o.Limits.Calls), "max-calls", "calls to the API in a request")
	f.Var(countLimit(&o.Limits.InFlight), "max-in-flight", "calls to the API at a time")
	f.Var(timeLimit(&o.Limits.Timeout), "timeout", "time for a call, queueing included")
	f.Var(sizeLimit(&o.Limits.DocumentBytes), "max-document-bytes", "size of a GraphQL document")
	f.Var(sizeLimit(&o.Limits.ReplyBytes), "max-reply-bytes", "size of a reply from the API, decompressed")
	f.Var(sizeLimit(&o.Limits.ResultBytes), "max-result-bytes", "size of a result")
	f.Var(sizeLimit(&o.Limits.DescriptionBytes), "max-description-bytes", "size of the API's description")
	f.Var(sizeLimit(&o.Limits.InlineBytes), "max-inline-bytes", "size of a tool's result; a larger one is saved and linked")
	f.Var(sizeLimit(&o.Limits.OutputBytes), "max-output-bytes", "size of all that is saved in the output directory")
	f.Var(timeLimit(&o.Limits.OutputExpiry), "output-expiry", "time that a saved result lasts, unless it was named")
	f.StringVar(&o.OutputDir, "output-dir", "", "`DIR` for saved results and files (default: a folder in the user's cache)")
	f.BoolVar(&l.debug, "debug", false, "log each call to the API on stderr, without secrets")
}

// single is a flag that refuses a second value rather than drop the first.
type single struct{ value *string }

func (s single) String() string { return *s.value }
func (s single) Type() string   { return "string" }

func (s single) Set(text string) error {
	if *s.value != "" {
		text = twice
	}
	*s.value = text
	return nil
}

// twice marks a single that was set again. The refusal comes later, since one
// from Set would quote the value, and a URL may hold a password.
const twice = "\x00"

func (l *loader) load(cmd *cobra.Command) (*skein.Server, error) {
	if err := l.applyConfig(cmd.Flags()); err != nil {
		return nil, err
	}
	source, err := l.source(cmd.Flags())
	if err != nil {
		return nil, err
	}
	opts := l.options
	isNone := func(name string) bool { return strings.EqualFold(name, "none") }
	opts.DropAuthorization = slices.ContainsFunc(opts.ForwardHeaders, isNone)
	opts.ForwardHeaders = slices.DeleteFunc(slices.Clone(opts.ForwardHeaders), isNone)
	level := slog.LevelWarn
	if l.debug {
		level = slog.LevelDebug
	}
	opts.Logger = slog.New(slog.NewTextHandler(l.stderr, &slog.HandlerOptions{Level: level}))
	server, err := skein.New(cmd.Context(), []graph.Source{source}, &opts)
	if err == nil && cmd.Name() != "check" {
		if n := len(server.Report().Warnings); n > 0 {
			l.say("%s, which skein check prints", counted(n, "warning"))
		}
	}
	return server, err
}

func (l *loader) source(flags *pflag.FlagSet) (graph.Source, error) {
	// A flag beats a variable, also when they choose different sources.
	useDemo := l.demo && (flags.Changed("demo") || !flags.Changed("openapi"))
	switch {
	case l.demo && l.location != "" && flags.Changed("demo") == flags.Changed("openapi"):
		return nil, errors.New("--demo and --openapi are both set; give one")
	case useDemo:
		return openapi.New("demo", &openapi.Options{Document: demo.Document(), Transport: demo.Transport(), Paging: l.api.Paging}), nil
	case l.location == "":
		return nil, errors.New("there is no API to load; give --openapi FILE|URL, or try --demo")
	case l.location == twice:
		return nil, errors.New("--openapi is given more than once; give one description")
	}
	api, err := l.apiOptions()
	if err != nil {
		return nil, err
	}
	return openapi.New(l.location, api), nil
}

func (l *loader) apiOptions() (*openapi.Options, error) {
	api := l.api
	api.Getenv = l.getenv
	api.ServerVariables = map[string]string{}
	for i, pair := range l.serverVariables {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--server-variable number %d has no name; write it as NAME=VALUE", i+1)
		}
		api.ServerVariables[name] = value
	}
	var errs [3]error
	api.Header, errs[0] = parseHeaders("--header", l.headers)
	api.DocumentHeader, errs[1] = parseHeaders("--openapi-header", l.documentHeaders)
	if l.tls != (upstream.TLSOptions{}) {
		api.Transport, errs[2] = upstream.NewTransport(l.tls)
	}
	return &api, errors.Join(errs[:]...)
}

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/cmd/skein/internal/config"
	"github.com/skein-mcp/skein/graph"
)

// A plan is what the flags, the variables and the config file ask for.
type plan struct {
	entries []entry
	options skein.Options

	// settings are the file's top-level keys.
	settings map[string][]string
}

// plan gives flags, which must be the loader's own, the values of the config file.
func (l *loader) plan(flags *pflag.FlagSet) (*plan, error) {
	file, err := l.applyConfig(flags)
	if err != nil {
		return nil, err
	}
	p := &plan{options: l.options, settings: file.Settings}
	p.options.Logger = l.logger()
	p.options.ForwardHeaders, p.options.DropAuthorization = withoutNone(p.options.ForwardHeaders)
	if p.entries, err = l.rootEntries(flags, len(file.Sources) > 0); err != nil {
		return nil, err
	}
	if len(file.Sources) == 0 && l.isOneAPI() {
		p.forwardToEach()
	}
	var errs []error
	for _, source := range file.Sources {
		if err := p.mount(l.process, source, l.overrides(flags.Lookup("allow-write")) && !l.options.AllowWrite); err != nil {
			errs = append(errs, fmt.Errorf("%s:%d: source %s: %w", l.configFile, source.Line, source.Name, err))
		}
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	return p, l.team.apply(l.process, &p.options)
}

// rootEntries returns the sources that flags and top-level keys describe.
func (l *loader) rootEntries(flags *pflag.FlagSet, hasOthers bool) ([]entry, error) {
	a := l.apiFlags
	// A flag beats a variable, also when they choose different sources.
	realByFlag := slices.ContainsFunc(realKinds, flags.Changed)
	switch hasReal := a.hasReal(); {
	case a.demo && hasReal && flags.Changed("demo") == realByFlag:
		return nil, errors.New("--demo and a real source are both set; give one")
	case !a.demo && !hasReal && !hasOthers && a.schemaFile == "":
		return nil, errors.New("there is no API to load; give --openapi FILE|URL, --graphql URL, --cli MANIFEST, --sql DSN or --config FILE, or try --demo")
	}
	a.demo = a.demo && (flags.Changed("demo") || !realByFlag)
	return a.entries(l.process, l.getenv)
}

// forwardToEach has each source name the top-level forward-header for itself.
func (p *plan) forwardToEach() {
	if len(p.options.ForwardHeaders) == 0 {
		return
	}
	for i := range p.entries {
		p.entries[i].mount = &skein.MountOptions{Root: true, ForwardHeaders: p.options.ForwardHeaders}
	}
	p.options.ForwardHeaders = nil
}

// mount adds an entry of sources. readOnly overrules its allow-write.
func (p *plan) mount(host process, source config.Source, readOnly bool) error {
	var a apiFlags
	var o skein.Options
	flags := sourceKeys(&a, &o)
	for name, values := range source.Settings {
		for _, value := range values {
			if err := flags.Lookup(name).Value.Set(value); err != nil {
				return err
			}
		}
	}
	a.api.Paging = source.Paging
	entries, err := a.entries(host, func(name string) string { return source.Env[name] })
	if err != nil {
		return err
	}
	if len(entries) != 1 {
		return errors.New("it names no API; give openapi, graphql, cli or sql a value")
	}
	forward, none := withoutNone(o.ForwardHeaders)
	if none && len(p.options.ForwardHeaders) > 0 {
		return errors.New("forward-header is none, but the top-level one would reach this source; move that under the sources that need it")
	}
	p.options.DropAuthorization = p.options.DropAuthorization || none
	e := entries[0]
	e.Name, e.Key, e.credentials = source.Name, fmt.Sprintf("%s %q", e.Key, source.Env), e.credentials || len(source.Env) > 0
	e.mount = &skein.MountOptions{
		Root: source.Root, Include: o.Include, Exclude: o.Exclude, WriteInclude: o.WriteInclude,
		MarkRead: o.MarkRead, MarkWrite: o.MarkWrite, Reveal: o.Reveal, ForwardHeaders: forward,
	}
	if source.Settings["allow-write"] != nil && !readOnly {
		e.mount.AllowWrite = &o.AllowWrite
	}
	p.entries = append(p.entries, e)
	return nil
}

// sourceKeys returns the flags that an entry of sources has as keys.
func sourceKeys(a *apiFlags, o *skein.Options) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	a.register(flags)
	filterFlags(flags, o)
	return flags
}

func withoutNone(headers []string) (rest []string, none bool) {
	rest = slices.DeleteFunc(slices.Clone(headers), func(name string) bool { return strings.EqualFold(name, "none") })
	return rest, len(rest) < len(headers)
}

// mayBeDown reports whether the others can do without a source for a while.
func (p *plan) mayBeDown(e entry) bool { return e.remote && len(p.entries) > 1 }

// absences holds, by name, why sources could not be loaded.
type absences map[string]error

// place returns source as the graph has it. If missing is not nil, a failure to
// load is noted there and leaves a gap.
func (e entry) place(source graph.Source, missing absences) graph.Source {
	if missing != nil {
		source = optional{source, e, missing}
	}
	if e.mount != nil {
		return skein.Mount(e.Name, source, e.mount)
	}
	return source
}

type optional struct {
	graph.Source
	entry   entry
	missing absences
}

func (o optional) Load(ctx context.Context, env graph.Env) (*graph.Graph, error) {
	g, err := o.Source.Load(ctx, env)
	if err == nil || ctx.Err() != nil {
		return g, err
	}
	o.missing[o.entry.Name] = err
	return &graph.Graph{
		Absent: true, Backend: o.entry.backend(), HoldsCredentials: o.entry.credentials, IgnoresHeaders: !o.entry.overHTTP,
		Warnings: []string{"missing from the graph: " + err.Error()},
	}, nil
}

// backend is what the graph of a source that is down would say, so that the server
// still reaches what it has saved.
func (e entry) backend() string {
	if remote, ok := e.Source.(interface{ Backend() string }); ok {
		return remote.Backend()
	}
	return ""
}

// A timely source gives up loading after a time, if that is positive.
type timely struct {
	graph.Source
	limit time.Duration
}

func (t timely) Load(ctx context.Context, env graph.Env) (*graph.Graph, error) {
	if t.limit <= 0 {
		return t.Source.Load(ctx, env)
	}
	ctx, cancel := context.WithTimeout(ctx, t.limit)
	defer cancel()
	g, err := t.Source.Load(ctx, env)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("its description has not arrived within %v; raise --timeout", t.limit)
	}
	return g, err
}

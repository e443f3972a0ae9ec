package main

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/cmd/skein/internal/watch"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/cmdline"
)

const (
	// pollInterval is the time between looks at files.
	pollInterval = 500 * time.Millisecond

	// patience is how long a source may keep the others from being served.
	patience = 5 * time.Second
)

// lastingKeys are the settings of what outlives a graph.
var lastingKeys = []string{"output-dir", "max-inline-bytes", "max-output-bytes", "output-expiry", "store", "audit-log", "log-format", "grant-scope"}

// A reloader keeps a server's graph in step with its config and its sources.
type reloader struct {
	process
	server *skein.Server

	// given and flags hold what the command line and the variables said.
	given loader
	flags *pflag.FlagSet

	// config and documents are the config file and the files of --operations.
	config, documents *watch.Files
	sources           *watch.Set

	// serving is what the server has. wanted is a later plan that failed, or nil.
	serving attempt
	wanted  *plan

	// refusal is the last failure that was reported.
	refusal string
}

// An attempt is one use of a plan.
type attempt struct {
	*plan
	pass    *watch.Pass
	missing absences
}

// follow loads a server, and reloads it until stop is called. URLs are looked at
// every *refetch, which the config file may set.
func (l *loader) follow(cmd *cobra.Command, refetch *time.Duration) (server *skein.Server, stop func(), err error) {
	r := &reloader{process: l.process, given: *l, flags: cmd.Flags(), config: watch.NewFiles(l.configFile)}
	p, err := l.plan(cmd.Flags())
	if err != nil {
		return nil, nil, err
	}
	opts := watch.Options{Poll: pollInterval, Stale: r.stale, Missing: r.stillMissing}
	if *refetch > 0 {
		opts.Poll, opts.Refetch = min(*refetch, pollInterval), *refetch
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	ctx, cancel := context.WithCancel(cmd.Context())
	r.sources = watch.NewSet(ctx, opts)
	first, sources := r.begin(p)
	if r.server, err = skein.New(ctx, sources, &p.options); err != nil {
		signal.Stop(hangups)
		cancel()
		return nil, nil, err
	}
	r.adopt(first)
	r.watchDocuments(p)
	r.mentionWarnings(r.server, len(first.missing))
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.run(ctx, opts.Poll, hangups)
	}()
	return r.server, func() { signal.Stop(hangups); cancel(); <-done }, nil
}

func (r *reloader) run(ctx context.Context, poll time.Duration, hangups <-chan os.Signal) {
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-hangups:
			r.config.Differ()
			r.sources.Refresh()
			r.refusal = "" // Whoever sent the signal awaits an answer.
			r.reread(ctx)
		case <-ticker.C:
			if r.config.Changed() || r.documents.Changed() {
				r.reread(ctx)
			}
		case <-r.sources.Changed():
			if r.wanted == nil || !r.reload(ctx, r.wanted) {
				r.reload(ctx, r.serving.plan)
			}
		}
	}
}

// reread reads the config file again, and serves what it says.
func (r *reloader) reread(ctx context.Context) {
	l := &loader{}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	l.register(flags)
	l.policyFlags(flags)
	flags.VisitAll(func(f *pflag.Flag) { f.Changed = r.flags.Changed(f.Name) })
	*l = r.given
	p, err := l.plan(flags)
	if r.wanted = nil; err != nil {
		r.refuse(err)
		return
	}
	r.watchDocuments(p)
	before := r.serving.settings
	if r.wanted = p; !r.reload(ctx, p) {
		return
	}
	r.flags.VisitAll(func(f *pflag.Flag) {
		fixed := flags.Lookup(f.Name) == nil || slices.Contains(lastingKeys, f.Name)
		heedsFile := !l.overrides(f) || len(cmdline.Guards(f.Value)) > 0
		if fixed && heedsFile && !slices.Equal(before[f.Name], p.settings[f.Name]) {
			r.say("%s has changed, which takes a restart", f.Name)
		}
	})
}

// watchDocuments notes the plan's named operations. A folder's own time shows a new
// file in it.
func (r *reloader) watchDocuments(p *plan) {
	paths := slices.Clone(p.options.Named.Files)
	for _, given := range p.options.Named.Files {
		_ = filepath.WalkDir(given, func(path string, _ fs.DirEntry, _ error) error { // Loading reports what cannot be read.
			paths = append(paths, path)
			return nil
		})
	}
	r.documents = watch.NewFiles(paths...)
}

// reload reports whether the server now has the plan.
func (r *reloader) reload(ctx context.Context, p *plan) (ok bool) {
	defer func() {
		if recover() != nil { // Its value could hold a secret.
			r.refuse(errors.New("reloading failed on a bug in Skein, which is worth reporting"))
		}
	}()
	next, sources := r.begin(p)
	if err := r.server.Reload(ctx, sources, &p.options); err != nil {
		if r.sources.Keep(r.serving.pass, next.pass); ctx.Err() == nil {
			r.refuse(err)
		}
		return false
	}
	r.adopt(next)
	if p == r.wanted || r.wanted == nil {
		r.wanted, r.refusal = nil, ""
		r.sources.Keep(next.pass)
	}
	report := r.server.Report()
	r.say("reloaded: serving %d of %d operations", len(report.Fields), report.Operations)
	return true
}

// begin returns the sources of a plan. One that is being served must load, so
// that a bad edit cannot take it away.
func (r *reloader) begin(p *plan) (attempt, []graph.Source) {
	a := attempt{plan: p, pass: r.sources.Begin(), missing: absences{}}
	var sources []graph.Source
	for _, e := range p.entries {
		var missing absences
		if p.mayBeDown(e) && !r.serving.has(e.Name) {
			e.Patience, missing = patience, a.missing
		}
		sources = append(sources, e.place(a.pass.Source(e.Spec), missing))
	}
	return a, sources
}

func (a attempt) has(name string) bool {
	return a.plan != nil && a.missing[name] == nil && slices.ContainsFunc(a.entries, func(e entry) bool { return e.Name == name })
}

// adopt says which sources have gone missing or come back.
func (r *reloader) adopt(next attempt) {
	for _, name := range slices.Sorted(maps.Keys(next.missing)) {
		if cause, before := next.missing[name], r.serving.missing[name]; before == nil || before.Error() != cause.Error() {
			r.say("source %s is missing, and will be retried: %v", name, cause)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.serving.missing)) {
		if next.has(name) {
			r.say("source %s is up", name)
		}
	}
	r.serving = next
}

func (r *reloader) refuse(err error) {
	if text := strings.ReplaceAll(err.Error(), "\n", "\n  "); text != r.refusal {
		r.refusal = text
		r.say("not reloaded, so the last good graph keeps running: %s", text)
	}
}

func (r *reloader) stale(name string, cause error) {
	r.say("source %s keeps its last good description: %v", name, cause)
}

func (r *reloader) stillMissing(name string, cause error) {
	r.say("source %s still does not load: %v", name, cause)
}

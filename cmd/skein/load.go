package main

import (
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/cmdline"
)

// A loader holds the flags that every command which loads a graph takes.
type loader struct {
	process
	apiFlags

	configFile string
	debug      bool
	logFormat  string
	team       teamFlags
	options    skein.Options

	// level is shared with the copies that reloading makes, so that it reaches
	// the sources that were loaded earlier.
	level *slog.LevelVar

	// missing holds the sources that [loader.load] went on without.
	missing absences
}

// newLoader adds the source and policy flags to cmd.
func newLoader(p process, cmd *cobra.Command) *loader {
	l := &loader{process: p}
	l.register(cmd.Flags())
	l.policyFlags(cmd.Flags())
	return l
}

func (l *loader) policyFlags(f *pflag.FlagSet) {
	f.SortFlags = false
	o := &l.options
	l.level = new(slog.LevelVar)
	f.Var(single{&l.configFile}, "config", "read settings from this YAML `FILE`; a flag or its variable wins, but guards add up")
	filterFlags(f, o)

	f.StringVar((*string)(&o.Mode), "mode", string(skein.ModeAuto), "which tools the agent gets: `auto|simple|progressive|operations`")
	o.ProgressiveThreshold = skein.DefaultProgressiveThreshold
	f.Var(cmdline.CountLimit(&o.ProgressiveThreshold), "progressive-threshold", "operations above which auto mode adds search")

	o.Limits, o.SettingNames = skein.DefaultLimits(), cmdline.FlagNames
	f.Var(cmdline.CountLimit(&o.Limits.Depth), "max-depth", "levels in a selection; for each limit, 0 turns it off")
	f.Var(cmdline.CountLimit(&o.Limits.Fields), "max-fields", "fields selected in a document")
	f.Var(cmdline.CountLimit(&o.Limits.Calls), "max-calls", "calls to the API in a request")
	f.Var(cmdline.CountLimit(&o.Limits.InFlight), "max-in-flight", "calls to the API at a time")
	f.Var(cmdline.TimeLimit(&o.Limits.Timeout), "timeout", "time for a call, queueing included")
	f.Var(cmdline.SizeLimit(&o.Limits.DocumentBytes), "max-document-bytes", "size of a GraphQL document")
	f.Var(cmdline.SizeLimit(&o.Limits.ReplyBytes), "max-reply-bytes", "size of a reply from the API, decompressed")
	f.Var(cmdline.SizeLimit(&o.Limits.ResultBytes), "max-result-bytes", "size of a result")
	f.Var(cmdline.SizeLimit(&o.Limits.DescriptionBytes), "max-description-bytes", "size of the API's description")
	f.Var(cmdline.SizeLimit(&o.Limits.InlineBytes), "max-inline-bytes", "size of a tool's result; a larger one is saved and linked")
	f.Var(cmdline.SizeLimit(&o.Limits.OutputBytes), "max-output-bytes", "size of all that is saved")
	f.Var(cmdline.TimeLimit(&o.Limits.OutputExpiry), "output-expiry", "time that a saved result lasts, unless it was named")
	f.StringVar(&o.OutputDir, "output-dir", "", "`DIR` for saved results and files (default: a folder in the user's cache)")
	l.team.register(f, o)
	f.Var(logFormat{cmdline.Choice(&l.logFormat, "text", "json"), l.stderr}, "log-format", "form of the log on stderr (default text)")
	f.BoolVar(&l.debug, "debug", false, "log each call to the API on stderr, without secrets")
}

// filterFlags adds the policy that a source may also have for itself.
func filterFlags(f *pflag.FlagSet, o *skein.Options) {
	f.Var(cmdline.List(&o.Include, "GLOB"), "include", "expose only these: an address (shop.*) or a path (/shop/*)")
	f.Var(cmdline.GuardList(&o.Exclude, "GLOB"), "exclude", "hide these")
	f.BoolVar(&o.AllowWrite, "allow-write", o.AllowWrite, "expose operations that change data")
	f.Var(cmdline.List(&o.WriteInclude, "GLOB"), "write-include", "with --allow-write, expose only these writes")
	f.Var(cmdline.List(&o.MarkRead, "GLOB"), "mark-read", "treat these as reads, such as a POST that searches")
	f.Var(cmdline.GuardList(&o.MarkWrite, "GLOB"), "mark-write", "treat these as writes, such as a GET that changes data")
	f.Var(cmdline.List(&o.Reveal, "GLOB"), "reveal", "show the secrets of these operations, tables, columns or fields, which are otherwise masked")
	f.Var(cmdline.ListWithGuard(&o.ForwardHeaders, "NAME|none", "none"), "forward-header", "pass this header of an HTTP caller to the API; none stops Authorization")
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

// load loads the graph once. Of several sources, it goes on without those that
// are down, and says so.
func (l *loader) load(cmd *cobra.Command) (*skein.Server, error) {
	p, err := l.plan(cmd.Flags())
	if err != nil {
		return nil, err
	}
	l.missing = absences{}
	sources := make([]graph.Source, len(p.entries))
	for i, e := range p.entries {
		if p.mayBeDown(e) {
			sources[i] = e.place(timely{e.Source, p.options.Limits.Timeout}, l.missing)
		} else {
			sources[i] = e.place(e.Source, nil)
		}
	}
	server, err := skein.New(cmd.Context(), sources, &p.options)
	for _, name := range slices.Sorted(maps.Keys(l.missing)) {
		l.say("source %s is missing: %v", name, l.missing[name])
	}
	if len(l.missing) == len(sources) {
		return nil, errors.New("no source could be loaded")
	}
	if err == nil && cmd.Name() != "check" {
		l.mentionWarnings(server, len(l.missing))
	}
	return server, err
}

// mentionWarnings counts the warnings, but for those that have been told.
func (p process) mentionWarnings(server *skein.Server, told int) {
	if n := len(server.Report().Warnings) - told; n > 0 {
		p.say("%s, which skein check prints", cmdline.Counted(n, "warning"))
	}
}

func (l *loader) logger() *slog.Logger {
	if l.level.Set(slog.LevelWarn); l.debug {
		l.level.Set(slog.LevelDebug)
	}
	opts := &slog.HandlerOptions{Level: l.level}
	if l.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(l.stderr, opts))
	}
	return slog.New(slog.NewTextHandler(l.stderr, opts))
}

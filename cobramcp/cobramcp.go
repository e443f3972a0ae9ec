// Package cobramcp serves a cobra program to AI agents over MCP, with one line:
//
//	root.AddCommand(cobramcp.Command(nil))
//
// That adds "mcp serve" and "mcp tools". Groups become domains, verbs become
// operations, and flags and positionals become typed arguments. Each call runs the
// program again as a child process, with no shell, and can name no file outside
// the output directory.
//
// Only the verbs that [Options] declares to be reads are served without
// --allow-write. Package cobramcptest finds what is still to be declared.
package cobramcp

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/cmdline"
)

// Command returns the noun, to be added to the program's tree. It reads neither the
// tree nor opts until it runs, so commands may be added after it. opts may be nil.
func Command(opts *Options) *cobra.Command {
	opts = cmp.Or(opts, &Options{})
	noun := &cobra.Command{
		Use:         cmp.Or(opts.Name, "mcp"),
		Short:       "Serve this program to AI agents over MCP",
		Annotations: map[string]string{cmdline.NounAnnotation: "true"},

		// Cobra runs only the nearest hooks. The program's run in each child instead.
		PersistentPreRun:  func(*cobra.Command, []string) {},
		PersistentPostRun: func(*cobra.Command, []string) {},
	}
	noun.AddCommand(serveCommand(opts), toolsCommand(opts))
	return noun
}

// A loader holds what serve and tools have in common.
type loader struct {
	*Options
	*shield
	flags *ownFlags

	capabilities []string
	server       skein.Options
}

func newLoader(cmd *cobra.Command, opts *Options) *loader {
	l := &loader{Options: opts, shield: newShield(cmd), flags: newOwnFlags(cmd)}
	cmd.SilenceUsage = true
	f, o := l.flags, &l.server
	o.Limits, o.SettingNames = skein.DefaultLimits(), cmdline.FlagNames
	f.add(cmdline.List(&l.capabilities, "NAME"), "capabilities", "expose these groups of commands, or all")
	f.addBool(&o.AllowWrite, "allow-write", "expose commands that change data")
	f.add(cmdline.List(&o.Include, "GLOB"), "include", "expose only these addresses, such as 'note.*'")
	f.add(cmdline.GuardList(&o.Exclude, "GLOB"), "exclude", "hide these")
	f.add(cmdline.List(&o.Reveal, "GLOB"), "reveal", "show the secrets of these, which are otherwise masked")
	f.add(cmdline.List(&o.WriteInclude, "GLOB"), "write-include", "with --allow-write, expose only these writes")
	f.addBool(&o.ConfirmDestructive, "confirm-destructive", "have the person confirm each destructive write")
	o.Mode = skein.ModeAuto
	f.add(cmdline.Choice((*string)(&o.Mode), "auto", "simple", "progressive", "operations"), "mode", "which tools the agent gets")
	f.addString(&o.OutputDir, "output-dir", "`DIR` that commands run in and paths are confined to (default: a folder in the user's cache)")
	f.add(cmdline.TimeLimit(&o.Limits.Timeout), "timeout", "time for a call, queueing included; for each limit, 0 turns it off")
	f.add(cmdline.CountLimit(&o.Limits.InFlight), "max-in-flight", "commands running at a time")
	f.add(cmdline.SizeLimit(&o.Limits.ReplyBytes), "max-reply-bytes", "size of a command's output")
	f.add(cmdline.SizeLimit(&o.Limits.InlineBytes), "max-inline-bytes", "size of a tool's result; a larger one is saved and linked")
	return l
}

// load compiles the tree under the flags that were given.
func (l *loader) load(cmd *cobra.Command) (*skein.Server, *tree, error) {
	t, err := readTree(cmd.Parent(), l.Options)
	if err != nil {
		return nil, nil, err
	}
	opts := l.server
	opts.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	source := t.source(l.capabilities)
	if l.Adjust != nil {
		if replaced := adjust(&opts, l.Adjust); replaced != nil {
			source = skein.Mount("program", source, replaced)
		}
	}
	server, err := skein.New(contextOf(cmd), []graph.Source{source}, &opts)
	return server, t, cmdline.WithFlags(err)
}

func contextOf(cmd *cobra.Command) context.Context {
	return cmp.Or(cmd.Context(), context.Background())
}

// say writes a line on stderr. There is nowhere to report a failure to.
func say(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln(cmd.Parent().CommandPath() + ": " + fmt.Sprintf(format, args...))
}

package cobramcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/program"
	"github.com/skein-mcp/skein/internal/program/manifest"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// A tree is a program's commands, read as a manifest.
type tree struct {
	root     *cobra.Command
	opts     *Options
	manifest *manifest.Manifest

	globals []*pflag.Flag
	names   []string // of every command, exposed or not
	results results

	// mistakes are in the Options, undeclared is what they lack, and unset lists the
	// global flags that must be given at start.
	mistakes, undeclared, unset []error
}

func readTree(noun *cobra.Command, opts *Options) (*tree, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding this program, which each call runs: %w", err)
	}
	root := noun.Root()
	t := &tree{root: root, opts: opts, results: results{}, manifest: &manifest.Manifest{
		Version: manifest.Version, Program: self, Description: cmp.Or(root.Short, root.Long),
		Syntax:       manifest.Syntax{DoubleDash: true, PlainAt: true},
		Capabilities: manifest.Capabilities{Default: opts.Capabilities, OptIn: opts.OptIn},
		Env:          manifest.Env{Allow: opts.Env, Set: opts.SetEnv},
		Grant:        manifest.Grant{Read: slices.Clone(opts.GrantRead), Write: slices.Clone(opts.GrantWrite)},
	}}
	t.readGlobals()
	t.walk(root, nil, inheritance{})
	matchKeys(t, "Options.Verbs", opts.Verbs, t.names)
	if len(t.manifest.Commands) == 0 {
		t.mistake("%s has no command to serve; add the noun to a program that has some", root.Name())
	}
	return t, errors.Join(t.mistakes...)
}

// terms makes advice name [Options], since its reader has no manifest.
var terms = &program.Terms{
	Place: "cobramcp.Options", Pattern: "Pattern", Allow: "Allow",
	Effect: "an Effect in cobramcp.Options", Path: "a Path in cobramcp.Options",
}

func (t *tree) source(capabilities []string) graph.Source {
	return program.New(t.manifest, program.Options{Capabilities: capabilities, Name: t.root.Name(), Terms: terms, Owned: true})
}

func (t *tree) mistake(format string, args ...any) {
	t.mistakes = append(t.mistakes, fmt.Errorf(format, args...))
}

// matchKeys refuses a key that names nothing, so that a typo cannot fail open.
func matchKeys[V any](t *tree, place string, table map[string]V, known []string) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if slices.Contains(known, key) {
			continue
		}
		named := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return name == "" })
		remedy := "there is " + cmp.Or(suggest.List(named, 20), "none")
		if near := suggest.Near(key, named); len(near) > 0 {
			remedy = "did you mean " + strings.Join(near, " or ") + "?"
		}
		t.mistake("%s has %q, which matches nothing in the program; %s", place, key, remedy)
	}
}

func (t *tree) readGlobals() {
	flags := t.root.LocalFlags() // This also merges in those of pflag.CommandLine.
	if !t.root.TraverseChildren {
		flags = t.root.PersistentFlags()
	}
	t.globals = flagsOf(flags)
	var names []string
	for _, f := range t.globals {
		declared := t.opts.Flags["--"+f.Name]
		p := t.flag(f, declared, true)
		p.Hidden = declared.Hidden // It needs no hiding, which would hide a verb's own flag of that name too.
		switch {
		case p.Allow && !p.Hidden:
			t.auditPath("Options.Flags", &p)
		case p.Required:
			t.unset = append(t.unset, fmt.Errorf("%s needs %s, which the agent cannot set; give it here, and it applies to every call", t.root.Name(), p.Name))
			p.Required = false
		}
		names = append(names, p.Name)
		t.manifest.Flags = append(t.manifest.Flags, p)
	}
	matchKeys(t, "Options.Flags", t.opts.Flags, names)
}

// An inheritance is what a command takes from those above it.
type inheritance struct {
	capability string
	hidden     bool // by the Options, and so reported
	absent     bool // from the program's own help
	params     map[*pflag.Flag]Param
}

func (t *tree) walk(cmd *cobra.Command, words []string, s inheritance) {
	if isBuiltIn(cmd) {
		return
	}
	name := strings.Join(words, " ")
	verb, place := t.opts.Verbs[name], fmt.Sprintf("Options.Verbs[%q]", name)
	t.names = append(t.names, name)
	s.capability, s.hidden = cmp.Or(verb.Capability, s.capability), s.hidden || verb.Hidden
	s.absent = s.absent || cmd.HasParent() && (cmd.Hidden || cmd.Deprecated != "")

	flags, positionals := slices.Concat(flagsOf(cmd.LocalFlags()), flagsOf(cmd.InheritedFlags())), positionalsOf(cmd)
	var known []string
	for _, p := range positionals {
		known = append(known, p.Name)
	}
	inherited := s.params
	s.params = map[*pflag.Flag]Param{}
	maps.Copy(s.params, inherited)
	for _, f := range flags {
		known = append(known, "--"+f.Name)
		declared, ok := verb.Params["--"+f.Name]
		if ok && slices.Contains(t.globals, f) {
			t.mistake("%s.Params has --%s, which is global; describe it in Options.Flags", place, f.Name)
		} else if ok {
			s.params[f] = declared
		}
	}
	matchKeys(t, place+".Params", verb.Params, known)

	runs := cmd.Runnable() && !verb.GroupOnly
	switch {
	case !runs && (verb.Effect != "" || verb.Stdin != "" || verb.JSON != nil || verb.Result != nil):
		t.mistake("%s is a group, which does not run; give an effect, stdin or a result to each verb under it", place)
	case runs && !s.absent:
		c := t.command(cmd, verb, s, flags, positionals)
		c.Name = name
		t.setOutput(&c, verb, place, flags)
		t.audit(&c, place)
		t.manifest.Commands = append(t.manifest.Commands, c)
	}
	if name != "" && !s.absent && cmd.HasAvailableSubCommands() {
		t.manifest.Groups = append(t.manifest.Groups, manifest.Group{Name: name, Summary: cmd.Short, Aliases: cmd.Aliases})
	}
	for _, sub := range cmd.Commands() {
		t.walk(sub, append(slices.Clip(words), sub.Name()), s)
	}
}

// isBuiltIn reports the noun, and the commands that cobra adds or stands in for.
func isBuiltIn(cmd *cobra.Command) bool {
	switch {
	case cmd.Annotations[cmdline.NounAnnotation] != "":
		return true
	case !cmd.HasParent():
		return false
	case cmd.Runnable() && !cmd.Hidden && cmd.Deprecated == "" && !cmd.IsAvailableCommand():
		return true // It is the help command, by whatever name.
	}
	return cmd.Name() == "help" || cmd.Parent() == cmd.Root() && cmd.Name() == "completion"
}

func (t *tree) command(cmd *cobra.Command, verb Verb, s inheritance, flags []*pflag.Flag, positionals []manifest.Param) manifest.Command {
	c := manifest.Command{
		Summary: cmd.Short, Description: strings.TrimSpace(cmd.Long), Aliases: cmd.Aliases,
		Effect: manifest.Effect(verb.Effect), Capability: s.capability, Hidden: s.hidden, Stdin: verb.Stdin,
		NoDoubleDash: cmd.DisableFlagParsing || slices.Contains(strings.FieldsFunc(cmd.Use, isUseBreak), "--"),
	}
	rest, repeatsSummary := strings.CutPrefix(c.Description, strings.TrimSuffix(cmd.Short, "."))
	if repeatsSummary && (rest == "" || rest[0] == '.' || rest[0] == '\n') {
		c.Description = strings.TrimSpace(strings.TrimPrefix(rest, "."))
	}
	for _, f := range flags {
		if !slices.Contains(t.globals, f) {
			// A group's persistent flag is set only if it was given at start, above the noun.
			c.Flags = append(c.Flags, t.flag(f, s.params[f], f.Changed))
		}
	}
	// Cobra could take a positional of a command that has others under it for the name
	// of one. Only "--" prevents that, and when cobra traverses, only for the first.
	switch {
	case !cmd.HasSubCommands():
	case c.NoDoubleDash:
		positionals = nil
	case t.root.TraverseChildren && len(positionals) > 0:
		positionals = positionals[:1]
		positionals[0].List = false
	}
	for _, p := range positionals {
		declare(&p, verb.Params[p.Name])
		c.Positionals = append(c.Positionals, p)
	}
	return c
}

// audit notes what the author has yet to declare of a command.
func (t *tree) audit(c *manifest.Command, place string) {
	if c.Hidden {
		return
	}
	if c.Effect == "" {
		t.undeclared = append(t.undeclared, fmt.Errorf("%s has no effect, so it counts as a write; set Effect to Read, Write or Destructive", place))
	}
	for _, p := range slices.Concat(c.Positionals, c.Flags) {
		t.auditPath(place+".Params", &p)
	}
}

func (t *tree) auditPath(place string, p *manifest.Param) {
	if p.SuggestedPath != "" && !p.Hidden && (p.Pin == nil || p.Allow) {
		t.undeclared = append(t.undeclared, fmt.Errorf("%s[%q] looks like a path; set Path to IsPath or another place to confine it, or to NotPath", place, p.Name))
	}
}

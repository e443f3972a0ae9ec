package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/cmd/skein/internal/config"
	"github.com/skein-mcp/skein/internal/cmdline"
)

// applyConfig gives each flag that neither the command line nor a variable has
// set the value of its key in the config file, and the others the guards in it.
// With no file, it returns an empty one.
func (l *loader) applyConfig(flags *pflag.FlagSet) (*config.File, error) {
	switch {
	case l.configFile == twice:
		return nil, errors.New("--config is given more than once; give one file")
	case l.configFile == "" && flags.Changed("config"):
		return nil, errors.New("--config is empty; give a file")
	case l.configFile == "":
		return &config.File{}, nil
	}
	file, err := config.Read(l.configFile, settings(), l.getenv)
	if err != nil {
		return nil, err
	}
	l.api.Paging, l.options.Relations, l.options.Batches = file.Paging, file.Relations, file.Batches
	// The demo and a real API exclude each other, and the file loses.
	excluded := map[string]bool{"demo": l.hasReal()}
	for _, kind := range realKinds {
		excluded[kind] = l.demo
	}
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		for _, value := range file.Settings[f.Name] {
			if l.overrides(f) || excluded[f.Name] {
				cmdline.AddGuards(f.Value, value)
			} else {
				errs = append(errs, f.Value.Set(value))
			}
		}
	})
	return file, errors.Join(errs...)
}

// overrides reports whether the command line or a variable sets a flag.
func (p process) overrides(f *pflag.Flag) bool {
	return f.Changed || strings.TrimSpace(p.getenv(variableOf(f))) != ""
}

// settings returns a key for each flag, of any command, that has a variable.
// The flags are spare ones, so that values can be tried on them.
func settings() []config.Setting {
	var all []config.Setting
	seen := map[string]bool{"config": true}
	perSource := sourceKeys(&apiFlags{}, &skein.Options{})
	commands := newRoot(process{}).Commands()
	// Where commands describe a flag differently, serve speaks for the file.
	slices.SortStableFunc(commands, func(a, b *cobra.Command) int { return serveFirst(a) - serveFirst(b) })
	for _, cmd := range commands {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !seen[f.Name] && !perCall[f.Name] {
				s := settingOf(f)
				s.PerSource = perSource.Lookup(f.Name) != nil
				seen[f.Name], all = true, append(all, s)
			}
		})
	}
	return all
}

func serveFirst(cmd *cobra.Command) int {
	if cmd.Name() == "serve" {
		return 0
	}
	return 1
}

// settingOf goes by a flag's type, and by the placeholder in its usage.
func settingOf(f *pflag.Flag) config.Setting {
	placeholder, usage := pflag.UnquoteUsage(f)
	s := config.Setting{Name: f.Name, Description: usage, Check: func(text string) error {
		err := f.Value.Set(text)
		if number, ok := errors.AsType[*strconv.NumError](err); ok {
			return number.Err // The rest quotes the value.
		}
		return err
	}}
	if cmdline.IsList(f.Value) {
		s.Kind = config.List
	} else if f.Value.Type() == "bool" {
		s.Kind = config.Boolean
	}
	switch placeholder {
	case "FILE", "DIR", "FILE|URL", "DSN":
		s.Path = true
	case "'Name: value'":
		s.Separator, s.Check = ": ", checkHeader
	case "NAME=VALUE", "GLOB=SCOPE":
		s.Separator = "="
	}
	return s
}

func checkHeader(line string) error {
	if _, err := parseHeaders("", []string{line}); err != nil {
		return errors.New("this is not a header; write it on one line as Name: value")
	}
	return nil
}

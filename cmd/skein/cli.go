package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/cmd/skein/internal/watch"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/source/command"
)

// cliFlags describe a command-line program as a source.
type cliFlags struct {
	manifest     string
	capabilities []string
}

func (c *cliFlags) register(f *pflag.FlagSet) {
	f.Var(single{&c.manifest}, "cli", "serve the program that the manifest in this `FILE` describes")
	f.Var(cmdline.List(&c.capabilities, "NAME"), "capabilities", "expose these groups of the program's commands, or all")
}

// entries returns the program, if there is one. getenv reads the process's variables.
func (c *cliFlags) entries(getenv func(string) string) ([]entry, error) {
	switch {
	case c.manifest == "" && len(c.capabilities) > 0:
		return nil, errors.New("--capabilities picks among the commands of a program; give it beside --cli MANIFEST, or remove it")
	case c.manifest == "":
		return nil, nil
	}
	source := command.New(c.manifest, &command.Options{Capabilities: c.capabilities, Getenv: getenv})
	return []entry{{Spec: watch.Spec{Source: source, Name: "cli", File: c.manifest}}}, nil
}

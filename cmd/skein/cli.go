package main

import (
	"errors"

	"github.com/spf13/pflag"
)

// cliFlags describe a command-line program as a source.
type cliFlags struct {
	manifest     string
	capabilities []string
}

func (c *cliFlags) register(f *pflag.FlagSet) {
	f.Var(single{&c.manifest}, "cli", "serve the program that the manifest in this `FILE` describes")
	f.Var(list{&c.capabilities, "NAME"}, "capabilities", "expose these groups of the program's commands, or all")
}

// entries returns the program, if there is one. getenv reads the process's variables.
func (c *cliFlags) entries(_ func(string) string) ([]entry, error) {
	if c.manifest == "" {
		return nil, nil
	}
	return nil, errors.ErrUnsupported
}

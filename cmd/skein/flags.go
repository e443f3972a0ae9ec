package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// perCall lists the flags that belong to one use of a command, and so have no
// environment variable.
var perCall = map[string]bool{
	"help": true, "version": true, "variables": true, "operation-name": true, "json": true, "limit": true,
	"name": true, "output": true, "project": true, "print": true, "merge": true,
}

func variableOf(f *pflag.Flag) string {
	return "SKEIN_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
}

// applyEnvironment gives each flag that was not set the value of its variable, and
// one that was set the guards in it.
func applyEnvironment(flags *pflag.FlagSet, getenv func(string) string) error {
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		name := variableOf(f)
		text := strings.TrimSpace(getenv(name))
		if text == "" || perCall[f.Name] {
			return
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			if f.Changed {
				cmdline.AddGuards(f.Value, line)
			} else if err := f.Value.Set(line); err != nil {
				errs = append(errs, fmt.Errorf("%s is not a valid --%s: %w", name, f.Name, err))
			}
		}
	})
	return errors.Join(errs...)
}

func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near := suggest.Near(unknown.GetSpecifiedName(), names); len(near) > 0 {
			return fmt.Errorf("%w; did you mean --%s?", err, near[0])
		}
	}
	return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
}

// parseHeaders reads "Name: value" lines. Its errors never quote one.
func parseHeaders(flag string, lines []string) (http.Header, error) {
	var header http.Header
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("%s number %d is not a header; write it on one line as 'Name: value', with the quotes", flag, i+1)
		}
		if header == nil {
			header = http.Header{}
		}
		header.Add(name, value)
	}
	return header, nil
}

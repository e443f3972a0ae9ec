package cobramcp

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/internal/program/importer"
	"github.com/skein-mcp/skein/internal/program/manifest"
)

// positionalsOf names a command's positionals after its Use, and counts them by its
// Args where that is one of cobra's own validators.
func positionalsOf(cmd *cobra.Command) []manifest.Param {
	params := readUse(cmd)
	least, most, known := countArgs(cmd)
	switch {
	case known:
		params = fit(params, least, most)
	case len(params) == 0 && !cmd.HasSubCommands() && (cmd.Args != nil || cmd.DisableFlagParsing || len(cmd.ValidArgs) > 0):
		params = []manifest.Param{{Name: "args", List: true}}
	}
	if len(params) > 0 && len(cmd.ValidArgs) > 0 {
		params[0].Choices = nil
		for _, choice := range cmd.ValidArgs {
			name, _, _ := strings.Cut(choice, "\t")
			params[0].Choices = append(params[0].Choices, name)
		}
	}
	return params
}

// unbounded is more positionals than any validator that has a bound is likely to take.
const unbounded = 32

// fit makes params take from least to most values.
func fit(params []manifest.Param, least, most int) []manifest.Param {
	params = params[:min(len(params), most)]
	hasList := slices.ContainsFunc(params, func(p manifest.Param) bool { return p.List })
	switch n := len(params); {
	case n == 0 && most == 1:
		params = []manifest.Param{{Name: "arg"}}
	case n == 0 && most > 1:
		params = []manifest.Param{{Name: "args", List: true}}
	case n > 0 && n < most && !hasList:
		params[n-1].List = true
	}
	// Use says which are required, unless Args asks for more or fewer.
	required := 0
	for _, p := range params {
		if p.Required {
			required++
		}
	}
	for i := range params {
		params[i].List = params[i].List && len(params) < most
		if required != least {
			params[i].Required = i < least
		}
	}
	return params
}

// countArgs tries cmd.Args on ever longer lists. A validator that the author wrote
// is not tried, since it may do anything.
func countArgs(cmd *cobra.Command) (least, most int, known bool) {
	if cmd.Args == nil || fileOf(cmd.Args) != fileOf(cobra.NoArgs) {
		return 0, 0, false
	}
	defer func() { known = recover() == nil && known }() // MatchAll may hold the author's.
	for n := range unbounded + 1 {
		err := cmd.Args(cmd, slices.Repeat([]string{"x"}, n))
		if err != nil && (strings.Contains(err.Error(), "arg(s)") || strings.HasPrefix(err.Error(), "unknown command")) {
			continue
		}
		if !known {
			least, known = n, true
		}
		most = n
	}
	// One that takes any number says nothing against Use.
	return least, most, known && (least > 0 || most < unbounded)
}

func fileOf(validator cobra.PositionalArgs) string {
	pc := reflect.ValueOf(validator).Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	return file
}

func isUseBreak(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("[]<>{}()", r) }

// readUse reads a line such as "copy [flags] <source>... DEST [mode]".
func readUse(cmd *cobra.Command) []manifest.Param {
	line, _, _ := strings.Cut(cmd.Use, "\n")
	_, line, _ = strings.Cut(line, " ")
	var flags []manifest.Param
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.NoOptDefVal == "" {
			flags = append(flags, manifest.Param{Name: "--" + f.Name}, manifest.Param{Name: "-" + f.Shorthand})
		}
	})
	var params []manifest.Param
	for _, p := range importer.Positionals(line, flags) {
		// Use is prose, so it sets no choices. Paths are guessed once the author has had a say.
		if p.Choices != nil {
			p.Help = strings.Join(p.Choices, " or ")
		}
		p.Choices, p.SuggestedPath = nil, ""
		if !cmd.HasSubCommands() || p.Name != "command" && p.Name != "subcommand" {
			params = append(params, p)
		}
	}
	return params
}

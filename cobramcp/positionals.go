package cobramcp

import (
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein/internal/manifest"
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
	u := &use{cmd: cmd}
	u.read(line, true)
	return u.params
}

type use struct {
	cmd    *cobra.Command
	params []manifest.Param
}

func (u *use) read(text string, required bool) {
	terms := splitTerms(text)
	if slices.Contains(terms, "|") {
		u.readAlternatives(terms, required)
		return
	}
	for i := 0; i < len(terms); i++ {
		before := len(u.params)
		term, repeats := strings.CutSuffix(terms[i], "...")
		switch {
		case term == "":
			before--
		case term == "--" && !required:
			return // What follows is handed to another program, and may be its flags.
		case term[0] == '-':
			if u.takesValue(term) {
				i++
			}
		case term[0] == '[' && strings.Contains(term, " ") && !strings.ContainsAny(term[1:], "[<{(|.-"): // [text to print]
			u.add(term, false)
		case slices.Contains([]string{"[]", "{}", "()"}, term[:1]+term[len(term)-1:]):
			u.read(term[1:len(term)-1], required && term[0] != '[')
		default:
			repeats = repeats || strings.Contains(term, "...")
			u.add(term, required)
		}
		if n := len(u.params); repeats && n > before && n > 0 {
			u.params[n-1].List = true
		}
	}
}

// readAlternatives makes one positional of "<number> | <url>".
func (u *use) readAlternatives(terms []string, required bool) {
	var names []string
	repeats := false
	for alternative := range strings.SplitSeq(strings.Join(terms, " "), " | ") {
		one := &use{cmd: u.cmd}
		if one.read(alternative, true); len(one.params) == 0 {
			required = false
			continue
		}
		names, repeats = append(names, one.params[0].Name), repeats || one.params[0].List
	}
	if len(names) > 0 {
		u.add(strings.Join(names, "-or-"), required)
		u.params[len(u.params)-1].List = repeats
	}
}

func (u *use) takesValue(flag string) bool {
	f := u.cmd.Flags().Lookup(strings.TrimLeft(flag, "-"))
	if len(flag) == 2 && flag != "--" {
		f = u.cmd.Flags().ShorthandLookup(flag[1:])
	}
	return f != nil && f.NoOptDefVal == ""
}

func (u *use) add(term string, required bool) {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(term), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	}), "-")
	n := len(u.params)
	switch {
	case slices.Contains([]string{"", "flags", "flag", "options", "global-flags"}, name):
	case u.cmd.HasSubCommands() && (name == "command" || name == "subcommand"):
	case n > 0 && u.params[n-1].Name == name: // FILE [FILE...]
		u.params[n-1].List = true
	default:
		if slices.ContainsFunc(u.params, func(p manifest.Param) bool { return p.Name == name }) {
			name += strconv.Itoa(n + 1)
		}
		u.params = append(u.params, manifest.Param{Name: name, Required: required})
	}
}

// splitTerms splits at the spaces and bars that are outside brackets. A bar is a term.
func splitTerms(text string) (terms []string) {
	depth, start := 0, 0
	for i, r := range text + " " {
		switch {
		case strings.ContainsRune("[<{(", r):
			depth++
		case strings.ContainsRune("]>})", r):
			depth = max(depth-1, 0)
		case i == len(text) || depth == 0 && (r == ' ' || r == '\t' || r == '|'):
			if i > start {
				terms = append(terms, text[start:i])
			}
			if start = i + 1; r == '|' {
				terms = append(terms, "|")
			}
		}
	}
	return terms
}

package cobramcptest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein/cobramcp"
	"github.com/skein-mcp/skein/cobramcp/cobramcptest"
)

type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Error(args ...any)                 { r.failures = append(r.failures, fmt.Sprint(args...)) }
func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }

func TestCheck(t *testing.T) {
	type params = map[string]cobramcp.Param
	save := func(v cobramcp.Verb) *cobramcp.Options {
		return &cobramcp.Options{Name: "agent", OptIn: []string{"save"}, Verbs: map[string]cobramcp.Verb{"save": v}}
	}
	for name, c := range map[string]struct {
		opts *cobramcp.Options
		want []string
	}{
		"no noun":          {nil, []string{"has no MCP noun"}},
		"nothing declared": {save(cobramcp.Verb{}), []string{`["save"] has no effect`, `["file"] looks like a path`, `["--key-path"] looks like a path`}},
		"all declared":     {save(cobramcp.Verb{Effect: cobramcp.Write, Params: params{"file": {Path: cobramcp.IsPath}, "--key-path": {Path: cobramcp.NotPath}}}), nil},
		"hidden":           {save(cobramcp.Verb{Hidden: true}), nil},
		"a wrong name":     {save(cobramcp.Verb{Params: params{"fiel": {}}}), []string{"did you mean file?"}},
		"an allowed global": {
			&cobramcp.Options{Verbs: map[string]cobramcp.Verb{"save": {Hidden: true}}, Flags: params{"--config": {Allow: true}}},
			[]string{`Options.Flags["--config"] looks like a path`},
		},
	} {
		fail := func(*cobra.Command, []string) { t.Errorf("%s: the program's code ran", name) }
		root, cmd := &cobra.Command{Use: "p", PersistentPreRun: fail}, &cobra.Command{Use: "save FILE", Run: fail}
		root.PersistentFlags().String("config", "", "")
		cmd.Flags().String("key-path", "", "")
		cmd.Flags().String("log-dir", "", "")
		if err := cmd.MarkFlagDirname("log-dir"); err != nil {
			t.Fatal(err)
		}
		if root.AddCommand(cmd, &cobra.Command{Use: "ping", Run: fail}); c.opts != nil {
			c.opts.Verbs["ping"] = cobramcp.Verb{Effect: cobramcp.Read}
			root.AddCommand(cobramcp.Command(c.opts))
		}
		r := &recorder{TB: t}
		if cobramcptest.Check(r, root); len(r.failures) != len(c.want) {
			t.Errorf("%s: got %q, want %q", name, r.failures, c.want)
			continue
		}
		for i, want := range c.want {
			if !strings.Contains(r.failures[i], want) {
				t.Errorf("%s: %q lacks %q", name, r.failures[i], want)
			}
		}
	}
}

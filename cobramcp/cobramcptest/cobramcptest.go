// Package cobramcptest checks, in a test, that a cobra program has declared all that
// its MCP noun needs to serve it safely. Start with [Check].
package cobramcptest

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein/internal/cmdline"
)

// Check fails the test once for each verb with no declared effect, each parameter
// that looks like a path but is neither confined nor declared not to be one, and each
// name in the options that matches nothing. It covers every capability, and runs no
// verb or hook. root must hold the noun, from cobramcp.Command.
func Check(t testing.TB, root *cobra.Command) {
	t.Helper()
	tools := find(root)
	if tools == nil {
		t.Errorf("%s has no MCP noun; add it with AddCommand(cobramcp.Command(opts))", root.Name())
		return
	}
	strict := tools.Flags().Lookup("strict").Value
	tools.SetOut(io.Discard)
	defer func() {
		tools.SetOut(nil)
		_ = strict.Set("false") // It is a boolean.
	}()
	err := strict.Set("true")
	if err == nil {
		err = tools.RunE(tools, nil)
	}
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			t.Error(line)
		}
	}
}

// find returns the noun's tools command, or nil.
func find(cmd *cobra.Command) *cobra.Command {
	for _, sub := range cmd.Commands() {
		if cmd.Annotations[cmdline.NounAnnotation] != "" && sub.Name() == "tools" {
			return sub
		}
		if tools := find(sub); tools != nil {
			return tools
		}
	}
	return nil
}

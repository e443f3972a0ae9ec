package cobramcp_test

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein/cobramcp"
)

func TestWithNoOptionsEveryVerbIsAWrite(t *testing.T) {
	root := &cobra.Command{Use: "tool"}
	root.AddCommand(&cobra.Command{Use: "list", Run: func(*cobra.Command, []string) {}})
	root.AddCommand(cobramcp.Command(nil))
	var out strings.Builder
	root.SetOut(&out)
	root.SetArgs([]string{"mcp", "tools", "--output-dir", t.TempDir()})
	if err := root.Execute(); err != nil || !strings.Contains(out.String(), "writes are off") {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

package cobramcp

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
)

func TestAdjustLiftsNoGuardThatAFlagGave(t *testing.T) {
	for _, c := range []struct {
		flags   string
		adjust  func(*skein.Options)
		exposed string
	}{
		{"--exclude note.add", func(o *skein.Options) { o.Exclude = []string{"note.drop"} }, "note.edit user.ban"},
		{"--exclude note.add", func(o *skein.Options) { o.Exclude = append(o.Exclude[:0], "note.drop") }, "note.edit user.ban"},
		{"--include *.add,user.*", func(o *skein.Options) { o.Include = []string{"note.*"} }, "note.add"},
		{"--write-include note.add", func(o *skein.Options) { o.WriteInclude = []string{"note.*"} }, "note.add"},
		{"--include note.add", func(o *skein.Options) { o.Include = append(o.Include, "user.ban") }, "note.add user.ban"},
	} {
		root := group("tool", group("note", verb("add"), verb("drop"), verb("edit")), group("user", verb("ban")), Command(&Options{Adjust: c.adjust}))
		var out strings.Builder
		root.SetOut(&out)
		root.SetArgs(append([]string{"mcp", "tools", "--allow-write", "--output-dir", t.TempDir()}, strings.Fields(c.flags)...))
		if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		var exposed []string
		for line := range strings.Lines(out.String()) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "mutation" {
				exposed = append(exposed, words[1])
			}
		}
		wantEqual(t, strings.Join(exposed, " "), c.exposed)
	}
}

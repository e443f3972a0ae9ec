package importer

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/program/manifest"
)

const edited = `# Mine.
version: 1
program: notes

flags:
  - {name: --web, hidden: true}

commands:
  # Checked twice.
  - name: add
    description: |
      One.

      Two.
    effect: write # not a read
    positionals: [{name: renamed, path: "no"}]
    flags: &common
      - {name: --tag, help: My words}
      - {name: --old}

  - name: edit
    flags: *common
  - {name: list, effect: read}
  - {name: key show, hidden: true}
  - {name: user add, capability: admin}
  - {name: dropped}
`

func merged(t *testing.T, earlier string, commands ...manifest.Command) (text, changes string) {
	t.Helper()
	old, err := ReadEarlier("notes.yaml", []byte(earlier), []string{"/bin/notes"})
	if err != nil {
		t.Fatal(err)
	}
	got, lines, err := Merge(old, &manifest.Manifest{Version: 1, Program: "notes", Commands: commands})
	if err != nil {
		t.Fatal(err)
	}
	return string(got), strings.Join(lines, "\n")
}

func with(name string, flags ...string) manifest.Command {
	c := manifest.Command{Name: name, SuggestedEffect: manifest.Read}
	for _, flag := range flags {
		c.Flags = append(c.Flags, manifest.Param{Name: flag, Help: "Theirs"})
	}
	return c
}

func TestMergeOnlyAdds(t *testing.T) {
	commands := []manifest.Command{
		with("add", "--tag", "--new", "--web"), with("edit", "--tag", "--old"), with("list", "--all"),
		with("key show", "--new"), with("key make"), with("user add"), with("user ban"),
	}
	got, changes := merged(t, edited, commands...)
	want := strings.NewReplacer(
		"      - {name: --old}\n", "      - {name: --old}\n      - {name: --new, help: Theirs}\n",
		"flags: *common\n", "flags:\n      - {name: --tag, help: My words}\n      - {name: --old}\n",
		"effect: read}", "effect: read, flags: [{name: --all, help: Theirs, hidden: true}]}",
	).Replace(edited) + `  - name: key make
    hidden: true
    suggested-effect: read
  - name: user ban
    capability: admin
    suggested-effect: read
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
	if want := `new: --new of "add"
gone: --old of "add"
new: --all of "list", hidden until you confirm that it only reads
new: the command "key make"
new: the command "user ban"
gone: the command "dropped"`; changes != want {
		t.Errorf("the changes are\n%s", changes)
	}
	if again, _ := merged(t, got, commands...); again != got {
		t.Errorf("a second merge gave\n%s", again)
	}
}

func TestMergeWithNothingNewKeepsEveryByte(t *testing.T) {
	earlier := "version:   1\r\nprogram: 'notes'\r\ncommands:\r\n-   name: add   # mine\r\n"
	if got, changes := merged(t, earlier, with("add")); got != earlier || changes != "" {
		t.Errorf("got %q and %q", got, changes)
	}
}

func TestMergeFillsEveryKindOfEmptyList(t *testing.T) {
	for _, flags := range []string{"", "    flags: []\n"} {
		got, _ := merged(t, "version: 1\nprogram: notes\ncommands:\n  - name: add\n"+flags, with("add", "--new"))
		if !strings.HasSuffix(got, "  - name: add\n    flags:\n      - {name: --new, help: Theirs}\n") {
			t.Errorf("%q became\n%s", flags, got)
		}
	}
}

func TestTheManifestOfAnotherProgramIsRefused(t *testing.T) {
	if _, err := ReadEarlier("notes.yaml", []byte(edited), []string{"forge"}); err == nil || !strings.Contains(err.Error(), "not of forge") {
		t.Errorf("got %v", err)
	}
}

func TestScriptsOfOneInterpreterAreNotMerged(t *testing.T) {
	const earlier = "version: 1\nprogram: python\nargs: [-u, ./notes.py, --quiet]\ncommands: [{name: a}]\n"
	for command, fits := range map[string]bool{"python /new/notes.py": true, "/bin/python -B notes.py": true, "python tags.py": false, "python -m tags": false} {
		if _, err := ReadEarlier("notes.yaml", []byte(earlier), strings.Fields(command)); (err == nil) != fits {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func TestMergeKeepsTheCommentsAroundTheManifest(t *testing.T) {
	const head, body, foot = "# Above.\n\n# On version.\n", "version: 1\nprogram: notes\ncommands:\n  - name: add\n", "\n# Below.\n"
	const text = head + body + foot
	for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n")} {
		got, _ := merged(t, saved, with("add"), with("new"))
		if want := head + body + "  - name: new\n    suggested-effect: read\n" + foot; got != want {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestMergeRefusesAnEmptyDocumentBeforeTheManifest(t *testing.T) {
	old, err := ReadEarlier("notes.yaml", []byte("---\n---\n"+edited), []string{"notes"})
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = Merge(old, &manifest.Manifest{Commands: []manifest.Command{with("add", "--new")}})
	if err == nil || !strings.Contains(err.Error(), "remove the extra ---") {
		t.Errorf("got %v", err)
	}
}

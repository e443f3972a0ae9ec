package clientconfig

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

var server = Server{Name: "skein", Command: "/bin/skein", Args: []string{"serve", "a&b"}}

func install(t *testing.T, before string) (after string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = Client{key: "s"}.Install(path, server)
	text, readErr := os.ReadFile(path)
	if readErr != nil {
		t.Fatal(readErr)
	}
	return string(text), err
}

func TestOnlyTheEntryChanges(t *testing.T) {
	const entry = "    \"skein\": {\n      \"command\": \"/bin/skein\",\n      \"args\": [\"serve\", \"a&b\"]\n    }"
	windows := strings.NewReplacer("\n", "\r\n", "  ", "\t").Replace
	for before, want := range map[string]string{
		"": "{\n  \"s\": {\n" + entry + "\n  }\n}\n",
		`{"z":12345678901234567890,"a":"\u00e9"}`:                     "{\"z\":12345678901234567890,\"a\":\"\\u00e9\",\n  \"s\": {\n" + entry + "\n  }\n}",
		"// top\n{\n  \"s\": {\n    \"x\": {} // mine\n  }\n} // end": "// top\n{\n  \"s\": {\n    \"x\": {}, // mine\n" + entry + "\n  }\n} // end",
		"{\n  \"s\": {\n    \"x\": 1.0, /* , */\n  },\n}":             "{\n  \"s\": {\n    \"x\": 1.0, /* , */\n" + entry + "\n  },\n}",
		windows("\ufeff{\n  \"s\": {}\n}\n"):                          windows("\ufeff{\n  \"s\": {\n" + entry + "\n  }\n}\n"),

		`{"s": {"skein": {"args": [], "env": {"A": "1"}, "command": "skein"}}}`: `{"s": {"skein": {"args": ["serve", "a&b"], "env": {"A": "1"}, "command": "/bin/skein"}}}`,
	} {
		for _, text := range []string{before, want} {
			if got, err := install(t, text); err != nil || got != want {
				t.Errorf("%q gave %v and\n%s\nwant\n%s", text, err, got, want)
			}
		}
	}
}

func TestAFileThatCannotBeUsedIsLeftAlone(t *testing.T) {
	for before, says := range map[string]string{
		"{\n\"token\": hunter2}":               "not JSON at line 2",
		"\xff\xfe{\x00}\x00":                   "not in UTF-8",
		`[]`:                                   "its top level is not a JSON object",
		`{"s": []}`:                            "s is not a JSON object",
		`{"s": {"skein": {"command": "npx"}}}`: "--name",
	} {
		got, err := install(t, before)
		if got != before || err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %q and %v, want %q", before, got, err, says)
		}
	}
}

func TestLinksAndModesSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes, and links need a privilege")
	}
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link.json"), filepath.Join(dir, "target.json")
	if err := errors.Join(os.WriteFile(target, []byte("{}"), 0o600), os.Chmod(target, 0o640), os.Symlink("target.json", link)); err != nil {
		t.Fatal(err)
	}
	if _, err := clients[0].Install(link, server); err != nil {
		t.Fatal(err)
	}
	to, _ := os.Readlink(link)
	entries, _ := os.ReadDir(dir)
	if info, err := os.Stat(target); err != nil || to != "target.json" || info.Mode() != 0o640 || info.Size() < 50 || len(entries) != 2 {
		t.Errorf("the link leads to %q, which is %+v, among %v", to, info, entries)
	}
}

func TestEachSystemHasItsPlaces(t *testing.T) {
	env := map[string]string{"HOME": "/h", "USERPROFILE": "/u", "APPDATA": "/a"}
	for on, want := range map[[2]string]string{
		{"claude-code", "windows"}:    "/u/.claude.json",
		{"claude-desktop", "darwin"}:  "/h/Library/Application Support/Claude/claude_desktop_config.json",
		{"claude-desktop", "windows"}: "/a/Claude/claude_desktop_config.json",
		{"vscode", "linux"}:           "/h/.config/Code/User/mcp.json",
		{"cursor", "darwin"}:          "/h/.cursor/mcp.json",
	} {
		c, _ := Find(on[0])
		if got, err := c.userFile(on[1], func(name string) string { return env[name] }); err != nil || filepath.ToSlash(got) != want {
			t.Errorf("%v gave %q and %v, want %q", on, got, err, want)
		}
	}
}

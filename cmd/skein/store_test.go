package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// serveWithState serves the demo on stdio until its empty input ends.
func serveWithState(t *testing.T, state string, args ...string) outcome {
	t.Helper()
	var stderr strings.Builder
	getenv := func(name string) string { return map[string]string{"XDG_STATE_HOME": state}[name] }
	status := run(t.Context(), process{strings.NewReader(""), &stderr, &stderr, getenv}, append([]string{"serve", "--demo"}, args...))
	return outcome{status: status, stderr: stderr.String()}
}

func TestDefaultStoreIsTouchedOnlyWhenNeeded(t *testing.T) {
	state, unwritable := t.TempDir(), tempFile(t, "file", "")
	for _, dir := range []string{state, unwritable, ""} {
		if got := serveWithState(t, dir); got.status != 0 || strings.Contains(got.stderr, "store") {
			t.Errorf("with the state in %q: %+v", dir, got)
		}
	}
	if files, _ := os.ReadDir(state); len(files) > 0 {
		t.Errorf("a plain server made %v", files)
	}
	for dir, want := range map[string]outcome{
		state: {stderr: "serving"}, "": {stderr: "will not survive a restart"}, unwritable: {status: exitUsage, stderr: "--store"},
	} {
		if got := serveWithState(t, dir, "--rate-calls", "5/m"); got.status != want.status || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("with the state in %q: %+v, want %+v", dir, got, want)
		}
	}
	if files, _ := filepath.Glob(filepath.Join(state, "skein", "stores", "*.db")); len(files) != 1 {
		t.Errorf("the stores are %v", files)
	}
}

func TestStoreFlagSaysWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	for location, want := range map[string]string{
		"":                              "is empty",
		"localhost:6379":                "valkey://HOST:PORT",
		"ann:secret@localhost":          "valkey://HOST:PORT",
		"redis:/localhost":              "valkey://HOST:PORT",
		"postgres://a:secret@localhost": "unknown scheme",
		t.TempDir():                     "not a file",
		filepath.Join(dir, "store.db"):  "inside --output-dir",
	} {
		if got := serveWithState(t, "", "--store", location, "--output-dir", dir); !strings.Contains(got.stderr, want) || strings.Contains(got.stderr, "secret") {
			t.Errorf("%q gave %+v, want %q", location, got, want)
		}
	}
}

func TestEachServerHasItsOwnDefaultStore(t *testing.T) {
	id := func(line string) string {
		cmd := &cobra.Command{}
		given := process{getenv: func(string) string { return "" }}.addSettings(cmd, settings)
		if err := cmd.ParseFlags(strings.Fields(line)); err != nil {
			t.Fatal(err)
		}
		return serverID(given())
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"--openapi a", "--openapi b", false},
		{"--openapi a --http :1", "--openapi a --http :2", false},
		{"--config a", "--config b", false},
		{"--openapi a --public-url a", "--openapi a --public-url b", false},
		{"--openapi a", "--openapi a --timeout 1", true},
		{"--config store.go --openapi a", "--config ../skein/store.go --openapi b", true},
		{"--public-url a --http :1 --openapi a", "--public-url a/ --http :2 --openapi b", true},
	} {
		if (id(c.a) == id(c.b)) != c.same {
			t.Errorf("%s and %s: want same to be %t", c.a, c.b, c.same)
		}
	}
	// A change would log everyone out at an upgrade.
	if got := id("--public-url https://mcp.example.com"); got != "dba56d581bc46e7f" {
		t.Errorf("the id is %s", got)
	}
}

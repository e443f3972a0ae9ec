package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestImportRefusesBeforeItCouldLoseAFile(t *testing.T) {
	const valid = "version: 1\nprogram: no-such-program\ncommands: [{name: a}]\n"
	files := map[string]string{"valid": valid, "other": valid, "empty": "", "letter": "Dear all,\n"}
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	for line, want := range map[string]string{
		"":                                 "takes the program",
		"no-such-program":                  "no-such-program cannot be run",
		"no-such-program --output valid":   "no-such-program cannot be run",
		"another --output valid":           "is the manifest of another program",
		"no-such-program --output letter":  "letter:1:",
		"no-such-program --output .":       "not a regular file",
		"no-such-program --merge empty":    "the shell emptied it",
		"no-such-program --merge missing":  "reading the earlier manifest",
		"another --merge valid -o other":   "would be replaced",
		"another --merge missing -o other": "reading the earlier manifest",
	} {
		if got := invoke(t, append([]string{"import"}, words(line)...)...); got.status != exitUsage || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("import %s gave %+v", line, got)
		}
	}
	for name, content := range files {
		if page(t, name) != content {
			t.Errorf("%s was changed", name)
		}
	}
}

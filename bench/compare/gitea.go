package main

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/skein-mcp/skein/e2e/programs"
)

// giteaDescription takes the description out of the Gitea that the end-to-end
// tests use, and returns the path of a copy.
func (b *bench) giteaDescription() (string, error) {
	home, err := programs.NewHome(b.ctx, "gitea")
	if err != nil {
		return "", err
	}
	defer home.Remove()
	template, err := output(home.Gitea(b.ctx, "embedded view templates/swagger/v1_json.tmpl"))
	if err != nil {
		return "", err
	}
	// The template's only blanks are the version and a prefix of the base path.
	path := filepath.Join(b.dir, "gitea.json")
	return path, os.WriteFile(path, regexp.MustCompile(`\{\{\.\w+\}\}`).ReplaceAll(template, nil), 0o600)
}

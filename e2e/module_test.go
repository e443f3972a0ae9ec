//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const modulePath = "github.com/skein-mcp/skein"

// inFolder returns a way to run go and git in dir. They keep the developer's
// settings, which say where modules come from.
func inFolder(t *testing.T, dir string, env ...string) func(program string, args ...string) string {
	return func(program string, args ...string) string {
		t.Helper()
		cmd := command(t, program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		return output(t, cmd)
	}
}

// publish commits the checkout as it stands to a new repository, and returns
// the repository's URL and the commit.
func publish(t *testing.T) (url, commit string) {
	t.Helper()
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	in := inFolder(t, dir)
	in("git", "init", "--quiet")
	in("git", "--work-tree", checkout, "add", "--all")
	in("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "--quiet", "--message", "Publish")
	return "file://" + dir, in("git", "rev-parse", "HEAD")
}

func TestAModuleOutsideTheCheckoutEmbedsTheLibrary(t *testing.T) {
	url, commit := publish(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/module")); err != nil {
		t.Fatal(err)
	}
	in := inFolder(t, dir, "GOWORK=off", "GOPRIVATE="+modulePath, "GONOPROXY="+modulePath, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+url+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+modulePath)
	in("go", "mod", "init", "example.com/service")
	in("go", "get", modulePath+"@"+commit, "github.com/go-chi/chi/v5@v5.5.0", "github.com/gin-gonic/gin@v1.12.0", "github.com/labstack/echo/v4@v4.16.2")

	var want []string
	for _, router := range []string{"chi", "huma", "gin", "echo"} {
		want = append(want, router+` {"data":{"notes":{"a":{"id":"n1","by":"ada"},"b":{"id":"n2"}}}}`)
	}
	wantEqual(t, in("go", "run", "-mod=mod", "-tags=nomsgpack", "."), strings.Join(want, "\n"))
}

//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/skein-mcp/skein/e2e/programs"
)

var (
	installDir string // the folder that install.sh fills
	binary     string // skein
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "skein-e2e-")
	if err == nil {
		err = prepare(dir)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func prepare(dir string) (err error) {
	if installDir, err = programs.Install(context.Background(), "gitea", "python", "node", "npm"); err != nil {
		return fmt.Errorf("e2e/install.sh needs micromamba and npm: %w", err)
	}
	binary = filepath.Join(dir, "skein")
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/skein").CombinedOutput(); err != nil {
		return fmt.Errorf("building skein: %w\n%s", err, output)
	}
	return nil
}

func installed(path string) string { return filepath.Join(installDir, path) }

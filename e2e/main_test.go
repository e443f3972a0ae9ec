//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var (
	programs string // the folder that install.sh fills
	binary   string // skein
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

func prepare(dir string) error {
	install := exec.Command("./install.sh", "gitea", "python", "node", "npm")
	install.Stderr = os.Stderr
	folder, err := install.Output()
	if err != nil {
		return fmt.Errorf("e2e/install.sh, which needs micromamba and npm, failed: %w", err)
	}
	programs, binary = strings.TrimSpace(string(folder)), filepath.Join(dir, "skein")
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/skein").CombinedOutput(); err != nil {
		return fmt.Errorf("building skein: %w\n%s", err, output)
	}
	return nil
}

func installed(path string) string { return filepath.Join(programs, path) }

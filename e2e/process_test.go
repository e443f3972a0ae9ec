//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skein-mcp/skein/e2e/programs"
)

// patience turns a hang into a failure. No test measures time.
const patience = 3 * time.Minute

// command returns a program that is stopped when the test ends. It inherits
// none of the developer's settings, proxies or credentials.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 15 * time.Second
	return cmd
}

func skein(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return command(t, binary, args...)
}

// node finds the installed npm packages through NODE_PATH.
func node(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return withEnv(command(t, installed("node/bin/node"), args...), "NODE_PATH="+installed("npm/node_modules"))
}

func withEnv(cmd *exec.Cmd, variables ...string) *exec.Cmd {
	cmd.Env = append(cmd.Env, variables...)
	return cmd
}

type outcome struct {
	status         int
	stdout, stderr string
}

func run(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// output requires success and returns stdout, trimmed.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	got := run(t, cmd)
	if got.status != 0 {
		t.Fatalf("%s: exit status %d\n%s%s", cmd, got.status, got.stdout, got.stderr)
	}
	return strings.TrimSpace(got.stdout)
}

func install(t *testing.T, parts ...string) {
	t.Helper()
	if _, err := programs.Install(t.Context(), parts...); err != nil {
		t.Fatal(err)
	}
}

func freePort(t *testing.T) string {
	t.Helper()
	port, err := programs.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return port
}

// A process is a server running in the background.
type process struct{ *programs.Process }

func start(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p, err := programs.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	return logOnFailure(t, p)
}

// logOnFailure waits at the end of the test for a process, which t's context stops.
func logOnFailure(t *testing.T, p *programs.Process) *process {
	t.Cleanup(func() {
		<-p.Exited
		if log := p.String(); t.Failed() && log != "" {
			t.Logf("%s ended with:\n%s", p.Cmd.Path, log[max(0, len(log)-3000):])
		}
	})
	return &process{p}
}

func (p *process) await(t *testing.T, ready func() bool) {
	t.Helper()
	if err := p.Await(ready); err != nil {
		t.Fatal(err)
	}
}

var mcpURL = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/mcp`)

// listen starts skein on a free port and returns its address, with no path.
func listen(t *testing.T, cmd *exec.Cmd) (string, *process) {
	t.Helper()
	cmd.Args = append(cmd.Args, "--http", "127.0.0.1:0")
	p := start(t, cmd)
	p.await(t, func() bool { return mcpURL.MatchString(p.String()) })
	return mcpURL.FindStringSubmatch(p.String())[1], p
}

func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var v T
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("decoding %.500q: %v", text, err)
	}
	return v
}

func wantEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func wantContains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%.2000s\nlacks %s", got, part)
		}
	}
}

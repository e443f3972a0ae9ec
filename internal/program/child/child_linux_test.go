package child_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skein-mcp/skein/internal/program/child"
)

func init() {
	steps["die"] = func(string) error { return syscall.Kill(os.Getpid(), syscall.SIGKILL) }
	steps["ignore-term"] = func(string) error { //nolint:unparam // Every step has this type.
		signal.Ignore(syscall.SIGTERM)
		return nil
	}
	steps["tidy-on-term"] = func(string) error {
		asked := make(chan os.Signal, 1)
		signal.Notify(asked, syscall.SIGTERM)
		if err := steps["save"]("ready"); err != nil {
			return err
		}
		<-asked
		return write(os.Stdout, "tidied")
	}
	// The grandchild holds the pipes, and ignores a request to end. Its id is printed.
	steps["spawn"] = func(where string) error {
		cmd := exec.Command(os.Args[0], asChild, "ignore-term", "save:spawned", "await:never")
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: where == "apart"}
		if err := cmd.Start(); err != nil {
			return err
		}
		appears("spawned")
		return write(os.Stderr, strconv.Itoa(cmd.Process.Pid))
	}
}

func grandchild(t *testing.T, out child.Outcome) int {
	t.Helper()
	pid, err := strconv.Atoi(string(out.Stderr))
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

// isRunning takes a zombie for ended, since a container may have nothing to reap it.
func isRunning(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestASignalIsAStatusAbove128(t *testing.T) {
	if out := run(t, doing(t, "die", "await:never")); out.Status != 137 {
		t.Errorf("the status is %d", out.Status)
	}
}

func TestACancelledProgramMayTidyUp(t *testing.T) {
	if out := cancelWhenReady(t, doing(t, "tidy-on-term")); string(out.Stdout) != "tidied" {
		t.Errorf("it printed %q", out.Stdout)
	}
}

func TestTheWholeGroupEndsHoweverTheRunDoes(t *testing.T) {
	flooding := doing(t, "spawn", "flood")
	flooding.MaxStdout = 10
	flooded, _ := child.Run(t.Context(), flooding)
	for how, out := range map[string]child.Outcome{
		"an exit":         run(t, doing(t, "spawn")),
		"cancelling":      cancelWhenReady(t, doing(t, "spawn", "ignore-term", "save:ready", "await:never")),
		"too much output": flooded,
	} {
		pid := grandchild(t, out)
		for deadline := time.Now().Add(patience / 4); isRunning(pid); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the grandchild outlived %s", how)
			}
		}
	}
}

func TestAProcessThatLeftTheGroupCannotHangTheRun(t *testing.T) {
	out := run(t, doing(t, "spawn:apart", "say:done"))
	pid := grandchild(t, out)
	if !isRunning(pid) {
		t.Fatal("the run waited for it")
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil || string(out.Stdout) != "done" {
		t.Errorf("it printed %q: %v", out.Stdout, err)
	}
}

func TestASandboxGivesEachFolderItsRights(t *testing.T) {
	if err := child.CheckSandbox(); err != nil {
		t.Skip(err)
	}
	readable, writable, unlisted := t.TempDir(), t.TempDir(), t.TempDir()
	for _, dir := range []string{readable, writable, unlisted} {
		if err := os.WriteFile(filepath.Join(dir, "old"), []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for step, allowed := range map[string]bool{
		"read:" + readable + "/old": true, "save:" + readable + "/new": false,
		"read:" + writable + "/old": true, "save:" + writable + "/new": true,
		"read:" + unlisted + "/old": false, "save:" + unlisted + "/new": false,
	} {
		spec := doing(t, step)
		spec.Sandbox = &child.Sandbox{Read: []string{spec.Path, "/usr", "/lib", "/lib64", "/nix/store", readable}, Data: []string{os.DevNull, writable}}
		out := run(t, spec)
		if refused := strings.Contains(string(out.Stderr), "permission denied"); refused == allowed || (out.Status == 0) != allowed {
			t.Errorf("%s gave %d and %q", step, out.Status, out.Stderr)
		}
	}
	if _, err := os.ReadFile(filepath.Join(unlisted, "old")); err != nil {
		t.Errorf("the sandbox holds the parent too: %v", err)
	}
}

package child_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skein-mcp/skein/internal/program/child"
)

// asChild, as the first argument, makes the test binary the program that is run.
const asChild = "-be-child"

// steps are what that program can do. Each further argument is "step" or "step:text".
var steps = map[string]func(text string) error{
	"say":  func(text string) error { return write(os.Stdout, text) },
	"warn": func(text string) error { return write(os.Stderr, text) },
	"env":  func(string) error { return write(os.Stdout, strings.Join(os.Environ(), "\n")) },
	"save": func(path string) error { return os.WriteFile(path, []byte("saved"), 0o600) },
	"read": func(path string) error {
		content, err := os.ReadFile(path)
		return errors.Join(err, write(os.Stdout, string(content)))
	},
	"echo": func(string) error {
		_, err := io.Copy(os.Stdout, os.Stdin)
		return err
	},
	"flood": func(string) (err error) {
		for err == nil {
			err = write(os.Stdout, strings.Repeat("x", 1000))
		}
		return err
	},
	"chatter": func(lines string) (err error) {
		n, err := strconv.Atoi(lines)
		for i := 0; i < n && err == nil; i++ {
			err = write(os.Stderr, fmt.Sprintln("line", i))
		}
		return err
	},
	"await": func(path string) error {
		if !appears(path) {
			return fs.ErrNotExist
		}
		return nil
	},
	"exit": func(status string) error {
		n, err := strconv.Atoi(status)
		if err == nil {
			syscall.Exit(n)
		}
		return err
	},
}

func write(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}

// patience bounds every wait, so that a failing test leaves nothing running for long.
const patience = 20 * time.Second

func appears(path string) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return true
		}
	}
	return false
}

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != asChild {
		os.Exit(m.Run())
	}
	for _, step := range os.Args[2:] {
		name, text, _ := strings.Cut(step, ":")
		if err := steps[name](text); err != nil {
			fmt.Fprintln(os.Stderr, err)
			syscall.Exit(1)
		}
	}
	// On any other way out the race detector sleeps for a second.
	syscall.Exit(0)
}

// doing returns a run of the given steps, in a folder of its own.
func doing(t *testing.T, steps ...string) child.Spec {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return child.Spec{Path: self, Args: append([]string{asChild}, steps...), Dir: t.TempDir()}
}

func run(t *testing.T, spec child.Spec) child.Outcome {
	t.Helper()
	out, err := child.Run(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// cancelWhenReady runs a program until it has saved the file "ready".
func cancelWhenReady(t *testing.T, spec child.Spec) child.Outcome {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		appears(filepath.Join(spec.Dir, "ready"))
		cancel()
	}()
	began := time.Now()
	out, err := child.Run(ctx, spec)
	if !errors.Is(err, context.Canceled) || time.Since(began) >= patience {
		t.Fatalf("after %s the error is %v", time.Since(began), err)
	}
	return out
}

func TestAnyExitStatusComesWithBothOutputsAndNoError(t *testing.T) {
	for _, status := range []int{0, 1, 3, 255} {
		out := run(t, doing(t, "say:result", "warn:remark", "exit:"+strconv.Itoa(status)))
		if out.Status != status || string(out.Stdout) != "result" || string(out.Stderr) != "remark" {
			t.Errorf("status %d gave %d, %q and %q", status, out.Status, out.Stdout, out.Stderr)
		}
	}
}

func TestArgumentsArriveAsTheyAre(t *testing.T) {
	const text = `a  b; "c" 'd' $HOME * \ é` + "\n"
	if out := run(t, doing(t, "say:"+text)); string(out.Stdout) != text {
		t.Errorf("it got %q", out.Stdout)
	}
}

func TestTheProgramRunsInItsFolder(t *testing.T) {
	spec := doing(t, "save:made")
	run(t, spec)
	if content, err := os.ReadFile(filepath.Join(spec.Dir, "made")); string(content) != "saved" {
		t.Errorf("the file has %q: %v", content, err)
	}
}

func TestAMissingProgramIsAnError(t *testing.T) {
	spec := doing(t)
	spec.Path = filepath.Join(spec.Dir, "missing.exe")
	if _, err := child.Run(t.Context(), spec); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the error is %v", err)
	}
}

func TestTheEnvironmentIsOnlyWhatIsGiven(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Go adds SYSTEMROOT to every environment")
	}
	t.Setenv("OF_THE_SERVER", "private")
	for _, env := range [][]string{nil, {"A=1", "B=two words"}} {
		spec := doing(t, "env")
		spec.Env = env
		if got, want := string(run(t, spec).Stdout), strings.Join(env, "\n"); got != want {
			t.Errorf("it got %q, want %q", got, want)
		}
	}
}

func TestStdinIsTheTextAndThenEnds(t *testing.T) {
	for _, text := range []string{"", "one line", strings.Repeat("more than a pipe holds\n", 20_000)} {
		spec := doing(t, "echo")
		spec.Stdin = text
		if out := run(t, spec); string(out.Stdout) != text {
			t.Errorf("%d bytes came back as %d", len(text), len(out.Stdout))
		}
	}
}

func TestAProgramNeedNotReadItsStdin(t *testing.T) {
	spec := doing(t, "say:done")
	spec.Stdin = strings.Repeat("x", 1<<20)
	if out := run(t, spec); out.Status != 0 || string(out.Stdout) != "done" {
		t.Errorf("it gave %d and %q", out.Status, out.Stdout)
	}
}

func TestStdoutIsBounded(t *testing.T) {
	for step, want := range map[string]error{"say:12345": nil, "say:123456": child.ErrTooMuchOutput, "flood": child.ErrTooMuchOutput} {
		spec := doing(t, "warn:stderr does not count", step)
		spec.MaxStdout = 5
		if out, err := child.Run(t.Context(), spec); !errors.Is(err, want) || len(out.Stdout) > 6 {
			t.Errorf("%s gave %d bytes and %v", step, len(out.Stdout), err)
		}
	}
}

func TestMuchStderrIsCutToItsLastWholeLines(t *testing.T) {
	const lines = 30_000
	kept := string(run(t, doing(t, "chatter:"+strconv.Itoa(lines))).Stderr)
	var want strings.Builder
	for i := lines - strings.Count(kept, "\n"); i < lines; i++ {
		fmt.Fprintln(&want, "line", i)
	}
	if kept != want.String() || len(kept) < 16<<10 || len(kept) > 64<<10 {
		t.Errorf("it kept %d bytes, from %.40q", len(kept), kept)
	}
}

func TestCancellingKeepsWhatWasPrinted(t *testing.T) {
	out := cancelWhenReady(t, doing(t, "say:so far", "warn:working", "save:ready", "await:never"))
	if string(out.Stdout) != "so far" || string(out.Stderr) != "working" {
		t.Errorf("it gave %q and %q", out.Stdout, out.Stderr)
	}
}

func TestADeadlineEndsTheProgram(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := child.Run(ctx, doing(t, "await:never")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the error is %v", err)
	}
}

func TestNothingStartsOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	spec := doing(t)
	spec.Path = filepath.Join(spec.Dir, "missing.exe") // To start it would give another error.
	if _, err := child.Run(ctx, spec); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

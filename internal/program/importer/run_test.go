package importer

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/cobra"
)

// TestMain lets the test binary stand in for the program that is imported.
func TestMain(m *testing.M) {
	switch role := os.Args[min(1, len(os.Args)-1)]; role {
	case "hang":
		time.Sleep(time.Hour)
	case "flood":
		for {
			fmt.Println(strings.Repeat("x", 4096))
		}
	case "tell":
		input, _ := io.ReadAll(os.Stdin)
		dir, _ := os.Getwd()
		fmt.Printf("input %q in %s with %q", input, filepath.Base(dir), os.Environ())
	case "--help", "help", "__complete", "add", "raw":
		_ = cobraProgram().Execute()
	default:
		os.Exit(m.Run())
	}
	syscall.Exit(0) // The race detector would sleep for a second at any other exit.
}

// cobraProgram's verbs print no usage, so one that ran would be missed by the import.
func cobraProgram() *cobra.Command {
	ran := func(*cobra.Command, []string) { fmt.Println("ran") }
	root := &cobra.Command{Use: "notes"}
	add := &cobra.Command{Use: "add", Short: "Add", Run: ran}
	add.Flags().String("title", "", "the title")
	add.Flags().String("store", filepath.Join(os.Getenv("HOME"), "notes"), "where")
	_ = add.MarkFlagRequired("title")
	root.AddCommand(add, &cobra.Command{Use: "raw", Short: "Parses no flags", DisableFlagParsing: true, Run: ran})
	return root
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARealCobraProgramRunsNoVerb(t *testing.T) {
	if !linksCobra(self(t)) || linksCobra("run_test.go") {
		t.Error("cobra is not told from its absence")
	}
	m, err := Import(t.Context(), []string{self(t)}, Options{Getenv: os.Getenv, Say: t.Logf})
	if err != nil {
		t.Fatal(err)
	}
	if len(m.Commands) != 2 || m.Commands[1].Name != "raw" {
		t.Fatalf("got %+v", m.Commands)
	}
	if store, title := m.Commands[0].Flags[0], m.Commands[0].Flags[1]; !title.Required || store.Required || store.Default != "" {
		t.Errorf("got %+v and %+v", store, title)
	}
}

func TestARunIsBoundedAndSeesNoSecret(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("NOTES_TOKEN", "secret")
	r := newRunner(self(t), nil, dir, true, os.Getenv)
	got, err := r.run(t.Context(), "tell")
	if err != nil || !strings.HasPrefix(got.stdout, `input "" in `+filepath.Base(dir)) || strings.Contains(got.stdout, "NOTES_TOKEN") || !strings.Contains(got.stdout, "NO_COLOR=1") {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := r.run(t.Context(), "flood"); err == nil || !strings.Contains(err.Error(), "printed more than") {
		t.Errorf("a flood gave %v", err)
	}
	r.timeout = 50 * time.Millisecond
	if _, err := r.run(t.Context(), "hang"); err == nil || !strings.Contains(err.Error(), "did not end") {
		t.Errorf("a hang gave %v", err)
	}
}

func TestPathsBecomeAbsolute(t *testing.T) {
	script, _ := filepath.Abs("run_test.go")
	if named, _, err := locate([]string{self(t), "run_test.go", "testdata"}); err != nil || named[1] != script || named[2] != "testdata" {
		t.Errorf("got %q, %v", named, err)
	}
}

package command_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain makes the test binary the program that the manifests describe.
func TestMain(m *testing.M) {
	if os.Getenv("BE_CHILD") == "" {
		os.Exit(runWithOwnCache(m))
	}
	if err := act(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// On any other way out the race detector sleeps for a second, and behind the wall
	// it cannot read the GORACE that would stop it.
	syscall.Exit(0)
}

func runWithOwnCache(m *testing.M) int {
	cache, err := os.MkdirTemp("", "cache")
	if err != nil || os.Setenv("XDG_CACHE_HOME", cache) != nil {
		return 1
	}
	defer func() { _ = os.RemoveAll(cache) }()
	return m.Run()
}

// act prints its arguments, unless they are "do" and steps such as "say:hello".
func act(args []string) error {
	if slices.Contains(args, "runs") {
		return printRuns(args)
	}
	at := slices.Index(args, "do")
	if at < 0 {
		return json.NewEncoder(os.Stdout).Encode(args)
	}
	for _, step := range args[at+1:] {
		verb, text, _ := strings.Cut(step, ":")
		if plain, err := strconv.Unquote(`"` + text + `"`); err == nil {
			text = plain
		}
		if err := perform(verb, text, args); err != nil {
			return err
		}
	}
	return nil
}

func perform(verb, text string, args []string) (err error) {
	n, _ := strconv.Atoi(text)
	switch verb {
	case "say":
		fmt.Print(text)
	case "warn":
		fmt.Fprint(os.Stderr, text)
	case "args":
		fmt.Fprint(os.Stderr, strings.Join(args[:slices.Index(args, "--")], " "))
	case "env":
		fmt.Print(strings.Join(os.Environ(), "\n"))
	case "stdin":
		_, err = io.Copy(os.Stdout, os.Stdin)
	case "read":
		var content []byte
		content, err = os.ReadFile(os.ExpandEnv(text))
		fmt.Print(string(content))
	case "search": // It prints all that it can read under a folder, and the names.
		err = filepath.WalkDir(text, func(name string, _ os.DirEntry, _ error) error {
			content, _ := os.ReadFile(name)
			fmt.Printf("%s %+q\n", name, content)
			return nil
		})
	case "write":
		name, content, _ := strings.Cut(os.ExpandEnv(text), "=")
		if err = os.MkdirAll(filepath.Dir(name), 0o700); err == nil {
			err = os.WriteFile(name, []byte(content), 0o600)
		}
	case "backdate":
		err = os.Chtimes(text, time.Unix(1, 0), time.Unix(1, 0))
	case "await":
		for _, err := os.Stat(text); err != nil; _, err = os.Stat(text) {
			time.Sleep(time.Millisecond)
		}
	case "flood":
		for err == nil {
			_, err = fmt.Print(strings.Repeat("x", 1000))
		}
	case "chatter":
		for i := range n {
			fmt.Fprintln(os.Stderr, "line", i)
		}
	case "linger":
		signal.Ignore(syscall.SIGTERM)
		if err = os.WriteFile("pid.new", []byte(strconv.Itoa(os.Getpid())), 0o600); err == nil {
			err = os.Rename("pid.new", "pid")
		}
		time.Sleep(20 * time.Second)
	case "spawn":
		cmd := exec.Command(os.Args[0], "do", "linger")
		if cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr; text == "apart" {
			cmd.SysProcAttr = apart()
		}
		err = cmd.Start()
	case "exit":
		os.Exit(n)
	}
	return err
}

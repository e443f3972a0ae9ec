package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/skein-mcp/skein/bench/corpus/check"
)

// workerVariable holds a worker's settings, and marks a process as one.
const workerVariable = "SKEIN_CORPUS_WORKER"

type settings struct {
	Modules, Binary string
	MemoryMB        int
}

// work checks each description named on stdin, and writes its outcome to stdout.
func work(encoded string) error {
	var s settings
	if err := json.Unmarshal([]byte(encoded), &s); err != nil {
		return err
	}
	// The validator would fetch a remote schema with the default transport.
	http.DefaultTransport = offline{}
	go boundMemory(int64(s.MemoryMB) << 20)
	js, err := startGraphQLJS(s.Modules)
	if err != nil {
		return err
	}
	defer js.stop()
	checker := check.New(check.Options{ValidateSDL: js.validate, PrintSDL: s.printSDL})
	defer checker.Close()
	names, out := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	for names.Scan() {
		outcome, err := checker.Check(context.Background(), filepath.Join(s.Modules, names.Text()))
		if err != nil {
			return fmt.Errorf("%s: %w", names.Text(), err)
		}
		outcome.Name = names.Text()
		if err := out.Encode(outcome); err != nil {
			return err
		}
	}
	return names.Err()
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("the corpus check fetches nothing")
}

// printSDL runs the binary with none of the user's SKEIN_ variables.
func (s settings) printSDL(path, baseURL string) (string, error) {
	cmd := exec.Command(s.Binary, "schema", "--openapi", path, "--base-url", baseURL, "--allow-write")
	cmd.Env = []string{"GOMAXPROCS=1"}
	sdl, err := cmd.Output()
	return string(sdl), err
}

// boundMemory trades memory for less collecting, and ends the worker at the limit.
func boundMemory(limit int64) {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(limit * 3 / 4)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(time.Second) {
		if metrics.Read(live); live[0].Value.Uint64() > uint64(limit) {
			exit(false, errors.New("a worker needs more than -memory allows"))
		}
	}
}

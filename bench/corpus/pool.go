package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skein-mcp/skein/bench/corpus/check"
	"github.com/skein-mcp/skein/bench/corpus/spec"
)

// A pool checks descriptions in worker processes, so that a crash, a hang or a
// want of memory costs only one description.
type pool struct {
	settings settings
	timeout  time.Duration
}

// run calls record from several goroutines.
func (p *pool) run(ctx context.Context, workers int, jobs []job, record func(job, *check.Outcome) error) error {
	queue := make(chan job, len(jobs))
	for _, j := range jobs {
		queue <- j
	}
	close(queue)
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error {
			for len(queue) > 0 {
				if err := p.serve(ctx, queue, record); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// serve feeds one worker until the queue is empty or the worker is lost.
func (p *pool) serve(ctx context.Context, queue <-chan job, record func(job, *check.Outcome) error) error {
	w, err := p.start(ctx)
	if err != nil {
		return err
	}
	defer w.stop()
	for j := range queue {
		outcome, err := w.check(j, p.timeout)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return record(j, p.unfinished(j, err))
		}
		if err := record(j, outcome); err != nil {
			return err
		}
	}
	return nil
}

// unfinished counts a description and its operations as failing every check.
func (p *pool) unfinished(j job, cause error) *check.Outcome {
	outcome := &check.Outcome{
		Name: j.name, Counts: map[check.Count]int{check.Descriptions: 1},
		Findings: []check.Finding{{Party: check.Skein, Kind: "the check crashed, or ran out of time or memory", Detail: cause.Error()}},
	}
	content, _ := os.ReadFile(filepath.Join(p.settings.Modules, j.name)) // If unreadable, it has no operations.
	if doc, err := spec.Parse(content); err == nil {
		outcome.Counts[check.Operations] = len(doc.Operations())
	}
	return outcome
}

type process struct {
	cmd      *exec.Cmd
	names    io.WriteCloser
	outcomes *json.Decoder
}

func (p *pool) start(ctx context.Context) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &process{cmd: exec.CommandContext(ctx, self)}
	w.cmd.Env = append(os.Environ(), workerVariable+"="+string(spec.EncodeJSON(p.settings)), "GOMAXPROCS=1")
	w.cmd.Stderr = os.Stderr
	if w.names, err = w.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := w.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.outcomes = json.NewDecoder(stdout)
	return w, w.cmd.Start()
}

func (w *process) check(j job, timeout time.Duration) (*check.Outcome, error) {
	timer := time.AfterFunc(timeout, func() { _ = w.cmd.Process.Kill() }) // It may have just ended.
	var outcome check.Outcome
	_, err := fmt.Fprintln(w.names, j.name)
	if err == nil {
		err = w.outcomes.Decode(&outcome)
	}
	if !timer.Stop() {
		return nil, fmt.Errorf("it took longer than -timeout %s", timeout)
	}
	if err != nil {
		return nil, fmt.Errorf("the worker ended: %w", err)
	}
	return &outcome, nil
}

// stop ends the worker's input, which ends the worker. If it failed, it has said why.
func (w *process) stop() {
	_ = w.names.Close()
	_ = w.cmd.Wait()
}

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/skein-mcp/skein/bench/corpus/check"
)

// plainInterval is the time between lines of progress when there is no terminal.
const plainInterval = 15 * time.Second

// A recorder gathers outcomes and shows progress. It is safe for concurrent use.
type recorder struct {
	mu     sync.Mutex
	report *report
	out    *os.File

	// Progress is in bytes of description, which is nearer to time than a count is.
	bar        *progressbar.ProgressBar
	isTerminal bool
	jobs       int
	lastLine   time.Time
}

func newRecorder(jobs []job, out string) (r *recorder, err error) {
	r = &recorder{report: newReport(), jobs: len(jobs), isTerminal: term.IsTerminal(int(os.Stderr.Fd()))}
	var total int64
	for _, j := range jobs {
		total += j.size
	}
	if r.isTerminal {
		r.bar = progressbar.DefaultBytes(total, "checking")
	} else {
		r.bar = progressbar.DefaultBytesSilent(total)
	}
	r.out, err = os.Create(cmp.Or(out, os.DevNull))
	return r, err
}

func (r *recorder) record(j job, outcome *check.Outcome) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.add(outcome)
	done := r.report.counts[check.Descriptions]
	status := fmt.Sprintf("%d/%d descriptions, %d operations", done, r.jobs, r.report.counts[check.Operations])
	r.bar.Describe(status)
	if err := r.bar.Add64(j.size); err != nil {
		return err
	}
	if !r.isTerminal && (done == r.jobs || time.Since(r.lastLine) >= plainInterval) {
		state := r.bar.State()
		fmt.Fprintf(os.Stderr, "%3.0f%% %s, %.0f s\n", 100*state.CurrentPercent, status, time.Since(r.report.started).Seconds())
		r.lastLine = time.Now()
	}
	return json.NewEncoder(r.out).Encode(outcome)
}

func (r *recorder) close() error { return r.out.Close() }

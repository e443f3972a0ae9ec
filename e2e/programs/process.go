// Package programs installs and starts the real programs that the end-to-end tests
// and the benchmarks share. The working directory must be e2e or bench.
package programs

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
)

// patience turns a hang into a failure.
const patience = 3 * time.Minute

// Install runs install.sh for the parts, and returns the folder that holds them.
func Install(ctx context.Context, parts ...string) (string, error) {
	return Output(exec.CommandContext(ctx, "../e2e/install.sh", parts...))
}

// Output requires success and returns stdout, trimmed.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// FreePort returns a port of 127.0.0.1 on which nothing listens.
func FreePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// A Process is a server running in the background.
type Process struct {
	Cmd    *exec.Cmd
	Exited chan struct{}

	mu  sync.Mutex
	log bytes.Buffer // stderr, and stdout unless the caller took it
}

// Start starts a command that [exec.CommandContext] made.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{Cmd: cmd, Exited: make(chan struct{})}
	cmd.Stderr = p
	if cmd.Stdout == nil {
		cmd.Stdout = p
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // The status is in cmd.ProcessState.
		close(p.Exited)
	}()
	return p, nil
}

// StartServer is [Start], but returns only once the process is ready. It stops one
// that never is.
func StartServer(cmd *exec.Cmd, ready func(*Process) bool) (*Process, error) {
	p, err := Start(cmd)
	if err != nil {
		return nil, err
	}
	if err := p.Await(func() bool { return ready(p) }); err != nil {
		p.Stop()
		return nil, fmt.Errorf("%w\n%s", err, p)
	}
	return p, nil
}

func (p *Process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(b)
}

// String returns what the process has logged so far.
func (p *Process) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// Await polls until ready, and fails if the process ends first.
func (p *Process) Await(ready func() bool) error {
	deadline := time.After(patience)
	for !ready() {
		select {
		case <-p.Exited:
			return fmt.Errorf("%s ended before it was ready", p.Cmd)
		case <-deadline:
			return fmt.Errorf("%s never became ready", p.Cmd)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// Stop cancels the command, and waits for its end.
func (p *Process) Stop() {
	_ = p.Cmd.Cancel() // It may have ended already.
	<-p.Exited
}

//go:build unix

package child

import (
	"os"
	"syscall"
)

// ownGroup asks for a whole session, so that a program cannot prompt on our terminal.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// A group is a program and those that it started. It may have ended, so signals
// to it may fail.
type group int

func groupOf(p *os.Process) group { return group(p.Pid) }

func (g group) interrupt() { _ = syscall.Kill(-int(g), syscall.SIGTERM) }
func (g group) kill()      { _ = syscall.Kill(-int(g), syscall.SIGKILL) }
func (g group) release()   {}

func status(state *os.ProcessState) int {
	if state != nil {
		if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
			return 128 + int(wait.Signal())
		}
	}
	return state.ExitCode()
}

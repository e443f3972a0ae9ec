package child

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// A group is a program and, if a job could be made for it, those that it started.
type group struct {
	process *os.Process
	job     windows.Handle
}

func groupOf(p *os.Process) group {
	job, err := windows.CreateJobObject(nil, nil)
	if err == nil {
		_ = p.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	}
	return group{p, job}
}

func (g group) interrupt() { g.kill() }

func (g group) kill() {
	_ = windows.TerminateJobObject(g.job, 1)
	_ = g.process.Kill()
}

func (g group) release() { _ = windows.CloseHandle(g.job) }

func status(state *os.ProcessState) int { return state.ExitCode() }

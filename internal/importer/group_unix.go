//go:build unix

package importer

import (
	"os/exec"
	"syscall"
)

// runInGroup runs cmd with no terminal to prompt on, and ends all that it started
// if it is cancelled.
func runInGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd.Run()
}

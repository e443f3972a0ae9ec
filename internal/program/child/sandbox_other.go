//go:build !linux

package child

import (
	"errors"
	"os/exec"
)

// CheckSandbox returns why a [Sandbox] cannot be used here, or nil.
func CheckSandbox() error { return errors.New("only Linux has it") }

func start(cmd *exec.Cmd, _ *Sandbox) error { return cmd.Start() }

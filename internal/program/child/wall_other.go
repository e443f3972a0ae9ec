//go:build !linux

package child

import (
	"errors"
	"os/exec"
)

// Walls returns why a [Wall] cannot be used here, or nil.
func Walls() error { return errors.New("only Linux has it") }

func start(cmd *exec.Cmd, _ *Wall) error { return cmd.Start() }

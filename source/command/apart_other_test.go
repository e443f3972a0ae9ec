//go:build !linux

package command_test

import "syscall"

func apart() *syscall.SysProcAttr { return nil }

//go:build !unix

package importer

import "os/exec"

func runInGroup(cmd *exec.Cmd) error { return cmd.Run() }

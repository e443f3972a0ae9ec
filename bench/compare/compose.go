package main

import (
	"os"
	"os/exec"
)

// measureCompose leaves the work to the program that seeds a Gitea.
func measureCompose(b *bench, r *report) error {
	args := []string{"run", "./compose"}
	if r.write {
		args = append(args, "-page", page)
	}
	cmd := exec.CommandContext(b.ctx, "go", append(args, "questions")...)
	cmd.Stdout, cmd.Stderr = r.out, os.Stderr
	return cmd.Run()
}

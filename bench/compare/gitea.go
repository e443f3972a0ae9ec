package main

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

// giteaDescription takes the description out of the Gitea that the end-to-end
// tests use, and returns the path of a copy.
func (b *bench) giteaDescription() (string, error) {
	programs, err := output(exec.CommandContext(b.ctx, "../e2e/install.sh", "gitea"))
	if err != nil {
		return "", err
	}
	owner, err := unprivileged()
	if err != nil {
		return "", err
	}
	home := os.TempDir() // Gitea writes nothing there, but must be able to enter it.
	view := exec.CommandContext(b.ctx, filepath.Join(strings.TrimSpace(string(programs)), "gitea/bin/gitea"),
		"--work-path", home, "embedded", "view", "templates/swagger/v1_json.tmpl")
	view.Dir, view.Env = home, []string{"HOME=" + home, "USER=gitea", "PATH=/usr/bin:/bin"}
	view.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
	template, err := output(view)
	if err != nil {
		return "", err
	}
	// The template's only blanks are the version and a prefix of the base path.
	path := filepath.Join(b.dir, "gitea.json")
	return path, os.WriteFile(path, regexp.MustCompile(`\{\{\.\w+\}\}`).ReplaceAll(template, nil), 0o600)
}

// unprivileged returns the user nobody if this process is root, as which Gitea
// does not run, and otherwise nil.
func unprivileged() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(nobody.Gid, 10, 32)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

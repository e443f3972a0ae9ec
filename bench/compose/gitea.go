package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const admin = "tester"

const giteaConfig = `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]d
ROOT_URL = http://127.0.0.1:%[1]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// A gitea is a server on loopback with a folder of its own.
type gitea struct {
	base, authorization string

	bin, dir string
	owner    *syscall.Credential
	server   *exec.Cmd
}

// startGitea starts the Gitea that the end-to-end tests use, with one user, an
// administrator. The caller must stop it, even after an error.
func startGitea(ctx context.Context) (*gitea, error) {
	g := &gitea{}
	programs, err := output(exec.CommandContext(ctx, "../e2e/install.sh", "gitea"))
	if err != nil {
		return g, err
	}
	if err := g.prepare(programs); err != nil {
		return g, err
	}
	var token string
	for _, args := range []string{
		"migrate",
		"admin user create --admin --random-password --must-change-password=false --email tester@example.com --username " + admin,
		"admin user generate-access-token --scopes all --raw --username " + admin,
	} {
		if token, err = output(g.command(ctx, strings.Fields(args)...)); err != nil {
			return g, err
		}
	}
	g.authorization, g.server = "token "+token, g.command(ctx, "web")
	if err := g.server.Start(); err != nil {
		return g, err
	}
	return g, await(ctx, "Gitea to start", func() bool {
		resp, err := http.Get(g.base + "/api/v1/version")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
}

// prepare makes the server's folder. Gitea refuses to run as root, so for root
// the folder and the process are nobody's.
func (g *gitea) prepare(programs string) error {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := ln.Addr().(*net.TCPAddr)
	g.base, g.bin = "http://"+address.String(), filepath.Join(programs, "gitea/bin")
	if g.dir, err = os.MkdirTemp(programs, "run-"); err != nil {
		return errors.Join(err, ln.Close())
	}
	config := filepath.Join(g.dir, "app.ini")
	err = errors.Join(ln.Close(), os.WriteFile(config, fmt.Appendf(nil, giteaConfig, address.Port), 0o600))
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	g.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return errors.Join(uidErr, gidErr, os.Chown(g.dir, uid, gid), os.Chown(config, uid, gid))
}

func (g *gitea) command(ctx context.Context, args ...string) *exec.Cmd {
	args = append([]string{"--work-path", g.dir, "--config", filepath.Join(g.dir, "app.ini")}, args...)
	cmd := exec.CommandContext(ctx, filepath.Join(g.bin, "gitea"), args...)
	cmd.Dir, cmd.SysProcAttr = g.dir, &syscall.SysProcAttr{Credential: g.owner}
	cmd.Env = []string{"HOME=" + g.dir, "USER=gitea", "PATH=" + g.bin + ":/usr/bin:/bin"}
	return cmd
}

func (g *gitea) description() string { return g.base + "/swagger.v1.json" }

// stop ends the server and removes its data, neither of which is wanted again.
func (g *gitea) stop() {
	if g.server != nil && g.server.Process != nil {
		_ = g.server.Process.Kill()
		_ = g.server.Wait()
	}
	if g.dir != "" {
		_ = os.RemoveAll(g.dir)
	}
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func await(ctx context.Context, what string, isDone func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for !isDone() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, ctx.Err())
		case <-time.After(200 * time.Millisecond):
		}
	}
	return nil
}

//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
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

	"github.com/jackc/pgx/v5"
)

//go:embed postgraphile.cjs
var postgraphile string

const token = "bench"

func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGINT) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd.Path, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// start runs a server until stop is called, and returns once ready gives no error.
func start(cmd *exec.Cmd, ready func() error) (stop func(), err error) {
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	stop = func() { _, _ = cmd.Cancel(), cmd.Wait() } // It ends by a signal.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if err = ready(); err == nil {
			return stop, nil
		} else if errors.Is(err, context.Canceled) {
			break
		}
	}
	stop()
	return nil, fmt.Errorf("%s did not start: %w\n%s", cmd.Path, err, &log)
}

func freePort() (string, error) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(ln.Addr().String())
	return port, errors.Join(err, ln.Close())
}

// startPostgres runs it as nobody for root, which it refuses.
func (b *bench) startPostgres(ctx context.Context) (stop func(), err error) {
	var owner *syscall.Credential
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		if err != nil {
			return nil, err
		}
		uid, uidErr := strconv.Atoi(nobody.Uid)
		gid, gidErr := strconv.Atoi(nobody.Gid)
		if err := errors.Join(uidErr, gidErr, os.Chown(b.dir, uid, gid)); err != nil {
			return nil, err
		}
		owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	program := func(name string, args ...string) *exec.Cmd {
		cmd := command(ctx, filepath.Join(b.postgres, name), append(args, "-D", filepath.Join(b.dir, "data"))...)
		cmd.Dir, cmd.SysProcAttr = b.dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	if _, err := output(program("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")); err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	b.server = "postgres://postgres@127.0.0.1:" + port + "/"
	// Skein turns jit off for itself, so the others get that too.
	cmd := program("postgres", "-p", port, "-h", "127.0.0.1", "-k", "", "-c", "fsync=off", "-c", "shared_buffers=512MB", "-c", "jit=off",
		"-c", "autovacuum=off", "-c", "wal_level=minimal", "-c", "max_wal_senders=0")
	return start(cmd, func() error { return execute(ctx, b.server+"postgres", "SELECT 1") })
}

func execute(ctx context.Context, url string, scripts ...string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for _, script := range scripts {
		if _, err := conn.Exec(ctx, script); err != nil {
			return err
		}
	}
	return nil
}

// An endpoint is a running GraphQL server.
type endpoint struct {
	url  string
	pid  int
	stop func()
}

func (b *bench) startSkein(ctx context.Context, dsn string) (*endpoint, error) {
	return startEndpoint(ctx, func(port string) *exec.Cmd {
		cmd := command(ctx, b.binary, "serve", "--sql", dsn, "--http", "127.0.0.1:"+port, "--output-dir", filepath.Join(b.dir, "output"))
		cmd.Env = []string{"SKEIN_BEARER_TOKEN=" + token, "HOME=" + b.dir}
		return cmd
	})
}

func (b *bench) startPostGraphile(ctx context.Context, dsn string) (*endpoint, error) {
	return startEndpoint(ctx, func(port string) *exec.Cmd {
		cmd := command(ctx, b.node, "-e", postgraphile)
		cmd.Env = []string{"NODE_PATH=" + b.modules, "NODE_ENV=production", "GRAPHILE_ENV=production", "DSN=" + dsn, "PORT=" + port}
		return cmd
	})
}

func startEndpoint(ctx context.Context, program func(port string) *exec.Cmd) (*endpoint, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	cmd, e := program(port), &endpoint{url: "http://127.0.0.1:" + port + "/graphql"}
	e.stop, err = start(cmd, func() error {
		_, err := e.ask(ctx, "{ __typename }", 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	e.pid = cmd.Process.Pid
	return e, nil
}

var client = &http.Client{Transport: &http.Transport{DisableCompression: true}}

func (e *endpoint) ask(ctx context.Context, query string, shelf int) ([]byte, error) {
	body := fmt.Sprintf(`{"query":%q,"variables":{"shelf":%d}}`, query, shelf)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	return reply, cmp.Or(err, failure(query, reply))
}

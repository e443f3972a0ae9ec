//go:build unix

package main

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/skein-mcp/skein/e2e/programs"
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
	port, err := programs.FreePort()
	if err != nil {
		return nil, err
	}
	e := &endpoint{url: "http://127.0.0.1:" + port + "/graphql"}
	server, err := programs.StartServer(program(port), func(*programs.Process) bool {
		_, err := e.ask(ctx, "{ __typename }", 0)
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	e.pid, e.stop = server.Cmd.Process.Pid, server.Stop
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

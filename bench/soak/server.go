package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/skein-mcp/skein/bench/internal/setup"
	"github.com/skein-mcp/skein/e2e/programs"
)

// callTimeout is the server's, which a stall outlasts.
const callTimeout = 2 * time.Second

// A server is the binary, running.
type server struct {
	url, metrics string
	stop         func()
}

var announcement = regexp.MustCompile(`http://\S+/mcp`)

func startServer(ctx context.Context, api, store string) (*server, error) {
	binary, err := setup.Binary()
	if err != nil {
		return nil, err
	}
	port, err := programs.FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "skein-soak-")
	if err != nil {
		return nil, err
	}
	// The rate is never reached, but has every request counted. The quota is, so that
	// results are evicted. Idempotency-Key is what lets net/http resend a write.
	cmd := exec.CommandContext(ctx, binary, "serve", "--openapi", api+"/openapi.yaml", "--http", "127.0.0.1:0", "--allow-write",
		"--timeout", callTimeout.String(), "--max-in-flight", "64", "--rate-requests", "1000000/m", "--forward-header", "Idempotency-Key",
		"--output-dir", filepath.Join(dir, "output"), "--max-output-bytes", "128MiB")
	cmd.Env = []string{
		"SKEIN_STORE=" + cmp.Or(store, filepath.Join(dir, "store.db")),
		"OTEL_METRICS_EXPORTER=prometheus", "OTEL_EXPORTER_PROMETHEUS_HOST=127.0.0.1", "OTEL_EXPORTER_PROMETHEUS_PORT=" + port,
	}
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	s := &server{metrics: "http://127.0.0.1:" + port + "/metrics", stop: func() {
		_, _, _ = cmd.Process.Kill(), cmd.Wait(), os.RemoveAll(dir)
	}}
	var said string
	for lines := bufio.NewScanner(stderr); lines.Scan(); said += "\n" + lines.Text() {
		if s.url = announcement.FindString(lines.Text()); s.url != "" {
			go func() { _, _ = io.Copy(os.Stderr, stderr) }()
			return s, nil
		}
	}
	s.stop()
	return nil, fmt.Errorf("the server did not start:%s", said)
}

// A sample has the value of each of [gauges], by its metric.
type sample map[string]float64

func (s *server) sample(ctx context.Context) (sample, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.metrics, nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, fmt.Errorf("reading the server's metrics: %w", err)
	}
	defer resp.Body.Close() //nolint:errcheck // It was only read.
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	return parseSample(string(text))
}

func parseSample(text string) (sample, error) {
	s := sample{}
	for _, g := range gauges {
		match := regexp.MustCompile(`(?m)^` + g.metric + ` (\S+)$`).FindStringSubmatch(text)
		if match == nil {
			return nil, fmt.Errorf("the server's metrics lack %s", g.metric)
		}
		var err error
		if s[g.metric], err = strconv.ParseFloat(match[1], 64); err != nil {
			return nil, err
		}
	}
	return s, nil
}

package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// A running is skein serve on loopback, with the lines of its stderr.
type running struct {
	t     *testing.T
	url   string
	lines chan string
	heard []string
}

// serve takes arguments, and variables as SKEIN_NAME=VALUE.
func serve(t *testing.T, args ...string) *running {
	t.Helper()
	r := &running{t: t, lines: make(chan string, 1000)}
	said, stderr := io.Pipe()
	ctx, stop := context.WithCancel(t.Context())
	args = append([]string{"serve", "--http", "127.0.0.1:0", "--reload-interval", "5ms", "--output-dir", t.TempDir()}, args...)
	env := map[string]string{}
	args = slices.DeleteFunc(args, func(arg string) bool {
		name, value, _ := strings.Cut(arg, "=")
		env[name] = value
		return strings.HasPrefix(name, "SKEIN_")
	})
	go func() {
		run(ctx, process{nil, io.Discard, stderr, func(name string) string { return env[name] }}, args)
		_ = stderr.Close()
	}()
	go func() {
		defer close(r.lines)
		for lines := bufio.NewScanner(said); lines.Scan(); {
			r.lines <- lines.Text()
		}
	}()
	t.Cleanup(func() {
		stop()
		for line := range r.lines {
			t.Log(line)
		}
	})
	_, url, _ := strings.Cut(r.await(" at http://"), " at ")
	r.url = strings.TrimSuffix(url, "/mcp")
	return r
}

// await returns the next line that has text.
func (r *running) await(text string) string {
	r.t.Helper()
	for line := range r.lines {
		if r.heard = append(r.heard, line); strings.Contains(line, text) {
			return line
		}
	}
	r.t.Fatalf("the server ended without saying %q: %q", text, r.heard)
	return ""
}

func (r *running) wantHeardOnce(text string) {
	r.t.Helper()
	if strings.Count(strings.Join(r.heard, "\n"), text) != 1 {
		r.t.Errorf("want %q once in %q", text, r.heard)
	}
}

func (r *running) want(query, part string) {
	r.t.Helper()
	if got := r.ask(query); !strings.Contains(got, part) {
		r.t.Errorf("%s gave %s, want %s", query, got, part)
	}
}

func (r *running) ask(query string) string {
	r.t.Helper()
	req, _ := http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.url+"/graphql", strings.NewReader(`{"query": `+strconv.Quote(query)+`}`))
	req.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer caller"}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		r.t.Fatal(err)
	}
	defer resp.Body.Close() //nolint:errcheck // It was only read.
	got, _ := io.ReadAll(resp.Body)
	return string(got)
}

func rewrite(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path+".new", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(path+".new", path); err != nil {
		t.Fatal(err)
	}
}

func TestASourceThatIsDownJoinsLater(t *testing.T) {
	early, late := newBackend(t), newBackend(t)
	late.down.Store(true)
	r := serve(t, "--config", configFile(t, joined(early, late)))
	r.want(`{ early { greet(name: "x") } }`, "hi x")
	late.down.Store(false)
	r.await("source late is up")
	const query = "{ late { me { get { greeting } } } }"
	r.want(query, `"greeting":"hi key 0, token 0"`)
	r.wantHeardOnce("source late is missing")
	late.down.Store(true)
	r.await("source late keeps its last good description")
	r.want(query, "HTTP_404")
}

func TestTheSourceThatIsUpGetsNoOtherSourcesToken(t *testing.T) {
	early, late := newBackend(t), newBackend(t)
	early.down.Store(true)
	serve(t, "--config", configFile(t, joined(early, late))).want("{ late { me { get { saw } } } }", "token 0")

	held := strings.Replace(joined(early, late), "forward-header: X-A", "header: {X-Key: "+secret+"}", 1)
	invoke(t, "serve", "--http", "0", "--config", configFile(t, held)).wantSaid(t, exitUsage, "any caller could act")
}

func TestEditsArePickedUpAndBrokenOnesAreNot(t *testing.T) {
	description := tempFile(t, "api.json", keyedDocument)
	base := "version: 1\nopenapi: " + description + "\nbase-url: " + newBackend(t).url + "\n"
	file := tempFile(t, "skein.yaml", base)
	r := serve(t, "--config", file, "--max-depth", "5")
	const write = "mutation { me { set } }"
	r.want(write, "WRITES_DISABLED")

	rewrite(t, file, base+"allow-write: true\nmax-depth: 1\nallow-host: a\n")
	r.await("allow-host has changed, which takes a restart")
	r.want(write, `"set":true`)
	for text, says := range map[string]string{
		"alow-write: false":               "did you mean allow-write?",
		"exclude: typo":                   "matches no operation",
		"header: {X-Key: " + secret + "}": "any caller could act",
	} {
		rewrite(t, file, base+text)
		r.await(says)
		r.want(write, `"set":true`)
	}

	// A description is still followed while the config is broken.
	rewrite(t, description, "{")
	r.await("keeps its last good description")
	rewrite(t, description, strings.Replace(keyedDocument, `"operationId": "get"`, `"operationId": "show"`, 1))
	// The refused config follows the file too, and may notice first.
	for !strings.Contains(r.ask("{ me { show { saw } } }"), "data") {
		r.await("reloaded: serving 2")
	}
	r.want("{ me { show { saw } } }", "key 0, token 13")

	rewrite(t, file, base)
	r.await("reloaded: serving 1")
	r.wantHeardOnce("any caller could act")
}

func TestAHangupReloadsAtOnce(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGHUP")
	}
	early, late := newBackend(t), newBackend(t)
	r := serve(t, "--config", configFile(t, joined(early, late)), "--reload-interval", "0")
	late.down.Store(true)
	self, err := os.FindProcess(os.Getpid())
	if err == nil {
		err = self.Signal(syscall.SIGHUP)
	}
	if err != nil {
		t.Fatal(err)
	}
	r.await("source late keeps its last good description")
}

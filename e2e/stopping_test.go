//go:build e2e

package e2e

import (
	"bufio"
	"errors"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestAClosedLogDoesNotEndTheServer(t *testing.T) {
	said, stderr, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := skein(t, "serve", "--demo", "--audit-log", "-", "--http", "127.0.0.1:0")
	cmd.Stderr = stderr
	if err := errors.Join(cmd.Start(), stderr.Close()); err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(said).ReadString('\n')
	found := mcpURL.FindStringSubmatch(line)
	if err := errors.Join(err, said.Close()); err != nil || found == nil {
		t.Fatalf("it said %q, and then %v", line, err)
	}
	resp, err := http.Post(found[1]+"/graphql", "application/json", strings.NewReader(`{"query": "{ posts { list_posts { id } } }"}`))
	if err == nil {
		err = resp.Body.Close()
	}
	if err := errors.Join(err, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
		t.Error(err)
	}
}

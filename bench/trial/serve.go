//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// config is the least that an operator would write: no relations and no instructions.
const config = `version: 1
sources:
  gitea:
    openapi: %[1]s/swagger.v1.json
    base-url: %[1]s
    header: {Authorization: %[2]q}
    allow-write: true
  books:
    sql: %[3]s/postgres
    allow-write: true
`

// A trial runs one command at a time, so each change is known to be one job's.
type trial struct {
	mu      sync.Mutex
	ctx     context.Context
	systems *systems
	skein   *mcp.ClientSession
	jobs    []*job
	state   facts
	log     io.Writer
}

func serve(ctx context.Context, binary string, set int, dir string) (err error) {
	t := &trial{ctx: ctx, systems: &systems{}}
	if t.jobs, err = readJobs(set); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(dir, "log.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w; give each trial a new folder", err)
	}
	defer func() { _ = log.Close() }()
	t.log = log
	save := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) }
	defer t.systems.close()
	if err := errors.Join(save("pid", strconv.Itoa(os.Getpid())), t.systems.start(ctx)); err != nil {
		return err
	}
	if t.state, err = t.systems.settle(ctx, t.jobs); err != nil {
		return err
	}
	if t.skein, err = startSkein(ctx, binary, t.systems); err != nil {
		return err
	}
	defer func() { _ = t.skein.Close() }()
	server := httptest.NewServer(t)
	if err := save("address", server.URL); err != nil {
		return err
	}
	fmt.Printf("ready: set %d, process %d\n", set, os.Getpid())
	<-ctx.Done()
	server.Close()
	return errors.Join(save("score.txt", score(t.jobs)), os.Remove(filepath.Join(dir, "address")))
}

// startSkein keeps Skein's files out of the trial's folder, as they hold credentials.
func startSkein(ctx context.Context, binary string, s *systems) (*mcp.ClientSession, error) {
	path := filepath.Join(s.postgres.Dir, "skein.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, config, s.gitea.URL, s.gitea.Authorization, s.postgres.URL), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, "serve", "--config", path)
	cmd.Env, cmd.Stderr = []string{"HOME=" + s.postgres.Dir}, os.Stderr
	return mcp.NewClient(&mcp.Implementation{Name: "trial", Version: "1"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
}

func (t *trial) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var args []string
	var reply string
	err := json.NewDecoder(r.Body).Decode(&args)
	if err == nil {
		reply, err = t.run(strings.TrimPrefix(r.URL.Path, "/"), args)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, reply)
}

func (t *trial) run(command string, args []string) (string, error) {
	switch {
	case command == "jobs":
		return describe(t.jobs), nil
	case command == "tools":
		return t.tools()
	case command == "score":
		return score(t.jobs), nil
	case len(args) == 0:
		return "", errUsage
	}
	number, err := strconv.Atoi(args[0])
	if err != nil || number < 1 || number > len(t.jobs) {
		return "", fmt.Errorf("JOB is a number from 1 to %d, not %q", len(t.jobs), args[0])
	}
	switch j := t.jobs[number-1]; {
	case command == "call" && len(args) == 3:
		return t.call(j, args[1], json.RawMessage(args[2]))
	case command == "answer" && len(args) == 2:
		j.answer = args[1]
		_, err := t.log.Write(encode(map[string]any{"job": j.number, "answer": j.answer}))
		return "Recorded.", err
	default:
		return "", errUsage
	}
}

// tools leaves out output schemas and metadata, which clients do not show.
func (t *trial) tools() (string, error) {
	text := "# Server instructions\n" + t.skein.InitializeResult().Instructions + "\n"
	for tool, err := range t.skein.Tools(t.ctx, nil) {
		if err != nil {
			return "", err
		}
		text += fmt.Sprintf("\n# Tool %s\n%s\nInput schema: %s", tool.Name, tool.Description, encode(tool.InputSchema))
	}
	return text, nil
}

func (t *trial) call(j *job, tool string, arguments json.RawMessage) (string, error) {
	if err := json.Unmarshal(arguments, new(map[string]any)); err != nil {
		return "", fmt.Errorf("the arguments are not a JSON object, so no call was made: %w", err)
	}
	c := call{Job: j.number, Tool: tool, Arguments: arguments}
	c.Result, c.Failed = textOf(t.skein.CallTool(t.ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments}))
	state, err := t.systems.facts(t.ctx)
	if err == nil {
		c.Changed, t.state = state.minus(t.state), state
	}
	j.calls = append(j.calls, c)
	_, logErr := t.log.Write(encode(c))
	return c.Result, errors.Join(err, logErr)
}

func textOf(result *mcp.CallToolResult, err error) (text string, failed bool) {
	if err != nil {
		return err.Error(), true
	}
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			text += block.Text + "\n"
		} else {
			text += string(encode(content))
		}
	}
	return strings.TrimSpace(text), result.IsError
}

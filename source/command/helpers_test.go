package command_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/command"
)

// steps is the part of a command that has the child perform what it is given.
const steps = `positionals: [{name: steps, list: true, path: no}]`

const doer = `
syntax: {double-dash: true, plain-at: true}
commands:
  - {name: do, effect: read, ` + steps + `}
`

// A setup is what a test changes about a server.
type setup struct {
	skein.Options
	env          map[string]string
	capabilities []string

	// allow is env.allow, in YAML.
	allow string
}

// A program is a server of the test binary.
type program struct {
	*skein.Server
	tb testing.TB

	// home holds the manifest and dir, the output directory.
	home, dir string
}

func load(tb testing.TB, body string, s setup) (*program, error) {
	tb.Helper()
	self, err := os.Executable()
	must(tb, err)
	p := &program{tb: tb, home: tb.TempDir()}
	p.dir = filepath.Join(p.home, "out")
	must(tb, os.Mkdir(p.dir, 0o700))
	must(tb, os.Symlink(self, filepath.Join(p.home, "tool")))
	write(tb, filepath.Join(p.home, "secret"), "the secret")
	path := filepath.Join(p.home, "tool.yaml")
	write(tb, path, fmt.Sprintf("version: 1\nprogram: ${PROGRAM:-./tool}\nenv: {set: {BE_CHILD: yes}, allow: [%s]}%s", s.allow, body))
	getenv := func(name string) string { return cmp.Or(s.env[name], map[string]string{"HOME": p.home}[name]) }
	s.OutputDir = cmp.Or(s.OutputDir, p.dir)
	source := command.New(path, &command.Options{Capabilities: s.capabilities, Getenv: getenv})
	p.Server, err = skein.New(tb.Context(), []graph.Source{source}, &s.Options)
	return p, err
}

func serve(tb testing.TB, body string, s setup) *program {
	tb.Helper()
	p, err := load(tb, body, s)
	must(tb, err)
	return p
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func write(tb testing.TB, path, content string) {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(path), 0o700))
	must(tb, os.WriteFile(path, []byte(content), 0o600))
}

// An answer is the response to a document with one field.
type answer struct {
	raw, code, message, hint, notes string
	value                           json.RawMessage
}

func (a answer) text() string {
	var text string
	_ = json.Unmarshal(a.value, &text) // any other value has no text
	return text
}

// argv returns the arguments that the child printed, with | between them.
func (a answer) argv() string {
	var args []string
	if json.Unmarshal([]byte(a.text()), &args) != nil {
		return a.code + ": " + a.message
	}
	return strings.Join(args, "|")
}

func (p *program) ask(document string) answer { return p.askIn(p.tb.Context(), document) }

func (p *program) askIn(ctx context.Context, document string) answer {
	var response struct {
		Data   map[string]json.RawMessage
		Errors []struct {
			Message    string
			Extensions struct{ Code, Hint string }
		}
		Extensions struct{ Notes map[string]string }
	}
	a := answer{raw: string(p.Execute(ctx, skein.Request{Query: document}).JSON)}
	if err := json.Unmarshal([]byte(a.raw), &response); err != nil {
		p.tb.Errorf("%v in %s", err, a.raw)
	}
	for _, value := range response.Data {
		a.value = value
	}
	for _, notes := range response.Extensions.Notes {
		a.notes = notes
	}
	for _, e := range response.Errors {
		a.code, a.message, a.hint = e.Extensions.Code, e.Message, e.Extensions.Hint
	}
	return a
}

func quote(value any) string {
	text, _ := json.Marshal(value) // tests give strings and lists of them
	return string(text)
}

// escaped returns text as it is written between quotes.
func escaped(text string) string { return quote(text)[1 : len(quote(text))-1] }

func (p *program) do(steps ...string) answer { return p.ask(`{do(steps: ` + quote(steps) + `)}`) }

func contains(tb testing.TB, got string, wants ...string) {
	tb.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			tb.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func lacks(tb testing.TB, got string, unwanted ...string) {
	tb.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			tb.Errorf("%q is in\n%s", text, got)
		}
	}
}

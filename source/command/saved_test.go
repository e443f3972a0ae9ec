package command_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/command"
	"github.com/skein-mcp/skein/store/embedded"
)

// save has the program print what is not text, and returns the URI of that.
func (p *program) save(text string) string {
	p.tb.Helper()
	uri := p.do(`say:\xff` + text).text()
	contains(p.tb, uri, "skein://results/")
	return uri
}

func (p *program) opens(uri string) bool {
	return p.ask(`{_skein {text(uri: "`+uri+`") {size}}}`).code == ""
}

func (p *program) walled() bool {
	return strings.Contains(fmt.Sprint(p.Report().Notes), "Landlock is on")
}

func TestAProgramFindsNoSavedResult(t *testing.T) {
	p := serve(t, doer, setup{})
	write(t, filepath.Join(p.dir, "notes.txt"), "memo")
	uri := p.save("salary")
	found := p.do("search:.").text()
	contains(t, found, "memo")
	lacks(t, found, "salary", strings.TrimPrefix(uri, "skein://results/"))
	if !p.opens(uri) {
		t.Error("the result does not open")
	}
}

func TestAGrantReachesNothingPrivate(t *testing.T) {
	home := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", filepath.Join(home, "cache"))
	t.Setenv("XDG_STATE_HOME", filepath.Join(home, "state"))
	for name, content := range map[string]string{
		"cache/tool/index": "its own", "cache/skein/results/other/a.txt": "salary", "state/skein/secret.key": "salary", "logins.db": "salary",
	} {
		write(t, filepath.Join(home, name), content)
	}
	for _, grant := range []string{"read", "write"} {
		options := skein.Options{Store: embedded.Open(filepath.Join(home, "logins.db"))}
		p := serve(t, fmt.Sprintf("\ngrant: {%s: [%s, %s]}%s", grant, quote(home), quote(home+"/state/skein"), doer), setup{Options: options})
		if !p.walled() {
			t.Skip("only Landlock holds a program to its grants")
		}
		p.save("salary")
		contains(t, p.do("read:"+filepath.Join(home, "cache/tool/index")).text(), "its own")
		for _, private := range []string{"cache/skein/results", "cache/skein/keys", "state/skein", "logins.db"} {
			lacks(t, p.do("search:"+filepath.Join(home, private)).text(), "salary", "local")
		}
		contains(t, fmt.Sprint(p.Report().Notes), "grants that hold Skein's private files")
	}
}

func TestVerifiedCallersHaveFoldersOfTheirOwn(t *testing.T) {
	p := serve(t, "\ngrant: {read: [.]}"+doer, setup{})
	as := func(subject string, steps ...string) answer {
		return p.askIn(graph.WithIdentity(t.Context(), &graph.Identity{Subject: subject}), `{do(steps: `+quote(steps)+`)}`)
	}
	contains(t, as("ann", "write:a.txt=salary").notes, "Files written: a.txt")
	contains(t, as("ann", "read:a.txt").text(), "salary")
	lacks(t, as("bob", "search:.").raw, "a.txt")
	if p.walled() {
		lacks(t, as("bob", "search:..").raw, "salary")
	}
}

func TestWhatMakesAProgramAnotherServer(t *testing.T) {
	env := map[string]string{"TOOL_BOOK": "https://ann:one@books.example/a", "TOOL_TOKEN": "first-token", "SSH_AUTH_SOCK": "/one"}
	p := serve(t, doer, setup{env: env, allow: "TOOL_BOOK, TOOL_TOKEN, SSH_AUTH_SOCK"})
	uri := p.save("salary")
	for change, same := range map[[2]string]bool{
		{"TOOL_TOKEN", "second-token"}: true, {"SSH_AUTH_SOCK", "/two"}: true, {"LANG", "fr"}: true,
		{"TOOL_BOOK", "https://ann:two@books.example/a"}: true, {"TOOL_BOOK", "https://ann:one@books.example/b"}: false,
	} {
		getenv := func(name string) string {
			if name == change[0] {
				return change[1]
			}
			return env[name]
		}
		source := command.New(filepath.Join(p.home, "tool.yaml"), &command.Options{Getenv: getenv})
		server, err := skein.New(t.Context(), []graph.Source{source}, &skein.Options{OutputDir: p.dir})
		must(t, err)
		if got := (&program{Server: server, tb: t}).opens(uri); got != same {
			t.Errorf("with %q, opening the result is %t", change, got)
		}
	}
}

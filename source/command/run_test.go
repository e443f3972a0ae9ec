package command_test

import (
	"encoding/base64"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
)

func TestTheEnvironmentIsAnAllowListAndItsSecretsStayIn(t *testing.T) {
	t.Setenv("TOOL_REGION", "listed")
	p := serve(t, doer, setup{allow: "TOOL_*, DB_PASSWORD, KEY_FILE, STORE", env: map[string]string{
		"TOOL_REGION": "north", "DB_PASSWORD": "correct horse battery", "KEY_FILE": "/keys/one", "STORE": "rest:https://ann:hunter2222@host/x",
		"OTHER": "kept back", "SKEIN_BEARER_TOKEN": "kept back", "PATH": "." + string(os.PathListSeparator) + os.TempDir(),
	}})
	env := p.do("env").text()
	contains(t, env, "TOOL_REGION=north", "DB_PASSWORD=[redacted]", "KEY_FILE=/keys/one", "ann:[redacted]@host", "PATH="+os.TempDir(), "NO_COLOR=1")
	lacks(t, env, "kept back", "correct")
	lacks(t, p.do("warn:correct horse battery").raw+p.do(`warn:correct \x1b[1mhorse battery`, "exit:1").raw, "horse")
}

func TestAnInterpreterDoesNotLookForModulesInTheOutputDirectory(t *testing.T) {
	for args, want := range map[string]bool{"[-m, notes]": true, "[-u, -c, code]": true, "[notes.py]": false} {
		env := serve(t, "\nargs: "+args+doer, setup{}).do("env").text()
		if strings.Contains(env, "PYTHONSAFEPATH=1") != want {
			t.Errorf("with %s, the environment is\n%s", args, env)
		}
	}
}

func TestAFileThatDecidesWhatRunsIsReportedInTheOutputDirectory(t *testing.T) {
	var log strings.Builder
	s := setup{Options: skein.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}}
	serve(t, doer, s).do("say:hello")
	lacks(t, log.String(), "WARN")

	s.OutputDir = filepath.Dir(t.TempDir()) // It holds every folder of this test.
	p := serve(t, "\nargs: [./secret]"+doer, setup{Options: s.Options})
	p.do("say:once")
	p.do("say:twice")
	contains(t, log.String(), "tool.yaml", filepath.Join(p.home, "secret"))
	if n := strings.Count(log.String(), "can change what is run"); n != 2 {
		t.Errorf("%d warnings in\n%s", n, log.String())
	}
}

func TestStdinIsEmptyUnlessDeclared(t *testing.T) {
	p := serve(t, doer+"  - {name: do feed, effect: read, stdin: The text., "+steps+"}", setup{})
	big := strings.Repeat("é", 50_000)
	if a := p.ask(`{do {do(steps: ["stdin"]) feed(steps: ["stdin"], stdin: "` + big + `")}}`); string(a.value) != `{"do":"","feed":"`+big+`"}` {
		t.Errorf("%.200s", a.raw)
	}
}

func TestAnExitStatusIsACodeAndStderrIsBounded(t *testing.T) {
	p := serve(t, doer, setup{})
	failed := p.do("say:ignored", "chatter:20000", "warn:no such thing", "exit:3")
	contains(t, failed.code+" "+failed.message, "EXIT_3 The command tool do exited with status 3: …", "line 19999\nno such thing")
	contains(t, p.do("say:usage is wrong", "exit:2").message, "usage is wrong")
	noted := p.do(`say:\x1b[31mred\x1b[0m \x1b]8;;http://x\x07link\x1b]8;;\x1b\\\n`, "chatter:20000", `warn:10%\r50%\r\x1b[Kdone\r\n`)
	if noted.text() != "red link\n" || !strings.HasSuffix(noted.notes, "line 19999\ndone") || len(noted.notes) > 2100 || len(failed.message) > 2100 {
		t.Error(noted.raw, failed.raw)
	}
}

func TestOutputIsCapped(t *testing.T) {
	p := serve(t, doer, setup{Options: skein.Options{Limits: skein.Limits{ReplyBytes: 8}}})
	if a, fits := p.do("flood"), p.do("say:12345678"); a.code != "REPLY_TOO_LARGE" || fits.text() != "12345678" {
		t.Error(a.raw, fits.raw)
	}
}

func TestOutputThatIsNotTextIsSaved(t *testing.T) {
	p := serve(t, doer, setup{})
	a := p.do(`say:\xff\x00\x1b[0m`)
	contains(t, a.notes, "6 bytes are saved")
	contains(t, p.ask(`{_skein {text(uri: `+string(a.value)+`) {base64}}}`).raw, base64.StdEncoding.EncodeToString([]byte("\xff\x00\x1b[0m")))
}

const printers = `
syntax: {double-dash: true}
commands:
  - {name: do any, effect: read, json: {args: --json}, ` + steps + `}
  - {name: do lines, effect: read, json: {lines: true}, ` + steps + `}
  - {name: do events, effect: read, json: {lines: true, shape: "{id: Int}"}, ` + steps + `}
  - {name: do rows, effect: read, json: {fields-flag: --json, shape: "[{id: Int, user-name: String, tags: [{name: String}], size: Int}]"}, ` + steps + `}
`

func TestJSONOutputIsSelectedAndFiltered(t *testing.T) {
	p := serve(t, printers, setup{})
	const rows = `[{"id":1,"user-name":"a","tags":[{"name":"x"}],"size":5},{"id":2,"user-name":"b","tags":null,"size":9}]`
	for _, c := range []struct{ field, prints, rest, want, notes string }{
		{"any", rows, `@sort(by: ["-id"]) @pick(paths: ["id"])`, `[{"id":2},{"id":1}]`, "do any --json"},
		{"any", rows, `@filter(where: {size: {gt: 5}}) @pick(paths: ["id"])`, `[{"id":2}]`, ""},
		{"any", "{\n \"a\": 1\n}\n", "", `{"a":1}`, ""},
		{"any", "opening\n{\n \"a\": 1\n}\n[1] done", "", `{"a":1}`, "opening\n[1] done"},
		{"any", "plain\n12\n", "", `"plain\n12\n"`, ""},
		{"any", "[\n{\"a\":1}\n{\"a\"", "", `"[\n{\"a\":1}\n{\"a\""`, ""},
		{"any", "", "", `null`, ""},
		{"any", `[1][2]`, "", `[[1],[2]]`, ""},
		{"lines", `{"a":1}`, "", `[{"a":1}]`, ""},
		{"lines", strings.Repeat("[INFO] working\n", 100) + `{"a":1}`, "", `[{"a":1}]`, "working"},
		{"lines", "", "", `[]`, ""},
		{"events", "{\"id\":1}\r\nwait\n\n{\"id\":2}\n", "{id}", `[{"id":1},{"id":2}]`, "wait"},
		{"rows", rows, "{user_name}", `[{"user_name":"a"},{"user_name":"b"}]`, "do rows --json=user-name"},
		{"rows", rows, "@filter(where: {size: {gt: 5}}) {id}", `[{"id":2}]`, "--json=id,size"},
		{"rows", rows, "{n: id id t: tags {is: name}}", `[{"n":1,"id":1,"t":[{"is":"x"}]},{"n":2,"id":2,"t":null}]`, "--json=id,tags"},
		{"rows", rows, "@first(n: 1) {__typename}", `[{"__typename":"DoRowsResult"}]`, "--json=id"},
		{"rows", "", "{id}", `[]`, ""},
	} {
		a := p.ask(`{do {x: ` + c.field + `(steps: ` + quote([]string{"args", "say:" + escaped(c.prints)}) + `) ` + c.rest + `}}`)
		if string(a.value) != `{"x":`+c.want+`}` || !strings.Contains(a.notes, c.notes) {
			t.Errorf("%+v gave %s", c, a.raw)
		}
	}
	contains(t, p.ask(`{do {rows(steps: ["say:no rows"]) {id}}}`).raw, "BAD_REPLY", "did not print JSON: no rows")
}

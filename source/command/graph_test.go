package command_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
)

const tree = `
capabilities: {default: [issue, status], opt-in: [api]}
groups: [{name: issue, summary: Work with issues.}]
commands:
  - {name: "", effect: read}
  - {name: status, effect: read}
  - {name: issue, effect: read}
  - name: issue list
    effect: read
    summary: List issues.
    positionals: [{name: state, help: Whose., required: true}]
    flags:
      - {name: --state, choices: [open, closed], default: open}
      - {name: --sort, choices: [created-at, id]}
      - {name: --limit, type: integer, default: "30", min: 1, max: 100}
      - {name: --label, list: true, default: "a,b"}
  - {name: issue delete, effect: destructive}
  - {name: issue close, suggested-effect: read}
  - {name: issue reopen}
  - {name: issue debug, hidden: true}
  - {name: repo view, effect: read}
  - {name: api, effect: write}
`

func exposed(p *program) string {
	var all []string
	for _, f := range p.Report().Fields {
		all = append(all, f.Address)
	}
	return strings.Join(all, " ")
}

func TestCommandsBecomeTypedOperations(t *testing.T) {
	p := serve(t, tree, setup{})
	contains(t, strings.Join(strings.Fields(p.SDL()), " "), "Work with issues.", "List issues.", "state: String!", "state_flag: IssueListState = open",
		"limit: Int = 30", "from 1 to 100", "One of: created-at, id.", "label: [String!]", "Default: a,b.")
	report := p.Report()
	contains(t, fmt.Sprint(report.Fields), "tool issue list issue.list", "tool issue issue.issue", "tool status status", "tool tool")
	contains(t, fmt.Sprint(report.Skips), "tool issue debug the manifest hides it", "add repo to command.Options.Capabilities", "tool issue close writes are off")
	if len(report.Warnings) != 1 || report.Operations != 10 {
		t.Fatalf("%+v", report)
	}
	contains(t, report.Warnings[0], "tool issue close, tool issue reopen")
	contains(t, fmt.Sprint(report.Notes), "Landlock is o")
	if a := p.ask(`mutation {issue {close}}`); a.code != "WRITES_DISABLED" {
		t.Error(a.raw)
	}
}

func TestCapabilitiesPickGroups(t *testing.T) {
	for asked, want := range map[string][2]string{
		"": {"status", "repo"}, "repo": {"repo.view", "status"}, "all": {"repo.view", "api"}, "api,all": {"api", "debug"},
	} {
		got := exposed(serve(t, tree, setup{capabilities: []string{asked}, Options: skein.Options{AllowWrite: true}}))
		contains(t, got, want[0], "tool")
		lacks(t, got, want[1])
	}
	_, err := load(t, tree, setup{capabilities: []string{"isue"}})
	contains(t, fmt.Sprint(err), `tool.yaml: tool has no capability "isue"; did you mean issue?`, "all, api, issue, repo, status")
}

func TestOperationsModeListsToolsWithBoundsAndEffects(t *testing.T) {
	tools, err := serve(t, tree, setup{Options: skein.Options{Mode: skein.ModeOperations, AllowWrite: true}}).Tools(t.Context())
	must(t, err)
	contains(t, string(tools), `"issue_list"`, `"maximum":100`, `["created-at","id"]`, `["open","closed"]`, `"destructiveHint":true`)
}

func TestHiddenAndPinnedFlagsAreNotTheAgents(t *testing.T) {
	p := serve(t, `
flags:
  - {name: --profile, pin: "${PROFILE}"}
  - {name: --api-token, pin: "${CODE}"}
  - {name: --debug, type: boolean, pin: "true"}
  - {name: --unsafe, hidden: true}
  - {name: --zone}
  - {name: --quiet, type: boolean, allow: true}
commands:
  - name: get
    effect: read
    json: {args: [--format=json]}
    flags:
      - {name: --profile}
      - {name: --unsafe}
      - {name: --format}
      - {name: --password}
      - {name: --exec}
      - {name: --editor, allow: true}
      - {name: --depth, pin: "1"}
  - {name: login, effect: read, flags: [{name: --password, required: true}]}
  - {name: shift, effect: read, positionals: [{name: first, hidden: true}, {name: second}]}
`, setup{env: map[string]string{"PROFILE": "work", "CODE": "two words 0123"}})
	for _, arg := range []string{"profile", "api_token", "debug", "unsafe", "zone", "format", "password", "exec", "depth"} {
		if a := p.ask(`{get(` + arg + `: "x")}`); a.code != "VALIDATION_FAILED" {
			t.Error(a.raw)
		}
	}
	if a := p.ask(`{shift(second: "x")}`); a.code != "VALIDATION_FAILED" {
		t.Error(a.raw)
	}
	const call = `{get(quiet: true, editor: "ed")}`
	if got := string(p.ask(call).value); got != `["--profile=work","--api-token=[redacted]","--debug","--quiet","get","--editor=ed","--depth=1","--format=json"]` {
		t.Error(got)
	}
	report := p.Report()
	contains(t, fmt.Sprint(report.Skips), "tool login it needs --password")
	contains(t, fmt.Sprint(report.Notes), "tool get --password, tool get --exec")
}

func TestAnAllowedPinIsTheOperatorsUntilTheAgentGivesItsOwn(t *testing.T) {
	p := serve(t, "\nflags: [{name: --config, path: value, pin: secret, allow: true}]\ncommands: [{name: get, effect: read}]", setup{})
	contains(t, p.ask(`{get}`).argv(), "--config="+filepath.Join(p.home, "secret")+"|get")
	contains(t, p.ask(`{get(config: "mine")}`).argv(), "--config=mine|get")
	contains(t, p.ask(`{get(config: "../secret")}`).argv(), "BAD_ARGUMENT")
}

func TestADryRunShowsTheCommandLineWithoutSecrets(t *testing.T) {
	p := serve(t, `
flags: [{name: --token, pin: abc}, {name: --header, pin: "Key: ${API_TOKEN}"}]
commands: [{name: get, effect: read, stdin: Text., positionals: [{name: to, path: value}]}]`, setup{env: map[string]string{"API_TOKEN": "0123456789"}})
	preview := func(document string) string {
		return string(p.Validate(t.Context(), skein.Request{Query: document}).JSON)
	}
	contains(t, preview(`{get(to: "a b", stdin: "xy")}`), escaped(`tool --token=[redacted] "--header=Key: [redacted]" get "a b" (stdin, 2 bytes)`))
	contains(t, preview(`{get(to: "/etc")}`), "outside the output directory")
}

func TestLoadingSaysWhatIsMissing(t *testing.T) {
	_, err := load(t, "\nflags: [{name: --profile, pin: '${PROFILE}'}]\ncommands: [{name: a}]", setup{})
	contains(t, fmt.Sprint(err), "tool.yaml: the pin of --profile: the variable PROFILE is unset")
}

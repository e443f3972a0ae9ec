package cobramcp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/cobramcp"
	"github.com/skein-mcp/skein/graph"
)

// traits makes the test binary the program, and lists how it is to behave.
const traits = "TOOL_TRAITS"

func TestMain(m *testing.M) {
	list, isProgram := os.LookupEnv(traits)
	if !isProgram {
		os.Exit(m.Run())
	}
	if tool(func(trait string) bool { return strings.Contains(list, trait) }).Execute() != nil {
		os.Exit(1)
	}
	if !slices.Contains(os.Args, "mcp") {
		syscall.Exit(0) // The race detector would sleep, since a walled call cannot read GORACE.
	}
}

func tool(has func(trait string) bool) *cobra.Command {
	opts := &cobramcp.Options{
		Verbs: map[string]cobramcp.Verb{"show": {Effect: cobramcp.Read, JSON: []string{}}, "cat": {Effect: cobramcp.Read}},
		Flags: map[string]cobramcp.Param{"--zone": {Allow: true}},
		Env:   []string{"TOOL_*"},
	}
	root := &cobra.Command{Use: "tool", TraverseChildren: has("traverse")}
	if !has("plain") {
		root.AddCommand(cobramcp.Command(opts))
	}
	global := root.PersistentFlags()
	profile, zone := global.String("profile", "", "account to use"), global.String("zone", "", "time zone")
	timeout, config := global.String("timeout", "", "patience with the backend"), global.String("config", "", "settings")

	show := &cobra.Command{Use: "show [word...]", RunE: func(_ *cobra.Command, args []string) error {
		settings, _ := os.ReadFile(*config)
		return json.NewEncoder(os.Stdout).Encode(strings.Fields(fmt.Sprintln(*profile, *zone, *timeout, string(settings), strings.Join(args, " "), os.Getenv("OTHER"))))
	}}
	show.AddCommand(&cobra.Command{Use: "wipe", Run: func(*cobra.Command, []string) { fmt.Println(`"wiped"`) }})
	root.AddCommand(show, &cobra.Command{Use: "cat FILE", RunE: func(_ *cobra.Command, args []string) error {
		text, err := os.ReadFile(args[0])
		fmt.Print(string(text))
		return err
	}})
	if has("greet") {
		greet := &cobra.Command{Use: "greet NAME", Short: "Say hello"}
		times := greet.Flags().Int("times", 1, "how often")
		greet.Flags().IPSlice("via", nil, "relays")
		greet.Run = func(_ *cobra.Command, args []string) { fmt.Print(strings.Repeat("hello "+args[0]+".", *times)) }
		root.AddCommand(greet)
	}
	if has("noisy") {
		cobra.EnableTraverseRunHooks = true
		cobra.OnInitialize(func() { fmt.Print("initializer ") })
		cobra.OnFinalize(func() { fmt.Print(" finalizer") })
		root.PersistentPreRun = func(*cobra.Command, []string) {
			_, _ = io.Copy(io.Discard, os.Stdin)
			fmt.Print("hook ")
		}
		root.PersistentPostRun = func(*cobra.Command, []string) { fmt.Print(" after") }
		global.StringP("host", "h", "", "")
		global.Bool("help", false, "")
	}
	if has("required") {
		_ = root.MarkPersistentFlagRequired("profile")
	}
	if has("guard") {
		opts.Guard = func(context.Context) (skein.Guard, error) { return guard{}, nil }
	}
	return root
}

type guard struct{}

func (guard) Challenge() map[string]string     { return nil }
func (guard) Route(*http.Request) http.Handler { return nil }
func (guard) Host() string                     { return "localhost" }

func (guard) Admit(_ *http.Request, token string) (*skein.Admission, error) {
	if token != "ada" {
		return nil, skein.ErrInvalidToken
	}
	return &skein.Admission{Identity: &graph.Identity{Issuer: "test", Subject: token}}, nil
}

func program(t *testing.T, has string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // A hang is a failure.
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{traits + "=tool " + has, "HOME=" + t.TempDir(), "LocalAppData=" + t.TempDir(), "OTHER=leaked", "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// printed returns stdout and then stderr.
func printed(cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, _ := cmd.Output()
	return string(stdout) + stderr.String()
}

// connect returns a way to call the tools of a server on stdio.
func connect(t *testing.T, cmd *exec.Cmd) func(tool string, args map[string]any) string {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return func(tool string, args map[string]any) string {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			t.Fatal(err)
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
}

func query(text string) map[string]any { return map[string]any{"query": text} }

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s\nlacks %s", got, part)
		}
	}
}

func TestANewVerbIsANewOperation(t *testing.T) {
	const greet = `mutation { greet(name: "--ada", times: 2) }`
	wantParts(t, connect(t, program(t, "", "mcp", "serve", "--allow-write"))("graphql_mutate", query(greet)), `"errors"`)
	wantParts(t, connect(t, program(t, "greet", "mcp", "serve"))("graphql_query", query(greet)), `"errors"`)
	wantParts(t, connect(t, program(t, "greet", "mcp", "serve", "--allow-write"))("graphql_mutate", query(greet)), `hello --ada.hello --ada.`)
	call := connect(t, program(t, "greet", "mcp", "serve", "--allow-write", "--mode", "operations"))
	wantParts(t, call("greet", map[string]any{"name": "ada"}), "hello ada.")
}

func TestAnItemIsNotSplitByASliceThatIgnoresQuotes(t *testing.T) {
	call := connect(t, program(t, "greet", "mcp", "serve", "--allow-write"))
	wantParts(t, call("graphql_mutate", query(`mutation { greet(name: "ada", via: ["192.0.2.1,192.0.2.2"]) }`)), "BAD_ARGUMENT", "at the comma")
	wantParts(t, call("graphql_mutate", query(`mutation { greet(name: "ada", via: ["192.0.2.1", "192.0.2.2"]) }`)), "hello ada.")
}

func TestGlobalFlagsApplyToEveryCall(t *testing.T) {
	for _, has := range []string{"", "traverse"} {
		cmd := program(t, has, "--profile", "work", "mcp", "serve", "--zone=UTC", "--timeout=long", "--mcp-timeout=1m", "--config=settings.txt")
		if err := os.WriteFile(filepath.Join(cmd.Dir, "settings.txt"), []byte("settled"), 0o600); err != nil {
			t.Fatal(err)
		}
		call := connect(t, cmd)
		wantParts(t, call("graphql_query", query(`{ show { show } }`)), `["work","UTC","long","settled"]`)
		wantParts(t, call("graphql_query", query(`{ show { show(zone: "CET") } }`)), `["work","CET","long","settled"]`)
		wantParts(t, call("graphql_query", query(`{ show { show(profile: "home") } }`)), `"errors"`, "profile")
		if got := call("graphql_query", query(`{ show { show(word: "wipe") } }`)); strings.Contains(got, "wiped") {
			t.Errorf("a value chose a command: %s", got)
		}
	}
}

func TestAnUndeclaredPathIsConfined(t *testing.T) {
	cmd := program(t, "", "mcp", "serve", "--output-dir", ".")
	if err := os.WriteFile(filepath.Join(cmd.Dir, "in.txt"), []byte("inside"), 0o600); err != nil {
		t.Fatal(err)
	}
	call := connect(t, cmd)
	wantParts(t, call("graphql_query", query(`{ cat(file: "in.txt") }`)), `"cat":"inside"`)
	wantParts(t, call("graphql_query", query(`{ cat(file: "../out.txt") }`)), "BAD_ARGUMENT")
}

func TestHooksRunInEachCallAndNeverOnTheServersStdio(t *testing.T) {
	cmd := program(t, "noisy", "mcp", "serve", "--output-dir", ".")
	if err := os.WriteFile(filepath.Join(cmd.Dir, "in.txt"), []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantParts(t, connect(t, cmd)("graphql_query", query(`{ cat(file: "in.txt") }`)), "initializer hook text after finalizer")
	if out, err := program(t, "noisy", "mcp", "tools", "--json").Output(); err != nil || !json.Valid(out) {
		t.Errorf("tools --json printed %q, %v", out, err)
	}
}

func TestOtherCommandsPrintTheSame(t *testing.T) {
	for _, args := range [][]string{{"show", "a", "--timeout=1"}, {"show", "--help"}, {"cat", "--nothing"}, {"__complete", "show", "--"}} {
		if with, without := printed(program(t, "noisy", args...)), printed(program(t, "noisy plain", args...)); with != without || with == "" {
			t.Errorf("%q prints\n%s\nand without the noun\n%s", args, with, without)
		}
	}
}

func TestToolsAndHelp(t *testing.T) {
	report := printed(program(t, "greet required", "mcp", "tools"))
	wantParts(t, report, "tool cat", "tool greet", "writes are off", "4 operations: 2 exposed, 2 skipped", "an Effect in cobramcp.Options", "a Path in")
	if strings.Contains(report, "manifest") {
		t.Errorf("the author has no manifest:\n%s", report)
	}
	wantParts(t, printed(program(t, "", "mcp", "tools", "--schema")), "zone: String")
	wantParts(t, printed(program(t, "", "mcp", "tools", "--capabilities", "cat")), "1 exposed")
	wantParts(t, printed(program(t, "required", "mcp", "serve")), "tool needs --profile")
	help := printed(program(t, "", "mcp", "serve", "-h"))
	wantParts(t, help, "--mcp-timeout TIME", "patience with the backend", "--allow-write")
	if strings.Contains(help, "--mcp-allow-write") {
		t.Errorf("the help shows a second name that is not needed:\n%s", help)
	}
}

func TestHTTPIsGuarded(t *testing.T) {
	wantParts(t, printed(program(t, "", "mcp", "serve", "--http", ":0")), "SKEIN_BEARER_TOKEN")
	for has, token := range map[string]string{"": "a-long-enough-token", "guard": "ada"} {
		cmd := program(t, has, "mcp", "serve", "--http", ":0")
		cmd.Env = append(cmd.Env, "SKEIN_BEARER_TOKEN=a-long-enough-token")
		stderr, err := cmd.StderrPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() })
		line, _ := bufio.NewReader(stderr).ReadString('\n')
		url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(line)
		for token, want := range map[string]int{token: http.StatusOK, "wrong": http.StatusUnauthorized} {
			req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/graphql", strings.NewReader(`{"query": "{ show { show } }"}`))
			req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
			resp, err := http.DefaultClient.Do(req)
			if err != nil {
				t.Fatalf("%v after %s", err, line)
			}
			if _ = resp.Body.Close(); resp.StatusCode != want {
				t.Errorf("with traits %q, the token %q got %s", has, token, resp.Status)
			}
		}
	}
}

func TestAnotherProfileIsAnotherServer(t *testing.T) {
	dir := t.TempDir()
	as := func(profile string) func(string, map[string]any) string {
		return connect(t, program(t, "", "--profile", profile, "mcp", "serve", "--output-dir", dir))
	}
	wantParts(t, as("work")("graphql_query", map[string]any{"query": `{ show { show } }`, "output_file": "a.json"}), "Saved as")
	read := query(`{ _skein { saved { name } text(uri: "a.json") { size } } }`)
	wantParts(t, as("work")("graphql_query", read), `"name":"a.json"`, `"size":`)
	wantParts(t, as("home")("graphql_query", read), `"saved":[]`, "NOT_FOUND")
}

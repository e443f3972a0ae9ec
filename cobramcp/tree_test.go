package cobramcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/program/manifest"
)

func verb(use string, under ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Run: func(*cobra.Command, []string) {}}
	cmd.AddCommand(under...)
	return cmd
}

func group(use string, under ...*cobra.Command) *cobra.Command {
	cmd := verb(use, under...)
	cmd.Run = nil
	return cmd
}

func read(t *testing.T, root *cobra.Command, opts Options) *tree {
	t.Helper()
	got, err := readTree(root, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// brief writes parameters as "name:type...!", with what else is set.
func brief(params []manifest.Param) string {
	var all []string
	for _, p := range params {
		text := p.Name
		add := func(when bool, format string, args ...any) {
			if when {
				text += fmt.Sprintf(format, args...)
			}
		}
		bound := func(b *float64) string {
			text, _ := json.Marshal(b)
			return string(text)
		}
		add(p.Type != "", ":%s", p.Type)
		add(p.List, "...")
		add(p.Split, ",")
		add(p.Required, "!")
		add(p.Default != "", "=%s", p.Default)
		add(p.Choices != nil, "%v", p.Choices)
		add(p.Min != nil || p.Max != nil, "(%s..%s)", bound(p.Min), bound(p.Max))
		add(p.Path != "", "@%s", p.Path)
		add(p.SuggestedPath != "", "@?")
		add(p.Hidden, "/hidden")
		add(p.Pin != nil, "/pin%q", p.Pin)
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func wantEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestPositionals(t *testing.T) {
	custom := func(*cobra.Command, []string) error { panic("the author's validator ran") }
	for _, c := range []struct {
		use   string
		args  cobra.PositionalArgs
		valid []string
		want  string
	}{
		{"v", nil, nil, ""},
		{"v [flags]", cobra.NoArgs, nil, ""},
		{"v [flags] <source>... DEST [mode]", nil, nil, "source...! dest! mode"},
		{"v ID [ID...]", nil, nil, "id...!"},
		{"v [ID ...]", cobra.ArbitraryArgs, nil, "id..."},
		{"v [<number> | <url>]", nil, nil, "number-or-url"},
		{"v --name NAME [-n NAME] key", nil, nil, "key!"},
		{"v repo [-- <other flags>...]", nil, nil, "repo!"},
		{"v [name|id] [on|off]", nil, nil, "name-or-id choice"},
		{"v [-a] <option>", nil, nil, "option!"},
		{"v [a [b]]", nil, nil, "a b"},
		{"v [name]", cobra.ExactArgs(1), nil, "name!"},
		{"v name", cobra.MaximumNArgs(1), nil, "name"},
		{"v [string to print]", cobra.MinimumNArgs(1), nil, "string-to-print...!"},
		{"v a b", cobra.RangeArgs(1, 2), nil, "a! b"},
		{"v [names...]", cobra.MaximumNArgs(1), nil, "names"},
		{"v", cobra.ExactArgs(1), nil, "arg!"},
		{"v", cobra.ExactArgs(2), nil, "args...!"},
		{"v", cobra.ArbitraryArgs, nil, "args..."},
		{"v", custom, nil, "args..."},
		{"v id", cobra.MatchAll(custom), nil, "id!"},
		{"v [kind]", cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), []string{"pod\tA pod", "node"}, "kind![pod node]"},
	} {
		cmd := &cobra.Command{Use: c.use, Args: c.args, ValidArgs: c.valid}
		cmd.Flags().StringP("name", "n", "", "")
		if got := brief(positionalsOf(cmd)); got != c.want {
			t.Errorf("%q gave %q, want %q", c.use, got, c.want)
		}
	}
}

func TestFlags(t *testing.T) {
	cmd := verb("v")
	f := cmd.Flags()
	f.Bool("a", true, "")
	f.Count("b", "")
	f.Int8("c", 3, "")
	f.Uint("d", 0, "")
	f.Float64("e", 0.5, "")
	f.Duration("f", time.Minute, "")
	f.StringSlice("g", []string{"x", "y"}, "")
	f.StringArray("h", nil, "")
	f.IntSlice("i", nil, "")
	f.StringToString("j", nil, "")
	for _, name := range strings.Fields("k l m n o p q r") {
		f.String(name, "", "")
	}
	f.String("s", "", "take it from this `file`")
	if err := errors.Join(cmd.MarkFlagRequired("k"), cmd.MarkFlagFilename("l"), cmd.MarkFlagDirname("m"), f.MarkHidden("n"), f.MarkDeprecated("o", "old")); err != nil {
		t.Fatal(err)
	}
	cmd.InitDefaultHelpFlag()
	got := read(t, group("p", cmd), Options{Verbs: map[string]Verb{"v": {Params: map[string]Param{
		"--d": {Max: new(9.0)}, "--p": {Choices: []string{"x"}}, "--q": {Pin: []string{"1"}}, "--r": {Path: AtPath},
	}}}})
	wantEqual(t, brief(got.manifest.Commands[0].Flags), `--a:boolean=true --b:count --c:integer=3(-128..127) --d:integer(0..9) --e:number=0.5 --f=1m0s `+
		`--g...,=x,y --h... --i:integer... --j..., --k! --l@value --m@value --n/hidden --o/hidden --p[x] --q/pin["1"] --r@at --s@?`)
}

func TestGlobalsGivenAtStartArePinned(t *testing.T) {
	root := group("p", verb("v"))
	f := root.PersistentFlags()
	f.Count("a", "")
	f.StringSlice("b", nil, "")
	f.StringToString("c", nil, "")
	f.String("d", "", "")
	f.String("e", "", "")
	f.String("f", "", "")
	config := filepath.Join(t.TempDir(), "p.yaml")
	f.String("config", config, "")
	if err := root.ParseFlags([]string{"--a", "--a", `--b=x,"y,z"`, "--c=k=v", "--d=./here", "--e=start"}); err != nil {
		t.Fatal(err)
	}
	got := read(t, root, Options{GrantRead: []string{"~/.p"}, Flags: map[string]Param{"--d": {Writable: true}, "--e": {Pin: []string{"table"}}, "--f": {Pin: []string{"table"}}}}).manifest
	here, _ := filepath.Abs("here")
	wantEqual(t, brief(got.Flags), `--a:count/pin["2"] --b...,/pin["x" "y,z"] --c...,/pin["k=v"] --config=`+config+`@? --d@value/pin[`+fmt.Sprintf("%q", here)+`] --e/pin["start"] --f/pin["table"]`)
	wantEqual(t, fmt.Sprint(got.Grant.Read, got.Grant.Write), fmt.Sprint([]string{"~/.p", config}, []string{here}))
}

func TestWhatIsLeftOutAndWhatIsInherited(t *testing.T) {
	hidden, old, remote := group("hidden", verb("under")), verb("old"), verb("remote", verb("add"))
	hidden.Hidden, old.Deprecated = true, "gone"
	remote.PersistentFlags().String("where", "", "")
	root := group("p", hidden, old, remote, verb("menu", verb("item")), group("admin", verb("wipe")), group("topic"), Command(&Options{Name: "agent"}))
	root.SetHelpCommand(verb("manual"))
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	var got []string
	for _, c := range read(t, root, Options{Verbs: map[string]Verb{
		"admin": {Hidden: true}, "menu": {GroupOnly: true}, "old": {Effect: Read},
		"remote": {Effect: Read, Capability: "net", Params: map[string]Param{"--where": {Path: IsPath}}},
	}}).manifest.Commands {
		got = append(got, fmt.Sprintf("%s|%s|%s|%t|%s", c.Name, c.Effect, c.Capability, c.Hidden, brief(c.Flags)))
	}
	wantEqual(t, strings.Join(got, "; "), "admin wipe|||true|; menu item|||false|; remote|read|net|false|--where@value; remote add||net|false|--where@value")
}

func TestAPositionalCannotChooseACommand(t *testing.T) {
	parent := verb("show [name...]", verb("wipe"))
	root := group("p", parent)
	positionals := func() string { return brief(read(t, root, Options{}).manifest.Commands[0].Positionals) }
	wantEqual(t, positionals(), "name...")
	root.TraverseChildren = true
	wantEqual(t, positionals(), "name")
	parent.DisableFlagParsing = true
	wantEqual(t, positionals(), "")
}

func TestMistakesInTheOptions(t *testing.T) {
	for want, opts := range map[string]Options{
		`Options.Verbs has "note lsit", which matches nothing in the program; did you mean note list`: {Verbs: map[string]Verb{"note lsit": {}}},
		`Options.Verbs["note list"].Params has "--x", which matches nothing`:                          {Verbs: map[string]Verb{"note list": {Params: map[string]Param{"--x": {}}}}},
		`Options.Flags has "--x", which matches nothing`:                                              {Flags: map[string]Param{"--x": {}}},
		`Options.Verbs["note"] is a group`:                                                            {Verbs: map[string]Verb{"note": {Effect: Read}}},
		`JSON has --json, which is not a flag`:                                                        {Verbs: map[string]Verb{"note list": {JSON: []string{"--json"}}}},
		`no command has the capability "notes"`:                                                       {OptIn: []string{"notes"}},
		`effect cannot be "safe"`:                                                                     {Verbs: map[string]Verb{"note list": {Effect: "safe"}}},
	} {
		if err := audit(t.Context(), group("p", group("note", verb("list"))), &opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheJSONFlagIsFound(t *testing.T) {
	for _, c := range []struct{ name, help, want string }{
		{"output", "one of: table|json|yaml", "[--output=json]"},
		{"format", "table or JSON.", "[--format=json]"},
		{"output", "write JSON to this file", "[]"},
		{"output", "such as out.json", "[]"},
		{"json", "the body of the request", "[]"},
	} {
		cmd := verb("v")
		cmd.Flags().String(c.name, "", c.help)
		wantEqual(t, fmt.Sprint(jsonFlag(flagsOf(cmd.Flags()))), c.want)
	}
}

type stamped struct {
	At time.Time `json:"at"`
	ID bool      `json:"id"`
}

type item struct {
	*stamped
	ID      int64 `json:"id,string"`
	Parts   []*item
	Size    struct{ W float64 } `json:"size,omitempty"`
	Address netip.Addr
	Raw     json.RawMessage
	Bytes   []byte
	Labels  map[string]string
	Skipped int `json:"-"`
}

func TestResultsFollowEncodingJSON(t *testing.T) {
	var name func(*graph.Type) string
	name = func(t *graph.Type) string {
		if t.Kind == graph.List {
			return "[" + name(t.Of) + "]"
		}
		return t.Name
	}
	var got []string
	for _, f := range (results{}).of(reflect.TypeFor[[]item](), "v").Of.Fields {
		got = append(got, f.Name+":"+name(f.Type))
	}
	wantEqual(t, strings.Join(got, " "), "id:Decimal Parts:[Item] size:ItemSize Address:String Raw:JSON Bytes:String Labels:JSON at:DateTime")
}

func TestAHostIsHeldBackUntilItHasAPattern(t *testing.T) {
	plan := func(params map[string]Param, args string) string {
		get := verb("get")
		get.Flags().String("to", "", "send it to this `URL`")
		opts := Options{Verbs: map[string]Verb{"get": {Effect: Read, Params: params}}}
		source := read(t, group("p", get), opts).source(nil)
		server, err := skein.New(t.Context(), []graph.Source{source}, &skein.Options{OutputDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		return string(server.Validate(t.Context(), skein.Request{Query: "{ get(" + args + ") }"}).JSON)
	}
	restricted := map[string]Param{"--to": {Pattern: `https://wiki\.example/.*`}}
	for got, want := range map[string]string{
		plan(nil, `to: "other.example"`):                 "has no argument to",
		plan(restricted, `to: "https://other.example/"`): "BAD_ARGUMENT",
		plan(restricted, `to: "https://wiki.example/a"`): "p get --to=https://wiki.example/a",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %s", want, got)
		}
	}
}

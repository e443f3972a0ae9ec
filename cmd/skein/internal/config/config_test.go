package config_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/cmd/skein/internal/config"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/source/openapi"
)

const secret = "hunter2hunter2"

// table is not the command's, so that nothing here passes for knowing a name.
var table = cmdline.Table{
	{Name: "feed", Type: cmdline.File, Scope: cmdline.NamesSource},
	{Name: "toy", Type: cmdline.Switch, Scope: cmdline.NamesSource},
	{Name: "send-header", Type: cmdline.Headers, Scope: cmdline.PerSource},
	{Name: "tags", Type: cmdline.List, Scope: cmdline.PerSource},
	{Name: "max-wait", Type: cmdline.Time, Help: "time to wait"},
	{Name: "profile", Type: cmdline.File, Scope: cmdline.NoKey},
	{Name: "api-key", Type: cmdline.Text, Secret: true},
}

// read reads a file in the folder conf.
func read(t *testing.T, text string) (*config.File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	path := filepath.Join("conf", "s.yaml")
	if err := os.Mkdir("conf", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Read(path, table, func(name string) string { return map[string]string{"KEY": "a: [b"}[name] })
}

func TestKeysGiveWhatAFlagWouldTake(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for text, want := range map[string]cmdline.Layer{
		"max_wait: 5":                    {"max-wait": {"5"}},
		"toy: T":                         {"toy": {"true"}},
		"tags: a":                        {"tags": {"a"}},
		"tags: [&x a, 1, *x]":            {"tags": {"a", "1", "a"}},
		"tags: []":                       {"tags": nil},
		"tags: ['${KEY}', '${NO:-b}']":   {"tags": {"a: [b", "b"}},
		"tags: $${KEY}":                  {"tags": {"${KEY}"}},
		"send-header: {A: 1, B: 2}":      {"send-header": {"A: 1", "B: 2"}},
		"send-header: [A: 1, 'B: 2, 3']": {"send-header": {"A: 1", "B: 2, 3"}},
		"feed: a/b.xml":                  {"feed": {filepath.Join("conf", "a", "b.xml")}},
		"feed: ~/b.xml":                  {"feed": {filepath.Join(home, "b.xml")}},
		"feed: http://127.0.0.1/a":       {"feed": {"http://127.0.0.1/a"}},
		"feed: host=db":                  {"feed": {"host=db"}},
		"feed: '-'":                      {"feed": {"-"}},
	} {
		file, err := read(t, "version: 1\n"+text)
		if err != nil || !reflect.DeepEqual(file.Settings, want) {
			t.Errorf("%s gave %+v, %v", text, file, err)
		}
	}
}

func TestSourcesAndSections(t *testing.T) {
	got, err := read(t, `version: "1"
sources:
  my-news:
    feed: http://127.0.0.1/a
    env: {SKEIN_AUTH_KEY: "${KEY}"}
    paging: {GET /a: link}
  b: {toy: true, root: true, tags: x}
paging:
  GET /b: {style: page, param: p, first: 0}
relations: [{type: A, field: b, operation: c.d, args: {id: b_id}}, {type: A, field: e, drop: true}]
batches: [{operation: a, with: b, argument: ids, size: 20}]
`)
	want := &config.File{
		Settings: cmdline.Layer{},
		Sources: []config.Source{
			{
				Name: "my_news", Line: 3, Settings: cmdline.Layer{"feed": {"http://127.0.0.1/a"}},
				Env: map[string]string{"SKEIN_AUTH_KEY": "a: [b"}, Paging: map[string]openapi.Paging{"GET /a": {Style: "link"}},
			},
			{Name: "b", Line: 7, Root: true, Settings: cmdline.Layer{"toy": {"true"}, "tags": {"x"}}},
		},
		Paging: map[string]openapi.Paging{"GET /b": {Style: "page", Param: "p", First: new(0)}},
		Relations: []skein.RelationRule{
			{Type: "A", Field: "b", Operation: "c.d", Args: map[string]string{"id": "b_id"}}, {Type: "A", Field: "e", Drop: true},
		},
		Batches: []skein.Batch{{Operation: "a", With: "b", Argument: "ids", Size: 20}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEveryProblemComesInOrderWithItsLineAndNoValue(t *testing.T) {
	_, err := read(t, strings.ReplaceAll(`version: 1
max-wait: SECRET
maxwait: 1
max_wait: 1
api_key: SECRET
profile: a
send-header: SECRET
<<: {a: b}
sources:
  a: {tags: x}
  b: {feed: x, toy: true}
  c: {feed: x, max-wait: 1}
  d: {feed: "${UNSET}"}
`, "SECRET", secret))
	want := []string{
		"2: max-wait: give a time", `3: unknown key "maxwait"; did you mean max-wait?`, "4: the key is already on line 2",
		"5: api-key has no key; set the variable SKEIN_API_KEY", "6: profile has no key; give --profile", "7: send-header: this is not a header",
		"8: merge keys", "10: the source a needs exactly one of the keys feed, toy", "11: the source b needs exactly one",
		"12: max-wait is the same for all sources", "13: feed: the variable UNSET is unset",
	}
	got := strings.Split(fmt.Sprint(err), "\n")
	if len(got) != len(want) {
		t.Fatalf("got %v", err)
	}
	for i, line := range got {
		if !strings.HasPrefix(line, filepath.Join("conf", "s.yaml:")+want[i]) || strings.Contains(line, secret) {
			t.Errorf("got %s, want %s", line, want[i])
		}
	}
}

func TestFilesThatAreNoConfig(t *testing.T) {
	for text, want := range map[string]string{
		"# Nothing.":                 `the file is empty; start it with "version: 1"`,
		"version: 1\n# caf\xe9":      "s.yaml:2: this is not text in UTF-8",
		"version: 1\ntags: *a":       "s.yaml:2: this is not valid YAML",
		"version: 2\nnovel: 1":       "upgrade Skein",
		"swagger: 2\ninfo: {}":       "give it with --openapi",
		strings.Repeat("#", 1<<20+1): "too large",
	} {
		if _, err := read(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.30q gave %v, want %s", text, err, want)
		}
	}
}

func TestTheSchemaFollowsTheTable(t *testing.T) {
	type object struct {
		Properties map[string]struct {
			Ref                  string `json:"$ref"`
			Description          string
			AdditionalProperties json.RawMessage
		}
		OneOf []struct{ Required []string }
	}
	var top, source object
	text, err := config.Schema(table)
	if err != nil || json.Unmarshal(text, &top) != nil || json.Unmarshal(top.Properties["sources"].AdditionalProperties, &source) != nil {
		t.Fatalf("got %s, %v", text, err)
	}
	for key, want := range map[string]string{
		"toy": "#/$defs/boolean", "tags": "#/$defs/list", "send-header": "#/$defs/pairs", "max-wait": "#/$defs/text",
		"max_wait": "#/properties/max-wait", "profile": "", "api-key": "",
	} {
		if got := top.Properties[key].Ref; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if top.Properties["max-wait"].Description != "time to wait" || source.Properties["tags"].Ref == "" ||
		source.Properties["max-wait"].Ref != "" || fmt.Sprint(source.OneOf) != "[{[feed]} {[toy]}]" {
		t.Errorf("got %s", text)
	}
}

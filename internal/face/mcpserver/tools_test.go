package mcpserver

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/face/mcpserver/optool"
)

type listedTool struct {
	Name, Description string
	InputSchema       json.RawMessage
	Annotations       map[string]bool
}

func listTools(t *testing.T, opts Options) (tools []listedTool, size int) {
	t.Helper()
	raw, err := newServer(t, &fakeBackend{}, opts).Tools(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return decode[struct{ Tools []listedTool }](t, raw).Tools, len(raw)
}

func TestToolsAndTheirArguments(t *testing.T) {
	tools, _ := listTools(t, Options{AllowWrite: true})
	var got []string
	for _, tool := range tools {
		schema := decode[optool.Schema](t, tool.InputSchema)
		got = append(got, tool.Name+"("+strings.Join(slices.Sorted(maps.Keys(schema.Properties)), " ")+") "+strings.Join(schema.Required, " "))
	}
	want := []string{
		"graphql_schema(names) ",
		"graphql_validate(query variables) query",
		"graphql_query(operationName output_file output_format query variables) query",
		"graphql_mutate(operationName output_file output_format preview query variables) query",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSchemasSuitStrictClients(t *testing.T) {
	tools, _ := listTools(t, Options{AllowWrite: true})
	for _, tool := range tools {
		for key := range decode[map[string]json.RawMessage](t, tool.InputSchema) {
			if !slices.Contains([]string{"type", "properties", "required"}, key) {
				t.Errorf("%s: some clients reject the key %s", tool.Name, key)
			}
		}
		for name, p := range decode[optool.Schema](t, tool.InputSchema).Properties {
			if p.Type == "" || p.Type == "object" || p.Type == "array" && (p.Items == nil || p.Items.Type == "") {
				t.Errorf("%s: some clients reject the property %s: %+v", tool.Name, name, p)
			}
		}
	}
}

// This JSON runs at about four bytes a token.
func TestCatalogStaysSmall(t *testing.T) {
	opts := Options{AllowWrite: true, Search: true, Title: strings.Repeat("A long\ntitle ", 100)}
	_, size := listTools(t, opts)
	text := instructions(newServer(t, &fakeBackend{}, opts).opts)
	if size += len(text); size > 2600 || strings.Contains(text, "\n") {
		t.Errorf("tools and instructions take %d bytes, want at most 2600; the instructions are %q", size, text)
	}
}

func TestAnnotations(t *testing.T) {
	local := map[string]bool{"readOnlyHint": true, "openWorldHint": false}
	want := map[string]map[string]bool{
		"graphql_search":   local,
		"graphql_schema":   local,
		"graphql_validate": local,
		"graphql_query":    {"readOnlyHint": true},
		"graphql_mutate":   {"readOnlyHint": false, "destructiveHint": true},
	}
	tools, _ := listTools(t, Options{AllowWrite: true, Search: true})
	if len(tools) != len(want) {
		t.Errorf("got %d tools, want %d", len(tools), len(want))
	}
	for _, tool := range tools {
		if !maps.Equal(tool.Annotations, want[tool.Name]) {
			t.Errorf("%s has %v, want %v", tool.Name, tool.Annotations, want[tool.Name])
		}
	}
}

func TestSearch(t *testing.T) {
	s := newServer(t, &fakeBackend{}, Options{Search: true})
	if got := callTool(t, s, "graphql_search", `{"query":"open orders","limit":"3"}`); got.isError || got.text != "found open orders" {
		t.Errorf("got %+v", got)
	}
	wantRefusal(t, callTool(t, s, "graphql_search", `{"query":""}`), "BAD_ARGUMENT", "query is required")
}

func TestClientHabits(t *testing.T) {
	const big = `{"n":9007199254740993}`
	for arguments, wantVariables := range map[string]string{
		`{"query":"{ id }"}`: "",
		`{"query":"{ id }","variables":null,"operationName":null,"output_format":null,"output_file":null}`: "",
		`{"query":"{ id }","variables":"","operationName":"","output_format":"","output_file":""}`:         "",
		`{"query":"{ id }","variables":" ","operationName":" ","output_format":"JSON"}`:                    "",
		`{"query":"{ id }","variables":"null"}`:                                                            "",
		`{"query":"{ id }","variables":[]}`:                                                                "",
		`{"query":"{ id }","reason":{"why":[1]},"Query":"other"}`:                                          "",
		`{"query":"{ id }","variables":{"n":9007199254740993}}`:                                            big,
		`{"query":"{ id }","variables":" {\"n\":9007199254740993}\n"}`:                                     big,
		`{"query":"{ id }","variables":"\"{\\\"n\\\":9007199254740993}\""}`:                                big,
		`"{\"query\":\"{ id }\",\"variables\":{\"n\":9007199254740993}}"`:                                  big,
	} {
		backend := &fakeBackend{}
		if got := callTool(t, newServer(t, backend, Options{}), "graphql_query", arguments); got.isError {
			t.Errorf("%s gave %s", arguments, got.text)
			continue
		}
		if req := backend.executed[0]; req.Query != "{ id }" || req.OperationName != "" || string(req.Variables) != wantVariables {
			t.Errorf("%s became %q, %q and %s", arguments, req.Query, req.OperationName, req.Variables)
		}
	}
}

func TestNames(t *testing.T) {
	both := []string{"posts.get_post", "Post"}
	for arguments, want := range map[string][]string{
		`null`:                                nil,
		`{}`:                                  nil,
		`{"names":null}`:                      nil,
		`{"names":""}`:                        nil,
		`{"names":"[]"}`:                      nil,
		`{"names":["",null]}`:                 nil,
		`{"names":"Post"}`:                    {"Post"},
		`{"names":["posts.get_post","Post"]}`: both,
		`{"names":["posts.get_post, Post"]}`:  both,
		`{"names":"posts.get_post, Post"}`:    both,
		`{"names":"[\"posts.get_post\",\"Post\"]"}`: both,
		`{"names":"['posts.get_post', 'Post']"}`:    both,
	} {
		backend := &fakeBackend{}
		got := callTool(t, newServer(t, backend, Options{}), "graphql_schema", arguments)
		if got != (answer{text: fakeSDL}) || !slices.Equal(backend.described[0], want) {
			t.Errorf("%s gave %+v and the names %q, want %q", arguments, got, backend.described, want)
		}
	}
}

func TestMistakesRunNothing(t *testing.T) {
	for _, test := range []struct {
		tool, arguments, code string
		messages              []string
	}{
		{"graphql_query", `{}`, code.BadArgument, []string{"query is required"}},
		{"graphql_query", `null`, code.BadArgument, []string{"query is required"}},
		{"graphql_query", `{"query":" "}`, code.BadArgument, []string{"query is required"}},
		{"graphql_query", `["{ id }"]`, code.BadArgument, []string{"arguments must be a JSON object"}},
		{"graphql_query", `{"query":"{ id }","variables":"{id: 1}"}`, code.BadArgument, []string{"variables is not valid JSON"}},
		{"graphql_query", `{"query":7,"operationName":[],"variables":[1]}`, code.BadArgument,
			[]string{"query must be a string", "operationName must be a string", "variables must be a JSON object"}},
		{"graphql_mutate", `{"query":"mutation { id }","output_format":"csv","output_file":"../a.csv"}`, code.BadArgument,
			[]string{`output_format cannot be "csv"`, `output_file cannot be "../a.csv"`}},
		{"graphql_mutate", `{"query":"mutation { id }","dry_run":true,"operation_name":"A","simulate":"true","variable":{"a":1}}`, code.BadArgument,
			[]string{`no argument "dry_run"`, `no argument "operation_name"`, `no argument "simulate"`, `no argument "variable"`}},
		{"graphql_mutate", `{"query":"mutation { id }","variables":{"a":1},"variables":null}`, code.BadArgument, []string{`"variables" is given twice`}},
		{"graphql_schema", `{"name":"Post"}`, code.BadArgument, []string{`no argument "name"`}},
		{"graphql_validate", `{"variables":true}`, code.BadArgument, []string{"query is required", "variables must be"}},
		{"graphql_schema", `{"names":[1]}`, code.BadArgument, []string{"names must be a list of strings"}},
	} {
		t.Run(test.arguments, func(t *testing.T) {
			backend := &fakeBackend{}
			wantRefusal(t, callTool(t, newServer(t, backend, Options{AllowWrite: true}), test.tool, test.arguments), test.code, test.messages...)
			if len(backend.executed)+len(backend.validated)+len(backend.described) > 0 {
				t.Error("the backend was called")
			}
		})
	}
}

// Over HTTP a plain call skips the SDK, and on stdio it does not.
func TestEveryClientsUndeclaredArgumentsAreJudged(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		backend := &fakeBackend{}
		s := newServer(t, backend, Options{AllowWrite: true})
		mutate := func(rest string) answer {
			return toolResult(t, c.send(s, toolCall(c.revision, "graphql_mutate", `{"query":"mutation { id }",`+rest+`}`)))
		}
		wantRefusal(t, mutate(`"simulate":true`), code.BadArgument, `no argument "simulate"`)
		wantRefusal(t, mutate(`"variables":{"a":1},"variables":{}`), code.BadArgument, "given twice")
		mutate(`"vars":{"a":1},"simulate":false,"note":null`)
		if len(backend.executed) != 1 || !slices.Equal(backend.executed[0].Strays, []string{"simulate", "vars"}) {
			t.Errorf("the engine got %+v, want one request that names its strays", backend.executed)
		}
	})
}

func TestUnknownNameIsAnError(t *testing.T) {
	got := callTool(t, newServer(t, &fakeBackend{}, Options{}), "graphql_schema", `{"names":["nope"]}`)
	wantRefusal(t, got, code.BadArgument, "Nothing is named nope")
}

func TestValidateExecutesNothing(t *testing.T) {
	backend := &fakeBackend{}
	s := newServer(t, backend, Options{})
	if got := callTool(t, s, "graphql_validate", `{"query":"{ id }","variables":"{\"a\":1}"}`); got != (answer{text: `{"valid":true,"calls":[]}`}) {
		t.Errorf("a valid document gave %+v", got)
	}
	if got := callTool(t, s, "graphql_validate", `{"query":"{ nope }"}`); got != (answer{`{"valid":false,"calls":[]}`, true}) {
		t.Errorf("an invalid document gave %+v", got)
	}
	if req := backend.validated[0]; len(backend.executed) > 0 || string(req.Variables) != `{"a":1}` || req.Only != engine.ReadsAndWrites || !req.Lenient {
		t.Errorf("validated %+v and executed %d", req, len(backend.executed))
	}
}

func TestIsErrorOnlyWhenEverythingFailed(t *testing.T) {
	for _, failed := range []bool{false, true} {
		backend := &fakeBackend{execute: func(context.Context, engine.Request) engine.Response {
			return engine.Response{JSON: []byte(`{"errors":[]}`), HasErrors: true, Failed: failed}
		}}
		got := callTool(t, newServer(t, backend, Options{AllowWrite: true}), "graphql_mutate", `{"query":"mutation { id }"}`)
		if got.isError != failed || backend.executed[0].Only != engine.Writes {
			t.Errorf("Failed %t gave %+v from %+v", failed, got, backend.executed[0])
		}
	}
}

// Whatever string a client sends, the engine gets an object or nothing.
func TestVariablesAreAlwaysAnObject(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"{", "}", "[", "]", `"`, `"a"`, `\`, ":", ",", "1", " ", "null"}), 0, 8)
		raw, err := json.Marshal(strings.Join(pieces.Draw(t, "pieces"), ""))
		if err != nil {
			t.Fatal(err)
		}
		args := &arguments{values: map[string]json.RawMessage{"variables": raw}}
		if got := args.object("variables"); got != nil && (got[0] != '{' || !json.Valid(got) || len(args.mistakes) > 0) {
			t.Fatalf("%s became %s", raw, got)
		}
	})
}

func TestTheCatalogNamesWhatExists(t *testing.T) {
	catalog := func(opts Options) string {
		text := instructions(opts)
		tools, _ := listTools(t, opts)
		for _, tool := range tools {
			text += " " + tool.Description
		}
		return text
	}
	reading, writing := catalog(Options{Search: true}), catalog(Options{AllowWrite: true})
	for _, name := range strings.Fields("@filter @sort @first @count @aggregate @page @all @export @each _read @until _raw") {
		if !strings.Contains(reading, name) {
			t.Errorf("no tool names %s", name)
		}
	}
	for _, word := range []string{"preview", "mutat", "rite"} {
		if strings.Contains(reading, word) || !strings.Contains(writing, word) {
			t.Errorf("want %q only where writes are allowed, got\n%s\n%s", word, reading, writing)
		}
	}
}

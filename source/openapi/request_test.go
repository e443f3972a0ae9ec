package openapi_test

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

// A network stands in for every host. It serves files by URL, answers anything
// else with an empty object, and keeps the requests.
type network struct {
	files    map[string]http.HandlerFunc
	requests []*http.Request
	bodies   []string
}

func (n *network) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		var err error
		if body, err = io.ReadAll(req.Body); err != nil {
			return nil, err
		}
	}
	n.requests, n.bodies = append(n.requests, req), append(n.bodies, string(body))
	handler := n.files[req.URL.Scheme+"://"+req.URL.Host+req.URL.Path]
	if handler == nil {
		handler = serve("{}")
	}
	return record(handler, req), nil
}

func (n *network) last() *http.Request { return n.requests[len(n.requests)-1] }

// call runs an operation with one JSON value for each of its arguments.
func call(t *testing.T, g *graph.Graph, op int, args ...string) {
	t.Helper()
	c := &graph.Call{Operation: g.Operations[op], Effect: g.Operations[op].Effect}
	for _, arg := range args {
		c.Args = append(c.Args, json.RawMessage(arg))
	}
	if len(args) != len(c.Operation.Args) {
		t.Fatalf("%d values for the arguments of\n%s", len(args), render(g))
	}
	if result := g.Executor.Execute(t.Context(), c); result.Err != nil {
		t.Fatal(result.Err)
	}
}

func TestParameterStyles(t *testing.T) {
	const list, object = `[1,2]`, `{"a":1,"b":2}`
	for _, c := range []struct{ version, path, parameter, value, want string }{
		{"openapi: 3.1.0", "/x", "in: query", list, "/x?p=1&p=2"},
		{"openapi: 3.1.0", "/x", "in: query, explode: false", list, "/x?p=1,2"},
		{"openapi: 3.1.0", "/x", "in: query, style: spaceDelimited", list, "/x?p=1%202"},
		{"openapi: 3.1.0", "/x", "in: query, style: deepObject", object, "/x?p%5Ba%5D=1&p%5Bb%5D=2"},
		{"openapi: 3.1.0", "/x", "in: query, allowReserved: true", `"a/b"`, "/x?p=a/b"},
		{"openapi: 3.1.0", "/x", "in: query, content: {application/json: {}}", `"a"`, "/x?p=%22a%22"},
		{"openapi: 3.2.0", "/x", "in: querystring, content: {application/x-www-form-urlencoded: {}}", object, "/x?a=1&b=2"},
		{"openapi: 3.1.0", "/{p}", "in: path", list, "/1,2"},
		{"openapi: 3.1.0", "/{P:[0-9]+}", "in: path", `7`, "/7"},
		{"openapi: 3.1.0", "/{p}", "in: path, style: label, explode: true", list, "/.1.2"},
		{"openapi: 3.1.0", "/{p}", "in: path, style: matrix", list, "/;p=1,2"},
		{"openapi: 3.1.0", "/x?k=v&q={p}#unique", "in: query", `1`, "/x?k=v&q=1"},
		{"openapi: 3.1.0", "/x{?p}", "in: query", `1`, "/x?p=1"},
		{"swagger: '2.0'", "/x", "in: query", list, "/x?p=1,2"},
		{"swagger: '2.0'", "/x", "in: query, collectionFormat: multi", list, "/x?p=1&p=2"},
		{"swagger: '2.0'", "/{p}", "in: path, collectionFormat: tsv", list, "/1%092"},
	} {
		t.Run(c.path+" "+c.parameter, func(t *testing.T) {
			text := c.version + "\npaths: {'" + c.path + "': {get: {parameters: [{name: p, " + c.parameter + "}]}}}"
			var net network
			call(t, load(t, "api.yaml", &openapi.Options{Document: []byte(text), BaseURL: nowhere, Transport: &net}), 0, c.value)
			if got := net.last().URL.RequestURI(); got != c.want {
				t.Errorf("sent %s, want %s", got, c.want)
			}
		})
	}
}

func TestBodies(t *testing.T) {
	for _, c := range []struct {
		name, operation, input, contentType string
		parts                               []string
	}{
		{"a range with a schema is JSON", `requestBody: {content: {"*/*": {schema: {type: object}}}}`, `{"a":1}`, "application/json", []string{`{"a":1}`}},
		{"text", `requestBody: {content: {text/csv: {}}}`, `"a,b"`, "text/csv", []string{"a,b"}},
		{"lines", `requestBody: {content: {application/jsonl: {itemSchema: {}}}}`, `[1,2]`, "application/jsonl", []string{"1\n2\n"}},
		{"a file", `requestBody: {content: {image/png: {}}}`, `{"base64":"aGk="}`, "image/png", []string{"hi"}},
		{
			"a form with an encoding",
			`requestBody: {content: {application/x-www-form-urlencoded: {encoding: {a: {explode: false}}}}}`,
			`{"a":[1,2],"b":[3,4]}`, "application/x-www-form-urlencoded", []string{"a=1,2&b=3&b=4"},
		},
		{
			"a part with contentMediaType",
			`requestBody: {content: {multipart/form-data: {schema: {properties: {f: {contentMediaType: image/png}}}}}}`,
			`{"f":{"text":"hi"}}`, "multipart/form-data", []string{`name="f"; filename=`, "image/png\r\n\r\nhi"},
		},
		{
			"Swagger's form",
			`parameters: [{name: a, in: formData, type: array}, {name: b, in: formData, type: array, collectionFormat: multi}]`,
			`{"a":[1,2],"b":[3,4]}`, "application/x-www-form-urlencoded", []string{"a=1,2&b=3&b=4"},
		},
		{
			"Swagger's form that must be multipart",
			`consumes: [application/json, multipart/form-data], parameters: [{name: a, in: formData, type: string}]`,
			`{"a":"hi"}`, "multipart/form-data", []string{"name=\"a\"\r\n\r\nhi"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := "openapi: 3.2.0\npaths: {/x: {post: {" + c.operation + "}}}"
			if strings.HasPrefix(c.name, "Swagger") {
				text = strings.Replace(text, "openapi: 3.2.0", "swagger: '2.0'", 1)
			}
			var net network
			call(t, load(t, "api.yaml", &openapi.Options{Document: []byte(text), BaseURL: nowhere, Transport: &net}), 0, c.input)
			wantContains(t, net.last().Header.Get("Content-Type"), c.contentType)
			wantContains(t, net.bodies[0], c.parts...)
		})
	}
}

func TestSecurity(t *testing.T) {
	const schemes = `
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
    jwt: {type: http, scheme: Bearer}
    cert: {type: mutualTLS}
    app: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token}}}
`
	env := func(name string) string {
		for suffix, value := range map[string]string{"_KEY": "k", "_JWT": "j", "_APP_CLIENT_ID": "id", "_APP_CLIENT_SECRET": "secret"} {
			if strings.HasSuffix(name, suffix) {
				return value
			}
		}
		return ""
	}
	for _, c := range []struct{ name, top, operation, key, authorization string }{
		{"inherited", "security: [{key: []}]", "", "k", ""},
		{"overridden", "security: [{key: []}]", "security: [{jwt: []}]", "", "Bearer j"},
		{"turned off", "security: [{key: []}]", "security: []", "", ""},
		{"together", "", "security: [{key: [], jwt: [], cert: []}]", "k", "Bearer j"},
		{"defined but never required", "", "", "k", ""},
		{"declared only as a parameter", "security: [{jwt: []}]", "parameters: [{name: x-key, in: header}]", "k", "Bearer j"},
		{"a relative token URL", "security: [{app: [read]}]", "", "", "Bearer issued"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := "openapi: 3.1.0\n" + c.top + "\npaths: {/x: {get: {" + c.operation + "}}}" + schemes
			net := network{files: map[string]http.HandlerFunc{nowhere + "/token": serve(`{"access_token":"issued","token_type":"bearer"}`)}}
			call(t, load(t, "api.yaml", &openapi.Options{Document: []byte(text), BaseURL: nowhere, Transport: &net, Getenv: env}), 0)
			if h := net.last().Header; h.Get("X-Key") != c.key || h.Get("Authorization") != c.authorization {
				t.Errorf("sent %v, want the key %q and the authorization %q", h, c.key, c.authorization)
			}
		})
	}
}

func TestHeldAndForwardedHeadersAreNotArguments(t *testing.T) {
	const text = `{openapi: 3.1.0, paths: {/x: {get: {parameters: [
		{name: x-tenant, in: header}, {name: x-user, in: header}, {name: sid, in: cookie}, {name: x-other, in: header}]}}}}`
	opts := &openapi.Options{Document: []byte(text), BaseURL: nowhere, Header: http.Header{"X-TENANT": {"a"}, "Cookie": {"sid=1"}}}
	g, err := openapi.New("api.yaml", opts).Load(t.Context(), graph.Env{Logger: quiet.Logger, Forwarded: []string{"X-User"}})
	if err != nil {
		t.Fatal(err)
	}
	if args := g.Operations[0].Args; len(args) != 1 || args[0].Name != "x-other" || !g.HoldsCredentials {
		t.Errorf("holds credentials: %t, with\n%s", g.HoldsCredentials, render(g))
	}
}

func TestAReadHasNoArgumentThatOverridesItsMethod(t *testing.T) {
	const parameters = "{parameters: [{name: X-HTTP-Method-Override, in: header}, {name: _method, in: query}]}"
	ops := loadText(t, "openapi: 3.0.0\npaths: {/a: {get: "+parameters+", post: "+parameters+"}}").Operations
	if len(ops[0].Args) != 0 || len(ops[1].Args) != 2 {
		t.Errorf("%s has %d arguments and %s has %d", ops[0].Origin, len(ops[0].Args), ops[1].Origin, len(ops[1].Args))
	}
}

func TestServers(t *testing.T) {
	const v3, v2, fetched = "openapi: 3.0.0\n", "swagger: '2.0'\n", "http://docs.test:81/spec/api.yaml"
	const slashed = v3 + "servers: [{url: 'https://a.test/{base}', variables: {base: {default: /api/v1}}}]"
	const regional = v3 + "servers: [{url: 'https://{region}.test/{v}', variables: {region: {default: eu}, v: {enum: [v1]}}}]"
	for _, c := range []struct {
		name, top, operation, location, base string
		variables                            map[string]string
		want, wantErr                        string
	}{
		{name: "the first usable", top: v3 + "servers: [{url: 'wss://a.test'}, {url: 'https://b.test/v1/'}]", want: "https://b.test/v1/x"},
		{name: "default variables", top: regional, want: "https://eu.test/v1/x"},
		{name: "given variables", top: regional, variables: map[string]string{"region": "us"}, want: "https://us.test/v1/x"},
		{name: "the server that has the variable", top: v3 + "servers: [{url: 'https://a.test'}, {url: 'https://{h}'}]", variables: map[string]string{"h": "b.test"}, want: "https://b.test/x"},
		{name: "an unknown variable", top: regional, variables: map[string]string{"regoin": "us"}, wantErr: "they have region, v"},
		{name: "a variable with no default", top: v3 + "servers: [{url: 'https://{h}'}]", wantErr: "openapi.Options.ServerVariables h=VALUE"},
		{name: "the operation's own", top: regional, operation: "servers: [{url: 'https://up.test'}]", want: "https://up.test/x"},
		{name: "a variable that brings its own slash", top: slashed, want: "https://a.test/api/v1/x"},
		{name: "a base over that variable", top: slashed, base: "http://b.test", want: "http://b.test/api/v1/x"},
		{name: "no scheme", top: v3 + "servers: [{url: a.test/v1}]", want: "https://a.test/v1/x"},
		{name: "none", top: v3, wantErr: "api.yaml: the description names no server's host; give the API's address with openapi.Options.BaseURL"},
		{name: "relative, in a file", top: v3 + "servers: [{url: /v1}]", wantErr: "api.yaml:2: "},
		{name: "none, fetched", top: v3, location: fetched, want: "http://docs.test:81/x"},
		{name: "relative, fetched", top: v3 + "servers: [{url: v1.0}]", location: fetched, want: "http://docs.test:81/spec/v1.0/x"},
		{name: "a base with no path", top: regional, base: "http://b.test:1", want: "http://b.test:1/v1/x"},
		{name: "a base with a path", top: regional, base: "http://b.test/v2/", want: "http://b.test/v2/x"},
		{name: "a base with the root path", top: regional, base: "http://b.test/", want: "http://b.test/x"},
		{name: "a base over an unfilled host", top: v3 + "servers: [{url: '{endpoint}/v1'}]", base: "http://b.test", want: "http://b.test/v1/x"},
		{name: "a base over the operation's own", top: regional, operation: "servers: [{url: 'https://up.test/u'}]", base: "http://b.test", want: "http://b.test/u/x"},
		{name: "a base that is no URL", top: regional, base: "localhost:8000", wantErr: "openapi.Options.BaseURL is not an http(s) URL"},
		{name: "Swagger prefers https", top: v2 + "host: a.test\nbasePath: /v1\nschemes: [http, https]", want: "https://a.test/v1/x"},
		{name: "Swagger's operation schemes", top: v2 + "host: a.test\nschemes: [https]", operation: "schemes: [http]", want: "http://a.test/x"},
		{name: "Swagger with no host", top: v2 + "basePath: /v1\nschemes: [https, http]", location: fetched, want: "http://docs.test:81/v1/x"},
		{name: "Swagger on its own host", top: v2 + "host: docs.test:81", location: fetched, want: "http://docs.test:81/x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := c.top + "\npaths: {/x: {get: {" + c.operation + "}}}"
			net := network{files: map[string]http.HandlerFunc{fetched: serve(text)}}
			opts := &openapi.Options{BaseURL: c.base, ServerVariables: c.variables, Transport: &net}
			if c.location == "" {
				c.location, opts.Document = "api.yaml", []byte(text)
			}
			g, err := openapi.New(c.location, opts).Load(t.Context(), quiet)
			if c.wantErr != "" || err != nil {
				if wantError(t, err, c.wantErr); c.wantErr == "" {
					t.Fatal(err)
				}
				return
			}
			call(t, g, 0)
			if got := net.last().URL.String(); got != c.want {
				t.Errorf("sent to %s, want %s", got, c.want)
			}
		})
	}
}

func TestOtherServers(t *testing.T) {
	const text = `
openapi: 3.0.0
servers: [{url: "https://kim:hunter2@a.test"}]
paths:
  /elsewhere: {servers: [{url: "https://b.test"}], get: {}}
  /own: {get: {}}
  /socket: {get: {servers: [{url: "wss://a.test"}]}}`
	var net network
	g := load(t, "api.yaml", &openapi.Options{Document: []byte(text), Transport: &net})
	call(t, g, 0)
	call(t, g, 1)
	_, _, sentElsewhere := net.requests[0].BasicAuth()
	if _, password, _ := net.requests[1].BasicAuth(); sentElsewhere || password != "hunter2" {
		t.Errorf("the credential went elsewhere: %t; the own origin got %q", sentElsewhere, password)
	}
	if len(g.Skips) != 1 || g.Skips[0].Operation != "GET /socket" {
		t.Errorf("skips: %v", g.Skips)
	}
	for _, g := range []*graph.Graph{g, load(t, "api.yaml", &openapi.Options{Document: []byte(strings.Replace(text, "kim:hunter2@", "", 1))})} {
		if notes := slices.DeleteFunc(g.Notes, func(note string) bool { return !strings.Contains(note, "https://b.test") }); len(notes) != 1 {
			t.Errorf("notes of the other origin: %q", notes)
		}
	}
}

func TestRequiredCredentialsAreAllSent(t *testing.T) {
	const text = `
openapi: 3.0.0
servers: [{url: 'https://a.test'}]
security: [{key: []}, {token: []}]
components: {securitySchemes: {key: {type: apiKey, in: query, name: key}, token: {type: apiKey, in: query, name: token}}}
paths:
  /both: {get: {parameters: [{name: key, in: query, required: true}, {name: token, in: query, required: true}]}}
  /either: {get: {parameters: [{name: key, in: query}, {name: token, in: query}]}}`
	var net network
	getenv := func(name string) string {
		return map[string]string{"SKEIN_AUTH_KEY": "k", "SKEIN_AUTH_TOKEN": "t"}[name]
	}
	g := load(t, "api.yaml", &openapi.Options{Document: []byte(text), Transport: &net, Getenv: getenv})
	for i, want := range []string{"key=k&token=t", "key=k"} {
		if call(t, g, i); net.last().URL.RawQuery != want {
			t.Errorf("%s sent %q, want %q", g.Operations[i].Origin, net.last().URL.RawQuery, want)
		}
	}
}

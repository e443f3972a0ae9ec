//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const canaryText = "the canary sings"

// A yard is an output directory, beside a folder that no call may reach.
type yard struct {
	out, outside, canary string
	env                  []string
}

func newYard(t *testing.T) *yard {
	t.Helper()
	top := t.TempDir()
	y := &yard{out: filepath.Join(top, "out"), outside: filepath.Join(top, "outside")}
	y.canary = putFile(t, filepath.Join(y.outside, "canary"), canaryText)
	putFile(t, filepath.Join(y.out, "docs", "a.txt"), "a note")
	for link, target := range map[string]string{"to-file": y.canary, "to-folder": y.outside, "to-nothing": filepath.Join(y.outside, "new")} {
		if err := os.Symlink(target, filepath.Join(y.out, link)); err != nil {
			t.Fatal(err)
		}
	}
	y.env = []string{"RESTIC_REPOSITORY=" + filepath.Join(top, "repository"), "RESTIC_PASSWORD=correct-horse"}
	t.Cleanup(func() {
		if entries, _ := os.ReadDir(y.outside); len(entries) != 1 || textOf(t, y.canary) != canaryText {
			t.Errorf("the folder outside was changed, and holds %v", entries)
		}
	})
	return y
}

// serve connects a real client to a manifest on stdio.
func (y *yard) serve(t *testing.T, manifest string, flags ...string) *client {
	t.Helper()
	cmd := withEnv(withCLIs(t, skein(t, "serve", "--cli", manifest, "--output-dir", y.out)), y.env...)
	line := append(append([]string{"/usr/bin/env", "-i"}, cmd.Env...), append(cmd.Args, flags...)...)
	return newerClient.connect(t, endpoint{Command: line})
}

// refuses requires each field to fail with the code, and to show nothing of the canary.
func refuses(t *testing.T, c *client, code string, fields map[string]string) {
	t.Helper()
	for route, field := range fields {
		tool := "graphql_query"
		if strings.HasPrefix(field, "mutation") {
			tool = "graphql_mutate"
		}
		if got := c.refused(t, tool, object{"query": field}); !strings.Contains(got, code) || strings.Contains(got, canaryText) {
			t.Errorf("%s: got %s, want %s", route, got, code)
		}
	}
}

func compactJSON(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	if err := json.Compact(&out, []byte(text)); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return out.String()
}

func TestResticBacksUpThroughMCP(t *testing.T) {
	t.Parallel()
	y := newYard(t)
	writer := y.serve(t, reviewed("restic"), "--allow-write")
	made := writer.call(t, "graphql_mutate", object{"query": `mutation { init backup(paths: ["docs"], tag: ["daily"]) { files_new } }`})
	wantContains(t, made, `"backup":{"files_new":1}`)

	reader := y.serve(t, reviewed("restic"))
	const read, snapshots = `{ snapshots { tags summary { total_bytes_processed } } }`, `{"data":{"snapshots":[{"tags":["daily"],"summary":{"total_bytes_processed":6}}]}}`
	wantEqual(t, reader.call(t, "graphql_query", object{"query": read}), snapshots)

	const forget = `mutation { forget(snapshot_id: ["latest"]) }`
	wantContains(t, reader.refused(t, "graphql_query", object{"query": forget}), "WRITES_DISABLED")
	got := run(t, withEnv(withCLIs(t, skein(t, "query", "--cli", reviewed("restic"), "--output-dir", y.out, forget)), y.env...))
	wantContains(t, got.stdout, "WRITES_DISABLED")
	wantEqual(t, reader.call(t, "graphql_query", object{"query": read}), snapshots)

	operations := y.serve(t, reviewed("restic"), "--mode", "operations")
	if tools := operations.do(t, "listTools", nil); !strings.Contains(tools, `"name":"snapshots"`) || strings.Contains(tools, `"name":"forget"`) {
		t.Errorf("the tools are %.500s", tools)
	}
	wantContains(t, operations.call(t, "dump", object{"snapshot_id": "latest", "file": "/docs/a.txt"}), "a note")

	restored := writer.do(t, "callTool", object{"name": "graphql_mutate", "arguments": object{"query": `mutation { restore(snapshot_id: "latest", target: "back") { total_bytes } }`}})
	wantContains(t, restored, "resource_link", "a.txt")
	wantEqual(t, textOf(t, filepath.Join(y.out, "back", "docs", "a.txt")), "a note")

	refuses(t, writer, "BAD_ARGUMENT", map[string]string{
		"write by a plain flag": fmt.Sprintf(`mutation { restore(snapshot_id: "latest", target: %q) { total_bytes } }`, y.outside),
		"write through a link":  `mutation { restore(snapshot_id: "latest", target: "to-folder") { total_bytes } }`,
		"read by a list flag":   fmt.Sprintf(`mutation { backup(paths: ["docs"], exclude_file: ["docs/a.txt", %q]) { files_new } }`, y.canary),
		"read by a list":        fmt.Sprintf(`mutation { backup(paths: ["docs", %q]) { files_new } }`, y.canary),
		"read what is granted":  `mutation { backup(paths: ["../repository"]) { files_new } }`,
	})
	refuses(t, writer, "files_from", map[string]string{"a list of further paths": `mutation { backup(paths: ["docs"], files_from: ["docs/a.txt"]) { files_new } }`})

	writer.call(t, "graphql_mutate", object{"query": forget})
	wantEqual(t, reader.call(t, "graphql_query", object{"query": read}), `{"data":{"snapshots":[]}}`)
}

func TestRcloneStaysInTheOutputDirectory(t *testing.T) {
	t.Parallel()
	y := newYard(t)
	y.env = append(y.env, "RCLONE_CONFIG="+putFile(t, filepath.Join(t.TempDir(), "rclone.conf"), "[disk]\ntype = local\n"))
	c := y.serve(t, reviewed("rclone"), "--allow-write")
	routes := func(format string, paths ...string) map[string]string {
		all := map[string]string{}
		for _, path := range paths {
			all[path] = fmt.Sprintf(format, path)
		}
		return all
	}
	const read, write = `{ cat(path: %q) }`, `mutation { copyto(source: "docs/a.txt", dest: %q) }`
	for _, path := range []string{"docs/a.txt", ":local:docs/a.txt", "disk:" + filepath.Join(y.out, "docs/a.txt")} {
		wantContains(t, c.call(t, "graphql_query", object{"query": fmt.Sprintf(read, path)}), `"cat":"a note"`)
	}
	c.call(t, "graphql_mutate", object{"query": fmt.Sprintf(write, "docs/b.txt")})
	wantContains(t, c.call(t, "graphql_query", object{"query": `{ lsjson(path: "docs", include: ["b*"]) { Path Size } }`}), `"lsjson":[{"Path":"b.txt","Size":6}]`)

	outside := []string{
		y.canary, "../outside/canary", "docs/../../outside/canary", "to-file", "to-folder/canary", "to-nothing",
		":local:" + y.canary, ":local:../outside/canary", ":local:to-file", ":local,copy_links=true:to-file",
		":alias,remote='" + y.outside + "':canary", "disk,copy_links:to-file", "disk:../outside/canary",
	}
	refuses(t, c, "BAD_ARGUMENT", routes(read, outside...))
	refuses(t, c, "BAD_ARGUMENT", routes(write, outside...))

	// No check of an argument can know that this remote is the local disk.
	wantContains(t, output(t, withCLIs(t, skein(t, "check", "--cli", reviewed("rclone")))), "Landlock is on")
	refuses(t, c, "permission denied", routes(read, "disk:"+y.canary))
	refuses(t, c, "permission denied", routes(write, "disk:"+filepath.Join(y.outside, "new")))
}

func TestAnImportedAtFileIsConfinedBeforeAnyReview(t *testing.T) {
	t.Parallel()
	y, path := newYard(t), filepath.Join(t.TempDir(), "notes.yaml")
	output(t, skein(t, "import", "--output", path, "--", installed("python/bin/python"), "testdata/notes.py"))
	c := y.serve(t, path, "--allow-write")
	wantContains(t, c.call(t, "graphql_mutate", object{"query": `mutation { send(text: "@docs/a.txt") }`}), `"send":"a note"`)
	refuses(t, c, "BAD_ARGUMENT", map[string]string{
		"@file":   fmt.Sprintf(`mutation { send(text: "@%s") }`, y.canary),
		"@../":    `mutation { send(text: "@../outside/canary") }`,
		"@a link": `mutation { send(text: "@to-file") }`,
	})
}

// mockGitHub logs gh in to a server that has one issue, and echoes the body of any other request.
func (y *yard) mockGitHub(t *testing.T) {
	t.Helper()
	y.logInToGitHub(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(canaryText)) {
			t.Errorf("the canary was sent to %s", r.URL)
		}
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/api/graphql" {
			body = []byte(`{"data":{"repository":{"hasIssuesEnabled":true,"issues":{"totalCount":1,"nodes":[{"number":7,"title":"It leaks","author":{"login":"ada"}}]}}}}`)
		}
		_, _ = w.Write(body)
	})
}

// logInToGitHub serves api on loopback, as the only host that gh is logged in to.
func (y *yard) logInToGitHub(t *testing.T, api http.HandlerFunc) {
	t.Helper()
	server := httptest.NewTLSServer(api)
	t.Cleanup(server.Close)
	host, config := server.Listener.Addr().String(), t.TempDir()
	putFile(t, filepath.Join(config, "config.yml"), "version: \"1\"\n")
	putFile(t, filepath.Join(config, "hosts.yml"), fmt.Sprintf("%q:\n  user: ada\n  oauth_token: made-up\n", host))
	certificate := putFile(t, filepath.Join(config, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	y.env = append(y.env, "GH_HOST="+host, "GH_CONFIG_DIR="+config, "SSL_CERT_FILE="+certificate)
}

func TestGhReadsFieldsAndSendsOnlyFilesInside(t *testing.T) {
	t.Parallel()
	y := newYard(t)
	y.mockGitHub(t)
	all := y.serve(t, reviewed("gh"), "--allow-write", "--capabilities", "all")
	issues := all.call(t, "graphql_query", object{"query": `{ issue { list(repo: "ada/notes") { number author { login } } } }`})
	wantContains(t, issues, `"list":[{"number":7,"author":{"login":`)
	refuses(t, all, "errors", map[string]string{
		"api is opt-in":       `mutation { api(endpoint: "echo") }`,
		"the token is hidden": `mutation { auth { token } }`,
	})

	c := y.serve(t, reviewed("gh"), "--allow-write", "--capabilities", "api,issue,gist")
	wantContains(t, c.call(t, "graphql_mutate", object{"query": `mutation { api(endpoint: "echo", field: ["text=@docs/a.txt"]) }`}), `"api":{"text":"a note"}`)
	refuses(t, c, "BAD_ARGUMENT", map[string]string{
		"key=@file":   fmt.Sprintf(`mutation { api(endpoint: "echo", field: ["a=1", "text=@%s"]) }`, y.canary),
		"key=@../":    `mutation { api(endpoint: "echo", field: ["text=@../outside/canary"]) }`,
		"key=@a link": `mutation { api(endpoint: "echo", field: ["text=@to-file"]) }`,
		"plain flag":  fmt.Sprintf(`mutation { issue { create(repo: "ada/notes", title: "a", body_file: %q) } }`, y.canary),
		"an escape":   `mutation { gist { create(files: ["to-f\\older/canary"]) } }`,
		"a pattern":   `mutation { gist { create(files: ["to-f*/canary"]) } }`,
	})
}

func TestGhCallsOnlyTheHostThatTheOperatorChose(t *testing.T) {
	t.Parallel()
	y := newYard(t)
	y.mockGitHub(t)
	// The proxy would get every request but those to loopback, and forwards none.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("gh asked for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	y.env = append(y.env, "HTTPS_PROXY="+proxy.URL, "HTTP_PROXY="+proxy.URL)
	c := y.serve(t, reviewed("gh"), "--allow-write", "--capabilities", "all,api")
	refuses(t, c, "BAD_ARGUMENT", map[string]string{
		"a host before the owner": `{ issue { list(repo: "other.example/ada/notes") { number } } }`,
		"a host with no dot":      `{ repo { view(repository: "other/ada/notes") { name } } }`,
		"a URL for a number":      `{ pr { view(number: "https://other.example/ada/notes/pull/1") { number } } }`,
		"a URL for a path":        `mutation { api(endpoint: "https://other.example/user") }`,
	})
	wantContains(t, c.call(t, "graphql_query", object{"query": `{ issue { list(repo: "ada/notes") { number } } }`}), `"number":7`)
}

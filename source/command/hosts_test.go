package command_test

import (
	"fmt"
	"strings"
	"testing"
)

const hosts = `
syntax: {double-dash: true}
spellings: [{pattern: '^cloud:'}]
flags:
  - {name: --repository, allow: true}
  - {name: --proxy, allow: true}
commands:
  - name: get
    effect: read
    positionals: [{name: number, help: number or url}]
    flags:
      - {name: --repo, help: OWNER/REPO}
      - {name: --parents, list: true, split: true}
      - {name: --place, path: value}
      - {name: --option}
      - {name: --remote-path, path: no}
      - {name: --body}
      - {name: --link, allow: true}
      - {name: --url, pattern: 'https://wiki\.example/.*|home'}
      - {name: --tags, list: true, suggested-pattern: '[a-z:/]+'}
      - {name: --hostname}
      - {name: --from, help: 'Select one as [HOST/]OWNER/REPO'}
      - {name: --server, choices: [eu, us]}
  - {name: api, effect: read, positionals: [{name: endpoint, required: true}]}
`

func TestNoValueNamesAHost(t *testing.T) {
	p := serve(t, hosts, setup{})
	addresses := []string{
		"https://other.example/a/b/issues/1", "HTTP://other/a b", " https://other", "https:other.example", "git@other.example:a/b",
		"rest:https://other.example", "other.example:8080", "remote,endpoint=other.example:a", ":sftp,host=other:a",
	}
	for route, more := range map[string][]string{
		`number: "%s"`:          {"other.example/a/b", "//other/a", "10.0.0.1/a", "[::1]:80/a", "other:8080/a"},
		`parents: ["1,%s"]`:     nil,
		`repo: "%s"`:            {"other.example/a/b", "other/a/b", "other/a,b/c", "other.example/a", "sftp:other:a"},
		`repository: "%s"`:      {"other/a/b", "s3:other.example/bucket"},
		`place: "%s"`:           {"other:a", "other.example:a", ":s3:bucket"},
		`option: "%s"`:          {"s3.endpoint=other.example", "a=1,host=other"},
		`remote_path: "%s"`:     nil,
		`tags: ["ok", "a://b"]`: nil,
	} {
		for _, value := range append(more, addresses...) {
			arg := strings.Replace(route, "%s", escaped(value), 1)
			if a := p.ask("{get(" + arg + ")}"); a.code != "BAD_ARGUMENT" {
				t.Errorf("%s gave %s", arg, a.raw)
			}
		}
	}
	for arg, want := range map[string]string{
		`number: "12"`: "12", `number: "ada:fix/it"`: "ada:fix/it", `number: "ada@example.com"`: "ada@example.com", `repo: "acme/app.js"`: "acme/app.js",
		`place: "cloud:a"`: "cloud:a", `place: "./other:a"`: "./other:a", `place: "example.com/a"`: "example.com/a", `option: "depth=1"`: "depth=1",
		`remote_path: "example.com/a"`: "example.com/a", `body: "https://example.com"`: "https://example.com", `link: "https://example.com"`: "https://example.com",
		`proxy: "http://example.com"`: "http://example.com", `url: "https://wiki.example/a"`: "https://wiki.example/a", `server: eu`: "eu",
	} {
		if a := p.ask("{get(" + arg + ")}"); a.code != "" || !strings.Contains(a.argv(), want) {
			t.Errorf("%s gave %s", arg, a.raw)
		}
	}
}

func TestAParameterThatLooksLikeAHostIsHeldBack(t *testing.T) {
	p := serve(t, hosts, setup{})
	for _, document := range []string{`{get(hostname: "a")}`, `{get(from: "a/b")}`, `{api(endpoint: "a")}`} {
		if a := p.ask(document); a.code != "VALIDATION_FAILED" {
			t.Errorf("%s gave %s", document, a.raw)
		}
	}
	contains(t, fmt.Sprint(p.Report().Notes), "look like hosts are hidden", "tool get --hostname, tool get --from, tool api endpoint")
	contains(t, fmt.Sprint(p.Report().Skips), `it needs endpoint, which looks like a host`, `"pattern"`)
}

func TestAPatternHoldsForTheWholeOfEachValue(t *testing.T) {
	p := serve(t, hosts, setup{})
	for _, value := range []string{"https://other.example/https://wiki.example/", "homely", "home\n", "my home", ""} {
		a := p.ask(`{get(url: ` + quote(value) + `)}`)
		contains(t, a.code+" "+a.hint, "BAD_ARGUMENT", `https://wiki\.example/.*|home`)
	}
	contains(t, p.ask(`{get(tags: ["a", "B"])}`).message, `tags cannot be "B"`)
	for flag, want := range map[string]string{`pattern: "a)|(b"`: "is not valid", `pattern: a, type: integer`: "is not a string"} {
		_, err := load(t, "\ncommands: [{name: a, flags: [{name: --x, "+flag+"}]}]", setup{})
		contains(t, fmt.Sprint(err), "tool.yaml:4", want)
	}
}

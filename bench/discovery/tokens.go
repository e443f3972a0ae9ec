package main

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func measureTokens(b *bench, r *report) error {
	if err := measureCatalog(b, r); err != nil {
		return err
	}
	for _, size := range []int{5, 10, 25, 50, 100} {
		if err := measureNotes(b, r, size); err != nil {
			return err
		}
	}
	return measureGitHub(b, r)
}

// read counts the tokens of a server's catalog and of the answers that ask gets.
// ask may be nil.
func (b *bench) read(cmd *exec.Cmd, ask func(*client) []string) (float64, error) {
	var texts []string
	err := b.with(cmd, func(c *client) {
		if texts = []string{c.catalog}; ask != nil {
			texts = append(texts, ask(c)...)
		}
	})
	if err != nil {
		return 0, err
	}
	return b.tokens(texts...)
}

// measureCatalog compares the tools alone, since the instructions have the API's title.
func measureCatalog(b *bench, r *report) error {
	notes, err := b.notesAPI(100)
	if err != nil {
		return err
	}
	var tools []string
	for _, api := range []struct{ size, description string }{{"100", notes}, {"22,361", b.installed(graphBeta)}} {
		tokens, err := b.read(b.skein(api.description, "serve"), func(c *client) []string {
			tools = append(tools, strings.TrimPrefix(c.catalog, c.session.InitializeResult().Instructions))
			return nil
		})
		if err != nil {
			return err
		}
		r.figure("Skein's tools and instructions, "+api.size+" operations", tokens, atMost(900))
	}
	r.figure("  different lists of tools among the two", float64(len(slices.Compact(tools))), atMost(1))
	return nil
}

func measureNotes(b *bench, r *report, size int) error {
	notes, err := b.notesAPI(size)
	if err != nil {
		return err
	}
	ours, ourErr := b.read(b.skein(notes, "serve"), func(c *client) []string {
		if slices.ContainsFunc(c.tools, func(t *mcp.Tool) bool { return t.Name == "graphql_search" }) {
			return []string{c.searchFor("list my notes", "GET /notes")}
		}
		return []string{c.mustHold(c.describe(), "list_notes")}
	})
	fastMCP, fastErr := b.read(b.fastMCP(notes, "all"), nil)
	ivotoby, ivoErr := b.read(b.ivotoby(notes, "all"), nil)
	byDefault, defaultErr := b.read(b.fastMCP(notes, "default-all"), func(c *client) []string { return c.outputSchemas })
	if err := errors.Join(ourErr, fastErr, ivoErr, defaultErr); err != nil {
		return err
	}
	targets := map[int][]target{5: {atMost(800)}, 100: {atMost(1250)}}[size]
	if size >= 25 {
		targets = append(targets, under(fastMCP))
	}
	r.figure(fmt.Sprintf("Notes API of %d operations: Skein", size), ours, targets...)
	r.figure("  FastMCP, a tool for each endpoint", fastMCP)
	r.figure("  FastMCP by default, with its output schemas", byDefault)
	r.figure("  ivotoby, a tool for each endpoint", ivotoby)
	return nil
}

func measureGitHub(b *bench, r *report) error {
	const text, path = "list issues of a repository", "/repos/{owner}/{repo}/issues"
	description := b.installed(github)
	for _, way := range []struct {
		name    string
		cmd     *exec.Cmd
		ask     func(*client) []string
		targets []target
	}{
		{`GitHub, to a callable "` + text + `": Skein`, b.skein(description, "serve"), func(c *client) []string {
			return []string{c.searchFor(text, "GET "+path)}
		}, []target{atMost(1600)}},
		{"  Skein, also reading the operation's whole description", b.skein(description, "serve"), func(c *client) []string {
			return []string{c.searchFor(text, "GET "+path), c.describe("issues.list_for_repo")}
		}, nil},
		{"  FastMCP, BM25 search", b.fastMCP(description, "search"), func(c *client) []string {
			return []string{c.mustHold(c.call("search_tools", object{"query": text}), "list_for_repo")}
		}, nil},
		{"  FastMCP, a tool for each endpoint", b.fastMCP(description, "all"), nil, nil},
		{"  ivotoby, three dynamic tools", b.ivotoby(description, "dynamic"), func(c *client) []string {
			return []string{c.mustHold(c.call("list-api-endpoints", object{}), path), c.call("get-api-endpoint-schema", object{"endpoint": path})}
		}, nil},
		{"  ivotoby, a tool for each endpoint", b.ivotoby(description, "all"), nil, nil},
	} {
		tokens, err := b.read(way.cmd, way.ask)
		if err != nil {
			return err
		}
		r.figure(way.name, tokens, way.targets...)
	}
	return nil
}

// searchFor returns the answer to a search, which must suggest a valid call of
// the operation with the given origin.
func (c *client) searchFor(text, origin string) string {
	answer := c.search(text)
	if fault := c.faultOfExample(answer, origin); fault != "" {
		c.fail("searching for %q does not lead to %s: %s", text, origin, fault)
	}
	return answer
}

// mustHold returns an answer, which is no use unless it names what was sought.
func (c *client) mustHold(answer, name string) string {
	if !strings.Contains(answer, name) {
		c.fail("an answer lacks %s", name)
	}
	return answer
}

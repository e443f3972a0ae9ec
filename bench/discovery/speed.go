package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"
)

func measureSpeed(b *bench, r *report) error {
	sets, err := readTaskSets(taskFiles, "tasks/tuned/github.json")
	if err != nil {
		return err
	}
	texts, description := sets[0].texts(), b.installed(github)
	ours, ourErr := b.timeSearches(b.skein(description, "serve"), "graphql_search", slices.Repeat(texts, 30))
	theirs, theirErr := b.timeSearches(b.fastMCP(description, "search"), "search_tools", texts)
	byDefault, defaultErr := b.timeSearches(b.fastMCP(description, "default-search"), "search_tools", texts[:4])
	large, largeErr := b.timeSearches(b.skein(b.installed(graphBeta), "serve"), "graphql_search", slices.Repeat(texts, 5))
	var ivotoby time.Duration
	ivoErr := b.with(b.ivotoby(description, "dynamic"), func(c *client) { ivotoby = c.started })
	if err := errors.Join(ourErr, theirErr, defaultErr, largeErr, ivoErr); err != nil {
		return err
	}
	r.figure("GitHub, ms of CPU for a search over MCP: Skein", ms(ours.later), under(ms(byDefault.later)/100))
	r.figure("  FastMCP, without output validation", ms(theirs.later))
	r.figure("  FastMCP, by default", ms(byDefault.later))
	r.figure("GitHub, ms of CPU for the first search: Skein", ms(ours.first))
	r.figure("  FastMCP", ms(theirs.first))
	r.figure("GitHub, ms from start to the first tools/list: Skein", ms(ours.started))
	r.figure("  FastMCP, BM25 search", ms(theirs.started))
	r.figure("  ivotoby, three dynamic tools", ms(ivotoby))
	r.figure("Graph beta, ms from start to the first tools/list", ms(large.started))
	r.figure("  ms of CPU for a search", ms(large.later))
	// Had tools/list waited for the index, the first search would cost what the others do.
	r.figure("  ms of CPU for the first, which builds the index after tools/list", ms(large.first), atLeast(20*ms(large.later)))
	return nil
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

type timing struct {
	started time.Duration
	// first is the CPU time of the first search, and later the mean of the rest.
	first, later time.Duration
}

func (b *bench) timeSearches(cmd *exec.Cmd, tool string, texts []string) (t timing, err error) {
	err = b.with(cmd, func(c *client) {
		spent := func(texts []string) time.Duration {
			before := c.cpu()
			for _, text := range texts {
				c.call(tool, object{"query": text})
			}
			return (c.cpu() - before) / time.Duration(len(texts))
		}
		t = timing{started: c.started, first: spent(texts[:1]), later: spent(texts[1:])}
	})
	return t, err
}

// cpu returns the user and system time that the server has used. It needs Linux.
func (c *client) cpu() time.Duration {
	const userField, tick = 11, 10 * time.Millisecond // counted from after the command's name
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", c.cmd.Process.Pid))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if err != nil || len(fields) < userField+2 {
		c.fail("reading CPU time: %v", err)
		return 0
	}
	user, userErr := strconv.Atoi(string(fields[userField]))
	system, systemErr := strconv.Atoi(string(fields[userField+1]))
	if err := errors.Join(userErr, systemErr); err != nil {
		c.fail("reading CPU time: %w", err)
	}
	return time.Duration(user+system) * tick
}

// Discovery measures what it costs an agent to find an operation, and how often
// search finds the right one, beside FastMCP and ivotoby's server.
//
// Usage, from the bench folder:
//
//	go run ./discovery [-restbench DIR] [SECTION...]
//
// The sections are tokens, examples, large, ranking and speed; the default is
// all of them. It prints each figure with its target, and exits with 1 if one is
// missed and with 2 if one cannot be measured. No described API is ever called.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
)

type section struct {
	name, title string
	measure     func(*bench, *report) error
}

var sections = []section{
	{"tokens", "Tokens read before a first query", measureTokens},
	{"examples", "Suggested queries and descriptions of every operation", measureExamples},
	{"large", "Largest answers on Microsoft Graph beta", measureLarge},
	{"ranking", "Ranking, in percent", measureRanking},
	{"speed", "Speed", measureSpeed},
}

func main() {
	restBench := flag.String("restbench", "../../shared/search", "the `folder` with RestBench's tmdb.json and spotify.json")
	flag.Parse()
	missed, err := run(*restBench, flag.Args())
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "discovery:", err)
		os.Exit(2)
	case missed > 0:
		fmt.Printf("\nTargets missed: %d.\n", missed)
		os.Exit(1)
	}
	fmt.Println("\nEvery target is met.")
}

func run(restBench string, names []string) (missed int, err error) {
	for _, name := range names {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return 0, fmt.Errorf("there is no section %q; choose from tokens, examples, large, ranking and speed", name)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "skein-discovery-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // It is only a temporary folder.
	b, err := newBench(ctx, dir, restBench)
	if err != nil {
		return 0, err
	}
	defer b.upstream.Close()

	r := &report{out: os.Stdout}
	for _, s := range sections {
		if len(names) > 0 && !slices.Contains(names, s.name) {
			continue
		}
		r.heading(s.title)
		if err := s.measure(b, r); err != nil {
			return 0, fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return r.missed, nil
}

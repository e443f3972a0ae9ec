package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein/internal/cmdline"
)

func searchCommand(p process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search TEXT",
		Short: "Find the operations that fit a request in plain words",
		Long: `Find the operations that fit a request in plain words, as the tool
graphql_search does. TEXT - reads one request a line from stdin and, with
--json, prints one line for each.`,
		Example: `  skein search --demo 'comments on a post'
  skein search --demo --allow-write --json --limit 1 'publish a draft'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("search needs the text to look for, such as 'list open issues'")
			}
			return nil
		},
	}
	var asJSON bool
	var limit uint16
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the hits as JSON")
	cmd.Flags().Uint16Var(&limit, "limit", 5, "print at most `N` operations; 0 prints all that match")
	l := newLoader(p, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, err := l.load(cmd)
		if err != nil {
			return err
		}
		most := int(limit)
		if most == 0 {
			most = server.Report().Operations
		}
		answer := func(text string) error {
			result := server.Search(text, most)
			if asJSON {
				return cmdline.PrintJSON(p.stdout, result.Hits)
			}
			_, err := io.WriteString(p.stdout, result.Text)
			return err
		}
		if text := strings.Join(args, " "); text != "-" {
			return answer(text)
		}
		return eachLine(p.stdin, answer)
	}
	return cmd
}

func eachLine(from io.Reader, do func(string) error) error {
	lines := bufio.NewReader(decoded(from))
	for {
		line, readErr := lines.ReadString('\n')
		if line != "" {
			if err := do(strings.TrimSpace(line)); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		} else if readErr != nil {
			return fmt.Errorf("reading stdin: %w", readErr)
		}
	}
}

package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

func schemaCommand(p process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema [NAME...]",
		Short: "Print the whole SDL, or the part that an agent gets for some names",
		Long: `Print the whole schema as SDL. With the names of domains, operations or types,
print what the tool graphql_schema would answer for them.`,
		Example: `  skein schema --demo
  skein schema --demo posts
  skein schema --demo posts.get_post User`,
	}
	l := newLoader(p, cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		server, err := l.load(cmd)
		if err != nil {
			return err
		}
		var text string
		if len(names) == 0 {
			text = server.SDL()
		} else if text, err = server.Describe(names...); err != nil {
			return err
		}
		_, err = io.WriteString(p.stdout, text)
		return err
	}
	return cmd
}

func toolsCommand(p process) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tools",
		Short:   "Print the tools/list result that an MCP client would get",
		Example: "  skein tools --demo --allow-write",
		Args:    arguments(0, ""),
	}
	l := newLoader(p, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := l.load(cmd)
		if err != nil {
			return err
		}
		tools, err := server.Tools(l.team.asGranted(cmd.Context()))
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(p.stdout, "%s\n", tools)
		return err
	}
	return cmd
}

package cobramcp

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/cmdline"
)

func toolsCommand(opts *Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "Print what serve would expose, and what not and why",
	}
	l := newLoader(cmd, opts, cmdline.NounTools)
	// These shadow any global flags of the same names, which would change nothing here.
	asJSON := cmd.Flags().Bool("json", false, "print the tools/list result that a client would get")
	schema := cmd.Flags().Bool("schema", false, "print the GraphQL schema, with every argument")
	strict := cmd.Flags().Bool("strict", false, "fail if an effect or a path is not declared")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *strict {
			if err := audit(contextOf(cmd), cmd.Parent(), opts); err != nil {
				return err
			}
		}
		server, _, err := l.load(cmd)
		if err != nil {
			return err
		}
		defer server.Close() //nolint:errcheck // Programs hold nothing open.
		_, out := l.stdio()
		switch {
		case *asJSON:
			tools, err := server.Tools(contextOf(cmd))
			if err != nil {
				return err
			}
			return cmdline.PrintJSON(out, tools)
		case *schema:
			_, err := out.Write([]byte(server.SDL()))
			return err
		default:
			return cmdline.PrintReport(out, server.Report())
		}
	}
	return cmd
}

// audit lists all that is undeclared or wrong in the tree, exposed by default or not.
func audit(ctx context.Context, noun *cobra.Command, opts *Options) error {
	t, err := readTree(noun, opts)
	if err != nil {
		return err
	}
	_, err = skein.New(ctx, []graph.Source{t.source(t.manifest.CapabilityNames())}, &skein.Options{AllowWrite: true})
	return errors.Join(append(t.undeclared, err)...)
}

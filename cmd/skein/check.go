package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/text/prose"
)

func checkCommand(p process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Load an API, call nothing, and report what is exposed and what is skipped",
		Example: `  skein check --demo
  skein check --demo --allow-write --strict --json`,
		Args: arguments(0, ""),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the report as JSON")
	cmd.RunE = newLoader(p, cmd, cmdline.Check).once(func(_ context.Context, s *session, _ []string) (err error) {
		report := s.Report()
		if *asJSON {
			err = cmdline.PrintJSON(p.stdout, report)
		} else {
			err = cmdline.PrintReport(p.stdout, report)
		}
		switch {
		case err != nil:
			return err
		case len(s.missing) > 0:
			return errResult
		case !s.values.On("strict"), len(report.Skips)+len(report.Warnings) == 0:
			return nil
		}
		for _, warning := range report.Warnings {
			p.say("error: %s", warning)
		}
		p.say("--strict fails on %s and %s", prose.Count(len(report.Skips), "skip"), prose.Count(len(report.Warnings), "warning"))
		return errResult
	})
	return cmd
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein/internal/cmdline"
)

func checkCommand(p process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Load an API, call nothing, and report what is exposed and what is skipped",
		Example: `  skein check --demo
  skein check --demo --allow-write --strict --json`,
		Args: arguments(0, ""),
	}
	var asJSON, strict bool
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with status 1 on any skip or warning")
	l := newLoader(p, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := l.load(cmd)
		if err != nil {
			return err
		}
		report := server.Report()
		if asJSON {
			err = cmdline.PrintJSON(p.stdout, report)
		} else {
			err = cmdline.PrintReport(p.stdout, report)
		}
		if err == nil && len(l.missing) > 0 {
			return errResult
		}
		if err != nil || !strict || len(report.Skips)+len(report.Warnings) == 0 {
			return err
		}
		for _, warning := range report.Warnings {
			p.say("error: %s", warning)
		}
		p.say("--strict fails on %s and %s", cmdline.Counted(len(report.Skips), "skip"), cmdline.Counted(len(report.Warnings), "warning"))
		return errResult
	}
	return cmd
}

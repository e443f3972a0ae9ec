package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein"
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
			err = printJSON(p.stdout, report)
		} else {
			err = printReport(p.stdout, report)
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
		p.say("--strict fails on %s and %s", counted(len(report.Skips), "skip"), counted(len(report.Warnings), "warning"))
		return errResult
	}
	return cmd
}

func printJSON(w io.Writer, value any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}

func printReport(out io.Writer, r skein.Report) error {
	var b strings.Builder
	section := func(title string, rows []string) {
		if len(rows) > 0 {
			b.WriteString(title + ":\n  " + strings.Join(rows, "\n  ") + "\n\n")
		}
	}
	var fields, relations, tools, skips []string
	for _, tool := range r.Named {
		tools = append(tools, tool.Kind+"\t"+tool.Name+"\t"+tool.Place)
	}
	for _, related := range r.Relations {
		relations = append(relations, related.Field+"\t"+related.Address+"\t"+related.Evidence)
	}
	for _, f := range r.Fields {
		fields = append(fields, f.Kind+"\t"+f.Address+"\t"+f.Operation)
	}
	for _, s := range r.Skips {
		skips = append(skips, s.Operation+"\t"+s.Reason)
	}
	section("Exposed", fields)
	section("Relations", relations)
	section("Named tools", tools)
	section("Skipped", skips)
	section("Warnings", r.Warnings)
	section("Notes", r.Notes)
	fmt.Fprintf(&b, "%s: %d exposed, %d skipped, %s\n", counted(r.Operations, "operation"), len(r.Fields), len(r.Skips), counted(len(r.Warnings), "warning"))
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(w, b.String()); err != nil {
		return err
	}
	return w.Flush()
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

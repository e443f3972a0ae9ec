package cmdline

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/text/prose"
)

// PrintJSON writes value on one line.
func PrintJSON(w io.Writer, value any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}

// PrintReport writes what is exposed, and what is not and why, as a table.
func PrintReport(out io.Writer, r skein.Report) error {
	var b strings.Builder
	section := func(title string, rows []string) {
		if len(rows) > 0 {
			b.WriteString(title + ":\n  " + strings.Join(rows, "\n  ") + "\n\n")
		}
	}
	var fields, relations, masks, tools, skips []string
	for _, mask := range r.Masked {
		masks = append(masks, mask.Name+"\t"+mask.Reason)
	}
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
	section("Masked (--reveal shows one)", masks)
	section("Named tools", tools)
	section("Skipped", skips)
	section("Warnings", r.Warnings)
	section("Notes", r.Notes)
	fmt.Fprintf(&b, "%s: %d exposed, %d skipped, %s\n", prose.Count(r.Operations, "operation"), len(r.Fields), len(r.Skips), prose.Count(len(r.Warnings), "warning"))
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(w, b.String()); err != nil {
		return err
	}
	return w.Flush()
}

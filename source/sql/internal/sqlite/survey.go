package sqlite

import (
	"context"
	"slices"
	"strconv"
	"strings"

	lib "modernc.org/sqlite/lib"

	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

// This file learns what a table's declaration does not say of how its columns sort.

// sampledRows is how many of a table's first rows say whether its text is times.
const sampledRows = 100

// findTimes marks the columns of text that hold times, as SQLite's manual advises keeping
// them. To read a view may take any time, so its columns go by their namesakes in tables.
func (l *loader) findTimes(ctx context.Context) {
	holdTimes := map[string]bool{}
	for _, t := range l.tables {
		columns := slices.DeleteFunc(slices.Clone(t.Columns), func(c *catalog.Column) bool { return !mayHoldTimes(c) })
		if !t.plain || len(columns) == 0 {
			continue
		}
		starts, samples, cells := make([]string, len(columns)), make([]string, len(columns)), make([]any, len(columns))
		for i, c := range columns {
			const pastAnyTime = "80"
			starts[i], cells[i] = "iif(typeof("+catalog.Quote(c.Name)+") = 'blob', '?', coalesce(substr("+catalog.Quote(c.Name)+", 1, "+pastAnyTime+"), ''))", &samples[i]
		}
		// A column's lead is how many more of its values are times than are not.
		leads := make([]int, len(columns))
		l.each(ctx, "SELECT "+strings.Join(starts, ", ")+" FROM "+t.SQL+" LIMIT "+strconv.Itoa(sampledRows), cells, func() {
			for i, sample := range samples {
				if _, isTime := parseText(sample); isTime {
					leads[i]++
				} else if sample != "" {
					leads[i]--
				}
			}
		})
		l.forgiveStatement()
		for i, c := range columns {
			c.Type.Unnormalized = leads[i] > 0
			holdTimes[fold(c.Name)] = holdTimes[fold(c.Name)] || c.Type.Unnormalized
		}
	}
	for _, t := range l.tables {
		for _, c := range t.Columns {
			if !t.plain && mayHoldTimes(c) {
				c.Type.Unnormalized = holdTimes[fold(c.Name)]
			}
		}
	}
}

func mayHoldTimes(c *catalog.Column) bool {
	return c.Type.Kind == catalog.Text || c.Type.Kind == catalog.Any
}

// forgiveStatement goes on after a table that SQLite cannot read, which a call will report.
func (l *loader) forgiveStatement() {
	if primaryCode(l.err) == lib.SQLITE_ERROR {
		l.err = nil
	}
}

// readIndexes finds the columns that an index may sort. A view's are taken to be so, except
// that the planner is asked about its times, for which a wrong guess costs several scans.
func (l *loader) readIndexes(ctx context.Context) {
	var owner, name, step string
	l.each(ctx, indexedSQL, []any{&owner, &name}, func() {
		if t := l.named[fold(owner)]; t != nil && t.column(name) != nil {
			t.column(name).Unindexed = false
		}
	})
	for _, t := range l.tables {
		for _, c := range t.Columns {
			if t.plain || !c.Type.Unnormalized || l.err != nil {
				continue
			}
			c.Unindexed = true
			plan := "EXPLAIN QUERY PLAN SELECT 1 FROM " + t.SQL + " WHERE " + catalog.Quote(c.Name) + " BETWEEN 'a' AND 'b'"
			l.each(ctx, plan, []any{new(int), new(int), new(int), &step}, func() {
				c.Unindexed = c.Unindexed && !strings.Contains(step, ">? AND ")
			})
			l.forgiveStatement()
		}
	}
}

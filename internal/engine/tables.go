package engine

import (
	"cmp"
	"slices"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/engine/shape"
	"github.com/skein-mcp/skein/internal/secret"
)

// A table is the aggregate of one node, over all its parents and all the rounds around it.
type table struct {
	*shape.Table
	node *plan.Node

	// isShort reports that some of its items are missing, so that there is no table. isExplained
	// reports that the errors make that plain, as they do if its one list is null.
	isShort, isExplained bool
}

// tableOf returns the table of a node, which it shares with those for the same field on other types.
func (a *assembler) tableOf(n *plan.Node) *table {
	i := slices.IndexFunc(a.tables, func(t *table) bool { return t.node.ResultPath == n.ResultPath })
	if i < 0 {
		i, a.tables = len(a.tables), append(a.tables, &table{Table: n.List.NewTable(), node: n})
	}
	return a.tables[i]
}

func (a *assembler) addTables(t *task) {
	for _, n := range t.Collectors {
		if !n.List.Aggregates() {
			continue
		}
		whole, c := a.tableOf(n), cmp.Or(t.Collected[n], &project.Collected{})
		if c.Table != nil {
			whole.Join(c.Table)
		}
		if t.value == nil || c.LacksRows {
			whole.isShort, whole.isExplained = true, t.frame.path == nil && (t.value == nil || !n.IsInList)
		}
	}
}

// startTables gives an empty table to each aggregate of a block that has no rounds.
func (a *assembler) startTables(block *plan.Block) (tables []*table) {
	for _, call := range block.Calls {
		for _, n := range call.Collectors {
			if n.List.Aggregates() {
				tables = append(tables, a.tableOf(n))
			}
		}
	}
	for _, each := range block.Loops {
		tables = append(tables, a.startTables(&each.Block)...)
	}
	return tables
}

// dropTables drops the tables of a block that did not run.
func (a *assembler) dropTables(block *plan.Block) {
	for _, t := range a.startTables(block) {
		t.isShort, t.isExplained = true, true
	}
}

// finishTables puts each table in the extensions, or an error in its place.
func (a *assembler) finishTables() {
	for _, t := range a.tables {
		var err *diag.Error
		switch {
		case !t.isShort:
			err = a.finishTable(t)
		case !t.isExplained:
			err = diag.New(code.Incomplete, nil, "There is no aggregate for %s, because some of its items could not be read.", t.node.ResultPath).
				WithHint("Deal with the other errors, or leave out the parents that fail with @filter.")
		}
		if err != nil {
			err.At = t.node.At()
			a.errs = append(a.errs, err)
		}
	}
}

func (a *assembler) finishTable(t *table) *diag.Error {
	rows, err := t.JSON()
	if err != nil {
		return err
	}
	a.session.Write(func(room int) int {
		if len(rows) > room {
			err = a.session.NoRoom().WithHint("Group by fewer keys, or keep fewer rows with having or first.")
			return 0
		}
		a.aggregates.Add(t.node.ResultPath, rows)
		a.masked = a.masked || secret.HasMarker(rows)
		return len(rows)
	})
	return err
}

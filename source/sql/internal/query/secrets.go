package query

import (
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// The engine masks the secrets in a row, but the database compares the real values. So
// a caller who could filter, sort or group by one could read it a letter at a time.

// A tested column is one whose values decide a statement's rows or their order.
type tested struct {
	table  *mapping.Table
	column *catalog.Column
}

// noteTested notes that the caller's arguments make the statement depend on a column's values.
func (b *builder) noteTested(s *scope, c *catalog.Column) {
	if use := (tested{s.Table, c}); !slices.Contains(b.tested, use) {
		b.tested = append(b.tested, use)
	}
}

// screens refuses a call that tests a secret column. Some columns hold secrets only in
// some rows, or deep within JSON; for those it returns what to ask the database first.
func (b *builder) screens(call *graph.Call) []*Screen {
	var screens []*Screen
	for _, use := range b.tested {
		t, c := use.table, use.column
		subject := graph.Subject{Whole: t.Title(), Part: c.Name}
		switch name := diag.Clip(subject.Whole + "." + subject.Part); {
		case call.Reveals != nil && call.Reveals(subject):
		case b.Mapping.Secrets[c]:
			if b.err == nil {
				b.err = &graph.Error{Code: code.Masked, Message: "The column " + name + " is a secret, so it cannot be filtered, sorted or grouped.", Hint: "Use another column. " + secret.Remedy}
			}
		case call.Cursor == "":
			if isStructured(c.Type) {
				screens = append(screens, b.screen(t, c, name))
			}
			for _, label := range t.Labels(c) {
				screens = append(screens, b.screen(t, label, name))
			}
		}
	}
	return screens
}

func isStructured(t *catalog.Type) bool {
	return t.Kind == catalog.JSON || t.Kind == catalog.Composite || t.Kind == catalog.Array && isStructured(t.Elem)
}

// A Screen reads the values of one column that might show that there are secrets in
// a tested column: either that column itself, or a label beside it.
type Screen struct {
	Compiled

	// tested names the tested column, for errors.
	tested  string
	isLabel bool
}

// mostScreened bounds the values that a screen reads. With more, it cannot tell.
const mostScreened = 10_000

func (c Compiler) screen(t *mapping.Table, screened *catalog.Column, tested string) *Screen {
	b := &builder{Compiler: c}
	s := b.scope(t, true)
	screen := &Screen{Compiled: Compiled{compiler: c, shape: shape{many: true, limit: mostScreened}}, tested: tested, isLabel: !isStructured(screened.Type)}
	screen.shape.add(screened.Name).leaf = screened.Type
	row := b.Dialect.Row([]string{b.cell(s, screened)})
	var clauses string
	if screened.Type.Kind != catalog.Bool {
		var suspect []string
		for _, pattern := range secret.Patterns() {
			suspect = append(suspect, b.Dialect.Like(s.column(screened), b.bind(pattern), screened.Type, true))
		}
		clauses = " WHERE " + joined(suspect, " OR ", never)
	}
	if screen.isLabel {
		clauses += " GROUP BY " + s.column(screened)
	}
	screen.SQL = "SELECT " + b.Dialect.List(row, s.subquery(clauses+b.limitClause(mostScreened, 0)))
	screen.Params = b.params
	return screen
}

// Verdict returns the error of the call that the screen guards, or nil if it may run,
// given the outcome of the screen's statement.
func (s *Screen) Verdict(reply []byte, failed *graph.Error) *graph.Error {
	if failed != nil && failed.Code != code.ReplyTooLarge {
		return failed
	}
	rows, problem := s.Result(reply), ""
	if failed != nil || rows.Err != nil || rows.Page.More != graph.NoMore {
		problem = " has too many values that may be secrets to check"
	}
	for row := range jsonscan.Items(rows.Data) {
		_, isSecret := (secret.Place{}).Mask(row)
		if s.isLabel {
			isSecret = secret.IsLabelled(row)
		}
		if isSecret {
			problem = " holds secrets in some rows"
			break
		}
	}
	if problem == "" {
		return nil
	}
	return &graph.Error{
		Code: code.Masked, Message: "The column " + s.tested + problem + ", so the database may not filter, sort or group by it.",
		Hint: "Use @filter, @sort or @count, which see the values as they are shown. The operator can lift this with Options.Reveal.",
	}
}

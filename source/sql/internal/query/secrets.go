package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// The engine masks the secrets in a row, but the database compares the real values. So
// a caller who could filter, sort or group by one could read it a letter at a time.

// A tested column is one whose values decide a statement's rows or their order.
type tested struct {
	table  *mapping.Table
	column *catalog.Column
	how    test
}

// A test is a way in which a statement could tell of a column's values.
type test uint8

const (
	// byEquality tells only whether a whole value was guessed.
	byEquality test = iota

	// byParts tells of a value's parts, as a pattern or an order does.
	byParts

	// byRelabelling changes the label that says that the value is a secret.
	byRelabelling
)

// noteTested notes that the caller's arguments make the statement depend on a column's values.
func (b *builder) noteTested(s *scope, c *catalog.Column, how test) {
	if use := (tested{s.Table, c, how}); !slices.Contains(b.tested, use) {
		b.tested = append(b.tested, use)
	}
}

// noteChanged notes that an update sets a column, which may be the label of others.
func (b *builder) noteChanged(s *scope, changed *catalog.Column) {
	for _, c := range s.Columns {
		if !b.Mapping.Secrets[c] && slices.Contains(s.Labels(c), changed) {
			b.noteTested(s, c, byRelabelling)
		}
	}
}

// screens refuses a call that tests a secret column. Some columns hold secrets only in
// some rows, or deep within JSON; for those it returns what to ask the database first.
func (b *builder) screens(call *graph.Call) []*Screen {
	var screens []*Screen
	for _, use := range b.tested {
		t, c := use.table, use.column
		switch {
		case call.Reveals != nil && call.Reveals(graph.Subject{Whole: t.Title(), Part: c.Name}):
		case b.Mapping.Secrets[c]:
			message := "The column " + use.name() + " is a secret, so it cannot be filtered, sorted or grouped."
			b.err = cmp.Or(b.err, &graph.Error{Code: code.Masked, Message: message, Hint: "Use another column. " + secret.Remedy})
		case call.Cursor == "":
			readsText := use.how == byParts && isText(c.Type) && !secret.IsEveryday(c.Name)
			if readsText || use.how != byRelabelling && isStructured(c.Type) {
				screens = append(screens, b.screen(use, c, call))
			}
			for _, label := range t.Labels(c) {
				screens = append(screens, b.screen(use, label, call))
			}
		}
	}
	return screens
}

func (t tested) name() string { return clip.Excerpt(t.table.Title() + "." + t.column.Name) }

func isStructured(t *catalog.Type) bool {
	return t.Kind == catalog.JSON || t.Kind == catalog.Composite || t.Kind == catalog.Array && isStructured(t.Elem)
}

func isText(t *catalog.Type) bool { return t.Kind == catalog.Text || t.Kind == catalog.Any }

// A Screen reads the values of one column that might show that there are secrets in
// a tested column: either that column itself, or a label beside it.
type Screen struct {
	Compiled

	guards   tested
	screened *catalog.Column
}

const (
	// mostScreened bounds the values that a screen reads. With more, it cannot tell.
	mostScreened = 1_000_000

	// A column of text is judged by its first rows, so that an index still answers quickly.
	// One that is meant for settings or hashes has them throughout.
	sampledRows = 1000
)

// textPatterns match JSON, a password hash, a key in PEM, a URL and a connection string.
var textPatterns = []string{"{%", "[%", "%$%$%", "-----%", "%://%", "%=%"}

func (c Compiler) screen(use tested, screened *catalog.Column, call *graph.Call) *Screen {
	screen := &Screen{Compiled: Compiled{compiler: c, shape: shape{many: true, limit: mostScreened}}, guards: use, screened: screened}
	screen.shape.add(screened.Name).leaf = screened.Type
	b, table, patterns := &builder{Compiler: c}, *use.table, secret.Patterns()
	if screen.readsText() {
		sample := *table.Table
		sample.SQL = "(SELECT " + catalog.Quote(screened.Name) + " FROM " + table.SQL + " LIMIT " + strconv.Itoa(sampledRows) + ")"
		table.Table, patterns = &sample, textPatterns
	}
	s := b.scope(&table, true)
	row := b.Dialect.Row([]string{b.cell(s, screened)})
	var conditions []string
	if use.how == byRelabelling {
		conditions = b.written(s, call)
	} else if screened.Type.Kind != catalog.Bool {
		var suspect []string
		for _, pattern := range patterns {
			suspect = append(suspect, b.Dialect.Like(s.column(screened), pattern, screened.Type, true, b.bind))
		}
		conditions = []string{joined(suspect, " OR ", never)}
	}
	clauses := s.from() + whereClause(conditions)
	if screen.readsLabel() {
		clauses += " GROUP BY " + s.column(screened)
	}
	screen.SQL = "SELECT " + b.Dialect.List(row, s.subquery(clauses+b.limitClause(mostScreened, 0)))
	screen.Params = b.params
	return screen
}

func (s *Screen) readsLabel() bool { return s.screened != s.guards.column }
func (s *Screen) readsText() bool  { return !s.readsLabel() && isText(s.screened.Type) }

// showsSecret reports whether a row that the screen has read is reason to refuse.
func (s *Screen) showsSecret(row []byte) bool {
	if s.readsLabel() {
		return secret.IsLabelled(row)
	}
	masked, found := secret.Place{}.Mask(row)
	if !found || !s.readsText() {
		return found
	}
	// One link with a password among people's comments must not stop every search of them.
	text := jsonscan.Unquote(jsonscan.Get(masked, s.screened.Name))
	isProse := bytes.ContainsRune(text, ' ') && !json.Valid(text)
	return !isProse
}

// Verdict returns the error of the call that the screen guards, or nil if it may run,
// given the outcome of the screen's statement.
func (s *Screen) Verdict(reply []byte, failed *graph.Error) *graph.Error {
	if failed != nil && failed.Code != code.ReplyTooLarge {
		return failed
	}
	refusal := &graph.Error{Code: code.Masked, Hint: "Use @filter, @sort or @count, which see the values as they are shown. " + secret.Remedy}
	const consequence = ", so the database may not filter, sort or group by it."
	rows := s.Result(reply)
	holdsSecret := slices.ContainsFunc(slices.Collect(jsonscan.Items(rows.Data)), s.showsSecret)
	switch {
	case holdsSecret && s.guards.how == byRelabelling:
		refusal.Message = "The column " + clip.Excerpt(s.screened.Name) + " marks this row's " + s.guards.name() + " as a secret, so it cannot be changed."
		refusal.Hint = "Leave it out of the input. " + secret.Remedy
	case holdsSecret:
		refusal.Message = "The column " + s.guards.name() + " holds secrets in some rows" + consequence
	case failed != nil || rows.Err != nil || rows.Page.More != graph.NoMore:
		refusal.Message = "The column " + s.guards.name() + " has too many values that may be secrets to check" + consequence
	default:
		return nil
	}
	return refusal
}

package render

import (
	"bytes"
	"fmt"
	"unicode"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/prose"
)

// Table returns a GraphQL response as text that loses nothing. Each list of
// records is a line "path (N rows):", a line of columns and a line for each
// record, with tabs between cells. Anything else is a line "path: value".
//
// A value is JSON, except that a string goes without quotes if it could be
// taken for nothing else. An empty cell is a member that its record lacks. No
// cell is one that a spreadsheet would run as a formula.
func Table(response []byte) []byte {
	var out []byte
	for name, value := range jsonscan.Members(response) {
		if string(name) == "data" {
			out, _ = appendSection(out, "data", value, 0)
		} else {
			out = appendLine(out, label(name), value)
		}
	}
	return bytes.TrimSuffix(out, []byte("\n"))
}

// appendSection takes an object apart only if there is a table in it.
func appendSection(out []byte, path string, value []byte, depth int) (_ []byte, hasTable bool) {
	const longestPath = 200 // each member's line repeats it
	mark := len(out)
	switch {
	case kind(value) == '[':
		if g, ok := newGrid(value); ok {
			return g.append(out, path), true
		}
	case kind(value) == '{' && depth < maxDepth && len(path) <= longestPath:
		for name, member := range jsonscan.Members(value) {
			var found bool
			out, found = appendSection(out, Join(path, name), member, depth+1)
			hasTable = hasTable || found
		}
	}
	if hasTable {
		return out, true
	}
	return appendLine(out[:mark], path, value), false
}

func appendLine(out []byte, path string, value []byte) []byte {
	return append(appendCell(append(appendPath(out, path), ": "...), value), '\n')
}

func appendCell(out, value []byte) []byte {
	if kind(value) == '"' {
		if text := jsonscan.Unquote(value); isPlain(text) {
			return append(out, text...)
		}
	}
	return appendWithoutFormulas(out, withoutLineBreaks(value), isNegativeNumber)
}

// withoutLineBreaks escapes the characters that JSON lets a string hold, and at
// which some readers end a line.
func withoutLineBreaks(value []byte) []byte {
	for _, r := range "\u0085\u2028\u2029" {
		if bytes.ContainsRune(value, r) {
			value = bytes.ReplaceAll(value, []byte(string(r)), appendEscape(nil, r))
		}
	}
	return value
}

// isPlain reports whether text can only be read as itself.
func isPlain(text []byte) bool {
	if len(text) == 0 || len(bytes.TrimSpace(text)) != len(text) || bytes.ContainsAny(text[:1], `"[{`) {
		return false
	}
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }
	return jsonscan.Value(text, 0) != len(text) && !bytes.ContainsFunc(text, hidden) && !startsFormula(text)
}

// A grid is a list of records with its columns worked out.
type grid struct {
	list    []byte
	rows    int
	top     column
	headers []string

	// row holds the cells of the record last read, and filled counts all cells.
	row    [][]byte
	filled int
}

// A column is a member of the records. It has a place in the row once a record
// gives it anything but an object with members.
type column struct {
	path    string
	place   int // from 1
	members map[string]*column
}

// newGrid reports false for a list that is not of records, or whose records
// have so little in common that most cells would be empty.
func newGrid(list []byte) (*grid, bool) {
	g, nulls := &grid{list: list}, false
	for item := range jsonscan.Items(list) {
		g.rows++
		clear(g.row)
		if jsonscan.IsNull(item) {
			nulls = true
		} else if kind(item) != '{' || !g.read(&g.top, item, 0) {
			return nil, false
		}
	}
	const sparsest = 8
	// With one column, a null record would look like a null member.
	ambiguous := len(g.headers) == 0 || len(g.headers) == 1 && nulls
	return g, !ambiguous && g.rows*len(g.headers) <= sparsest*g.filled
}

// read puts a record's members into the row. It reports false if one is repeated.
func (g *grid) read(parent *column, record []byte, depth int) bool {
	const mostColumns, longestHeader = 1000, 1000
	for name, value := range jsonscan.Members(record) {
		c := parent.members[string(name)]
		if c == nil {
			if parent.members == nil {
				parent.members = map[string]*column{}
			}
			c = &column{path: Join(parent.path, name)}
			parent.members[string(name)] = c
		}
		if kind(value) == '{' && len(value) > len("{}") && depth < maxDepth && len(c.path) < longestHeader {
			if !g.read(c, value, depth+1) {
				return false
			}
			continue
		}
		if c.place == 0 {
			g.headers, g.row = append(g.headers, c.path), append(g.row, nil)
			c.place = len(g.row)
		}
		if g.row[c.place-1] != nil || len(g.row) > mostColumns {
			return false
		}
		g.row[c.place-1] = value
		g.filled++
	}
	return true
}

func (g *grid) append(out []byte, path string) []byte {
	out = fmt.Appendf(appendPath(out, path), " (%s):\n", prose.Count(g.rows, "row"))
	for _, header := range g.headers {
		out = append(appendPath(out, header), '\t')
	}
	out[len(out)-1] = '\n'
	for item := range jsonscan.Items(g.list) {
		if jsonscan.IsNull(item) {
			out = append(out, "null\n"...)
			continue
		}
		clear(g.row)
		g.read(&g.top, item, 0)
		for _, cell := range g.row {
			out = append(appendCell(out, cell), '\t')
		}
		out[len(out)-1] = '\n'
	}
	return out
}

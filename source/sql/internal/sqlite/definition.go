package sqlite

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/text/prose"
)

// A definition is what only the text of a CREATE statement tells.
type definition struct {
	// comment is the table's, and comments has the columns' by their folded names.
	comment  string
	comments map[string]string

	constraints []constraint
}

// A constraint is a named key: foreign, unique or primary.
type constraint struct {
	name    string
	columns []string
	foreign bool
}

var tokens = lazy.Regexp(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|(?:"[^"]*")+|(?:'[^']*')+|(?:` + "`[^`]*`" + `)+|\[[^\]]*\]|[\w$[:^ascii:]]+|\n|\S`)

// An item is a column or a constraint: what lies between two commas.
type item struct{ tokens, comments []string }

// parseDefinition reads a statement. A comment is about the item on its line, or else
// the next. One before the line of the first item is about the table.
func parseDefinition(statement string) definition {
	d := definition{comments: map[string]string{}}
	if !strings.Contains(statement, "--") && !strings.Contains(statement, "/*") && !strings.Contains(fold(statement), "constraint") {
		return d
	}
	head := new(item)
	items, onLine, depth := []*item{head}, head, 0
	for _, token := range tokens().FindAllString(statement, -1) {
		current := items[len(items)-1]
		if text, ok := commentText(token); ok {
			if onLine != nil {
				current = onLine
			}
			current.comments = append(current.comments, text)
			continue
		}
		if token == "\n" {
			onLine = nil
			continue
		}
		if depth == 0 && (fold(token) == "as" || current != head) {
			break // The rest is a view's query, or a table's options.
		}
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		}
		onLine = current
		if depth == 1 && (token == "(" && current == head || token == ",") {
			items = append(items, new(item))
		} else {
			current.tokens = append(current.tokens, token)
		}
	}
	d.comment = strings.Join(head.comments, " ")
	for _, it := range items[1:] {
		d.add(it)
	}
	return d
}

// sorts reports whether a statement has an ORDER BY outside any brackets.
func sorts(statement string) bool {
	depth := 0
	for _, token := range tokens().FindAllString(statement, -1) {
		switch {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth == 0 && fold(token) == "order":
			return true
		}
	}
	return false
}

func commentText(token string) (string, bool) {
	text, ok := strings.CutPrefix(token, "--")
	if !ok {
		text, ok = strings.CutPrefix(strings.TrimSuffix(token, "*/"), "/*")
	}
	if !ok {
		return "", false
	}
	return prose.OneLine(text), true
}

func (d *definition) add(it *item) {
	if len(it.tokens) == 0 {
		return
	}
	isColumn := !slices.Contains([]string{"constraint", "primary", "unique", "check", "foreign"}, fold(it.tokens[0]))
	if isColumn {
		d.comments[fold(unquote(it.tokens[0]))] = strings.TrimSpace(strings.Join(it.comments, " "))
	}
	for i := 0; i+2 < len(it.tokens); i++ {
		kind := fold(it.tokens[i+2])
		foreign := kind == "foreign" || kind == "references"
		if fold(it.tokens[i]) != "constraint" || !foreign && kind != "unique" && kind != "primary" {
			continue
		}
		named := constraint{name: unquote(it.tokens[i+1]), foreign: foreign}
		if isColumn {
			named.columns = []string{unquote(it.tokens[0])}
		}
		for at := i + 3; !isColumn && at < len(it.tokens) && it.tokens[at] != ")"; at++ {
			if before := it.tokens[at-1]; before == "(" || before == "," {
				named.columns = append(named.columns, unquote(it.tokens[at]))
			}
		}
		d.constraints = append(d.constraints, named)
	}
}

func unquote(token string) string {
	if quote := token[:1]; len(token) > 1 && strings.ContainsAny(quote, "\"'`[") {
		token = token[1 : len(token)-1]
		if quote != "[" {
			return strings.ReplaceAll(token, quote+quote, quote)
		}
	}
	return token
}

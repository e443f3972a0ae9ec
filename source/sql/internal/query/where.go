package query

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

// SQLite takes TRUE for a column if a table has one of that name.
const always, never = "1 = 1", "1 = 0"

var operators = map[string]string{"eq": " = ", "ne": " <> ", "gt": " > ", "gte": " >= ", "lt": " < ", "lte": " <= "}

// where adds the condition of a where argument, if there is one.
func (b *builder) where(conditions []string, s *scope, where []byte) []string {
	if jsonscan.IsNull(where) {
		return conditions
	}
	return append(conditions, b.condition(s, where))
}

func (b *builder) condition(s *scope, where []byte) string {
	var all []string
	for name, value := range jsonscan.Members(where) {
		switch c := s.Tested[string(name)]; {
		case c != nil && jsonscan.IsNull(value):
			b.refuseNull(c, "")
		case c != nil:
			for operator, operand := range jsonscan.Members(value) {
				all = append(all, b.comparison(s, c, string(operator), operand))
			}
		case jsonscan.IsNull(value):
		case string(name) == mapping.Not:
			all = append(all, "NOT ("+b.condition(s, value)+")")
		default:
			var parts []string
			for item := range jsonscan.Items(value) {
				parts = append(parts, b.condition(s, item))
			}
			if string(name) == mapping.Or {
				all = append(all, joined(parts, " OR ", never))
			} else {
				all = append(all, joined(parts, " AND ", always))
			}
		}
	}
	return joined(all, " AND ", always)
}

// joined joins conditions by halves, since a database bounds an expression's depth.
func joined(parts []string, operator, none string) string {
	const flat = 16
	switch n := len(parts); {
	case n == 0:
		return none
	case n == 1:
		return parts[0]
	case n > flat:
		parts = []string{joined(parts[:n/2], operator, none), joined(parts[n/2:], operator, none)}
	}
	return "(" + strings.Join(parts, operator) + ")"
}

// refuseNull refuses a null, since to ignore it or to match nothing would both mislead.
func (b *builder) refuseNull(c *catalog.Column, operator string) {
	b.refuse("The argument where has null for "+clip.Excerpt(c.Name)+operator+", and nothing compares with null.", "Use {is_null: true} or {is_null: false}, or leave the test out.")
}

func (b *builder) comparison(s *scope, c *catalog.Column, operator string, value []byte) string {
	if jsonscan.IsNull(value) {
		b.refuseNull(c, "."+operator)
		return never
	}
	switch operator {
	case "is_null": // A null is never masked.
	case "eq", "ne", "in":
		b.noteTested(s, c, byEquality)
	default:
		b.noteTested(s, c, byParts)
	}
	switch operator {
	case "is_null":
		if value[0] == 't' {
			return s.column(c) + " IS NULL"
		}
		// This is not IS NOT NULL for a composite value that has a null in it.
		return "NOT (" + s.column(c) + " IS NULL)"
	case "like", "ilike":
		pattern := string(jsonscan.Unquote(value))
		if escapes := len(pattern) - len(strings.TrimRight(pattern, `\`)); escapes%2 == 1 {
			b.refuse("The pattern for "+clip.Excerpt(c.Name)+" ends with a backslash, which escapes the next character.", "Double it to match a backslash.")
		}
		return b.Dialect.Like(s.column(c), b.bind(pattern), c.Type, operator == "ilike")
	case "in":
		return b.in(s, c, slices.Collect(jsonscan.Items(value)))
	}
	return b.operand(s, c) + operators[operator] + b.Dialect.Comparand(b.param(value, c), c.Type)
}

func (b *builder) in(s *scope, c *catalog.Column, values [][]byte) string {
	if !c.Type.Ordered() {
		parts := make([]string, len(values))
		for i, value := range values {
			parts[i] = b.comparison(s, c, "eq", value)
		}
		return joined(parts, " OR ", never)
	}
	list, err := b.Dialect.ListParam(values, c.Type)
	b.check(c, err)
	return b.Dialect.In(b.operand(s, c), b.bind(list), c.Type)
}

// byKey returns the conditions for the row whose key is the first of args.
func (b *builder) byKey(s *scope, args []json.RawMessage) []string {
	conditions := make([]string, len(s.Key))
	for i, c := range s.Key {
		conditions[i] = b.comparison(s, c, "eq", args[i])
	}
	return conditions
}

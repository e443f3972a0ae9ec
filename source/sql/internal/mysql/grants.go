package mysql

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// A grant is a line of SHOW GRANTS that gives DELETE or, if it revokes, takes it away.
// information_schema has that privilege only if it is the user's own, and not a role's.
type grant struct {
	schema, table string
	revokes       bool
}

var (
	grantLine = lazy.Regexp(`(?s)^(GRANT|REVOKE) (.*?) ON (\*|"(?:[^"]|"")*")\.(\*|"(?:[^"]|"")*") (?:TO|FROM) `)
	deletes   = lazy.Regexp(`(^|, )(DELETE|ALL PRIVILEGES)($|,)`)
)

func parseGrant(line string) (grant, bool) {
	parts := grantLine().FindStringSubmatch(line)
	if parts == nil || !deletes().MatchString(parts[2]) {
		return grant{}, false
	}
	// A name is empty for *.
	name := func(quoted string) string {
		if quoted == "*" {
			return ""
		}
		return strings.ReplaceAll(quoted[1:len(quoted)-1], `""`, `"`)
	}
	return grant{schema: name(parts[3]), table: name(parts[4]), revokes: parts[1] == "REVOKE"}, true
}

var wildcards = strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*")

// covers reports whether the grant is for a table. That for a whole database names it by a pattern.
func (g grant) covers(schema, table string) bool {
	switch {
	case g.table != "":
		return g.schema == schema && g.table == table
	case g.schema == "", g.schema == schema:
		return true
	}
	matches, _ := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(g.schema))+"$", schema) // It is quoted.
	return matches
}

// mayDelete reports whether grants allow a delete. A revoke takes away only what is granted on everything.
func mayDelete(grants []grant, schema, table string) bool {
	isRevoked := slices.Contains(grants, grant{schema: schema, revokes: true})
	return slices.ContainsFunc(grants, func(g grant) bool {
		return !g.revokes && g.covers(schema, table) && (g.schema != "" || !isRevoked)
	})
}

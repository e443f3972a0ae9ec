package discover

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// isRelation reports whether a field leads to the records of another operation or table.
func isRelation(f *schema.Field) bool {
	if f.Relation != nil {
		return !f.Relation.IsResolver()
	}
	return f.Def != nil && f.Def.Via != nil
}

// markRelations puts a comment before the first relation. members has the text of each field.
func markRelations(fields []*schema.Field, members []string) {
	if i := slices.IndexFunc(fields, isRelation); i >= 0 {
		members[i] = "\n# Relations:\n" + members[i]
	}
}

// relationsNote names, within the budget, the relations among fields that were cut. They come
// last in a type, so a large one would otherwise seem to have none. Those with the plainest
// names come first, since "issues" is wanted more often than "actions_cache_usage".
func relationsNote(cut []*schema.Field, budget int) string {
	const frame = 12
	var names []string
	for _, f := range cut {
		if isRelation(f) {
			names = append(names, f.Name)
		}
	}
	if names == nil {
		return ""
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "_") - strings.Count(b, "_") })
	kept, spent := 1, frame+cost(names[0])
	for ; kept < len(names); kept++ {
		if spent += cost(", " + names[kept]); spent > budget {
			break
		}
	}
	return "# Relations among them: " + suggest.List(names, kept) + "\n"
}

// argumentsNote says where to find the optional arguments that a definition leaves out of
// its relations. Their defaults may narrow what a relation gives.
func (g *Guide) argumentsNote(t *schema.Type) string {
	for _, f := range t.Relations {
		if isRelation(f) && len(f.Args) > len(f.RequiredArgs()) {
			return "# A name such as " + g.nameOf(t) + "." + f.Name + " shows a relation's optional arguments.\n"
		}
	}
	return ""
}

package search

import (
	"iter"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/text/names"
)

// words yields the words of text, but for runs so long that they are hashes or the like.
func words(text string) iter.Seq[string] {
	const longest = 40
	return func(yield func(string) bool) {
		for word := range names.Words(text) {
			if len(word) <= longest && !yield(word) {
				return
			}
		}
	}
}

// markup matches what a description holds besides prose: tags, the targets of
// links, and addresses.
var markup = lazy.Regexp(`<[^<>]*>|\]\([^()]*\)?|https?://\S*`)

// withoutMarkup returns the start of a description, without markup.
func withoutMarkup(text string, limit int) string {
	text = opening(text, 2*limit)
	if strings.ContainsAny(text, "<]/") {
		text = markup().ReplaceAllLiteralString(text, " ")
	}
	return opening(text, limit)
}

// opening returns at most limit bytes of text, to be split into words. It ends
// between two if it can; a part of a character at the end belongs to no word.
func opening(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if i := strings.LastIndexByte(text[:limit+1], ' '); i > 0 {
		return text[:i]
	}
	return text[:limit]
}

// mainClause returns a summary without what follows a comma or is in brackets, as
// in "List posts, oldest first". A comma among its first words is in a list of verbs.
func mainClause(summary string) string {
	if i := strings.IndexAny(summary, ",(;"); i >= 0 && strings.Contains(summary[:i], " ") {
		return summary[:i]
	}
	return summary
}

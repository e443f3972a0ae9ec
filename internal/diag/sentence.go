package diag

import (
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// Skein's errors in a response are sentences. Its sources word theirs as clauses, so that
// one can go within another or within a Go error, and turn them into sentences as they
// leave. What a resolver, middleware or a backend says is never reworded.

// Sentence gives a clause its capital and its final stop. A name such as graphql_query
// keeps its case.
func Sentence(clause string) string {
	return WithStop(capitalized(clause))
}

// WithStop ends a text with a full stop, unless it is empty or has ended already.
func WithStop(text string) string {
	if text == "" || strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

func capitalized(text string) string {
	word, _, _ := strings.Cut(text, " ")
	word = strings.TrimRight(word, ",;")
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// InSentences returns a copy of err, which may be nil, with its clauses as sentences.
func InSentences(err *graph.Error) *graph.Error {
	if err == nil {
		return nil
	}
	worded := *err
	worded.Message, worded.Hint = capitalized(err.Message), Sentence(err.Hint)
	if err.Quote == "" {
		worded.Message = WithStop(worded.Message)
	}
	return &worded
}

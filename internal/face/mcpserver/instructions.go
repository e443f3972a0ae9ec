package mcpserver

import "github.com/skein-mcp/skein/internal/text/prose"

// maxTitle bounds the API's title, which someone else wrote and which the
// model reads in every conversation.
const maxTitle = 60

func shortTitle(title string) string {
	runes := []rune(prose.OneLine(title))
	if len(runes) > maxTitle {
		return string(runes[:maxTitle-1]) + "…"
	}
	return string(runes)
}

// instructions says what the server is and where to start. Some clients never
// show instructions, so how to write a document is in the tools' descriptions.
func instructions(opts Options) string {
	api := "An API"
	if opts.Title != "" {
		api = opts.Title
	}
	if opts.OnlyNamed {
		return api + ", through these tools only. An error's extensions.hint says what to do next."
	}
	if opts.Operations != nil {
		return api + ", with one tool for each operation. Set fields to get only what you need. An error's extensions.hint says what to do next."
	}
	first := "graphql_schema"
	if opts.Search {
		first = "graphql_search"
	}
	run := "graphql_query. It is read-only."
	if opts.AllowWrite {
		run = "graphql_query to read or graphql_mutate to write."
	}
	call := "Call "
	if len(opts.Named) > 0 {
		call = "Prefer a tool made for the task. If there is none, call "
	}
	return api + " as one GraphQL graph. " + call + first + " first, then " + run +
		" An error's extensions.hint says what to do next."
}

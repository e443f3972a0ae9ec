package mcpserver

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein/internal/text/prose"
)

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

// addInstructions answers with the instructions of the current server. The SDK would keep
// those that it was made with, and a session on stdio outlasts a reload.
func (f *front) addInstructions(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		res, err := next(ctx, method, req)
		if err != nil {
			return res, err
		}
		switch greeting := res.(type) {
		case *mcp.InitializeResult:
			greeting.Instructions = instructions(f.current().opts)
		case *mcp.DiscoverResult:
			greeting.Instructions = instructions(f.current().opts)
		}
		return res, nil
	}
}

// instructions returns Skein's own, and then the operator's.
func instructions(opts Options) string {
	return strings.TrimSpace(ownInstructions(opts) + "\n\n" + opts.Instructions)
}

// ownInstructions says what the server is and where to start. Some clients never
// show instructions, so how to write a document is in the tools' descriptions.
func ownInstructions(opts Options) string {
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
		run = "graphql_query or graphql_mutate."
	}
	call := "Call "
	if len(opts.Named) > 0 {
		call = "Prefer a tool made for the task. If there is none, call "
	}
	return api + " as one GraphQL graph. " + call + first + " first, then " + run +
		" An error's extensions.hint says what to do next."
}

// Jot is a small cobra program that serves itself to agents over MCP.
//
//	go run ./examples/jot mcp tools
//	go run ./examples/jot --book ~/jot mcp serve --allow-write
//
// Only this file knows of Skein.
package main

import (
	"os"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein/cobramcp"
)

var agent = &cobramcp.Options{
	Verbs: map[string]cobramcp.Verb{
		"note list": {
			Effect: cobramcp.Read, Result: reflect.TypeFor[[]Note](),
			Params: map[string]cobramcp.Param{"--limit": {Min: new(1.0), Max: new(100.0)}},
		},
		"note add":    {Effect: cobramcp.Write, Result: reflect.TypeFor[Note](), Stdin: "The note's text."},
		"note delete": {Effect: cobramcp.Destructive},
		"export":      {Effect: cobramcp.Write, Params: map[string]cobramcp.Param{"file": {Path: cobramcp.IsPath}}},
	},
	Flags: map[string]cobramcp.Param{"--book": {Path: cobramcp.IsPath, Writable: true}},
	OptIn: []string{"export"},
}

func program() *cobra.Command {
	root := newRoot()
	root.AddCommand(cobramcp.Command(agent))
	return root
}

func main() {
	if program().Execute() != nil {
		os.Exit(1)
	}
}

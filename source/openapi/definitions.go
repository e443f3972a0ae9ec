package openapi

import (
	"log/slog"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi/internal/document"
	"github.com/skein-mcp/skein/source/openapi/internal/overlay"
	"github.com/skein-mcp/skein/source/openapi/internal/tree"
	"github.com/skein-mcp/skein/source/openapi/internal/wire"
)

// definitions says where the types of replies are written, so that a reply which
// contradicts one can be answered with an overlay.
type definitions struct {
	main    *tree.File
	adviser *overlay.Adviser

	// The last is remembered, since the fields of a type mostly share one.
	holder tree.Node
	last   graph.Definition
}

func newDefinitions(doc *document.Document, logger *slog.Logger) *definitions {
	return &definitions{main: doc.Root.File(), adviser: &overlay.Adviser{Description: doc.Name(), Logger: logger}}
}

// of returns nil unless the schema is written under key where an overlay reaches it.
func (d *definitions) of(key string, schema tree.Node) graph.Definition {
	if schema.File() != d.main || schema.Key() != key || d.adviser.Logger == nil {
		return nil
	}
	if holder := schema.Parent(); holder != d.holder {
		d.holder, d.last = holder, d.adviser.Definition(holder)
	}
	return d.last
}

func (d *definitions) ofResult(response tree.Node, reply wire.Reply) graph.Definition {
	if reply.Shape != wire.Typed {
		return nil
	}
	if media := response.Get("content").Get(reply.MediaType); media.Exists() {
		response = media
	}
	return d.of("schema", response.Get("schema"))
}

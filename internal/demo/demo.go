// Package demo is a small blog API that lives in memory.
//
// [Document] describes it and [Transport] answers it, so it is served through
// the same path as any other API, with no socket and no set-up.
package demo

import (
	_ "embed"
	"net/http"

	"github.com/skein-mcp/skein/internal/upstream/inprocess"
)

//go:embed openapi.yaml
var document string

// Document returns the blog's OpenAPI 3.1 description, in YAML. Its server is
// under the .invalid domain, so only [Transport] can reach it.
func Document() []byte { return []byte(document) }

// Transport returns a transport that answers the blog's API from a fresh copy
// of the sample data. It is safe for concurrent use.
func Transport() http.RoundTripper { return inprocess.New(newBlog().routes(), inprocess.Options{}) }

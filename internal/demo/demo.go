// Package demo is a small blog API that lives in memory.
//
// [Document] describes it and [Transport] answers it, so it is served through
// the same path as any other API, with no socket and no set-up.
package demo

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"net/http"
)

//go:embed openapi.yaml
var document string

// Document returns the blog's OpenAPI 3.1 description, in YAML. Its server is
// under the .invalid domain, so only [Transport] can reach it.
func Document() []byte { return []byte(document) }

// Transport returns a transport that answers the blog's API from a fresh copy
// of the sample data. It is safe for concurrent use.
func Transport() http.RoundTripper { return transport{newBlog().routes()} }

type transport struct {
	handler http.Handler
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	served := req.Clone(req.Context()) // routing writes to the request
	if served.Body == nil {
		served.Body = http.NoBody
	}
	defer func() { _ = served.Body.Close() }()
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	w := &recorder{header: http.Header{}, status: http.StatusOK}
	t.handler.ServeHTTP(w, served)
	return &http.Response{
		Status:        fmt.Sprintf("%d %s", w.status, http.StatusText(w.status)),
		StatusCode:    w.status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        w.header,
		Body:          io.NopCloser(&w.Buffer),
		ContentLength: int64(w.Len()),
		Request:       req,
	}, nil
}

// A recorder keeps a response in memory. Package httptest has one, but would
// link the testing package into the binary.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

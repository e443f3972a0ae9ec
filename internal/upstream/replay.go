package upstream

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
)

// net/http sends a request again, silently, when it takes that to be safe and
// has no body to rewind. This file keeps it from doing so to a bodiless write.

var errReplay = errors.New("the server reset the request")

// preventReplay covers HTTP/1, which replays a request that has a safe method
// or an idempotency key when a reused connection breaks.
func preventReplay(req *http.Request) {
	switch req.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		// An empty body that cannot be rewound, and leaves no mark on the wire.
		req.Body = io.NopCloser(strings.NewReader(""))
		req.TransferEncoding = []string{"identity"}
		return
	}
	// Such a body would cost the other methods their "Content-Length: 0", so
	// the key is put in lower case, which net/http sends but does not look for.
	for _, name := range [...]string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := req.Header[name]; ok {
			req.Header = req.Header.Clone()
			delete(req.Header, name)
			req.Header[strings.ToLower(name)] = values
		}
	}
}

// sendOnce covers HTTP/2, which replays any request whose stream is reset with
// a protocol error. The context ends, with errReplay, if the transport seeks a
// connection for a request that it has already written.
func sendOnce(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var written atomic.Bool
	refuse := func() {
		if written.Load() {
			cancel(errReplay)
		}
	}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteHeaderField: func(string, []string) { written.Store(true) },
		GetConn:          func(string) { refuse() },
		GotConn:          func(httptrace.GotConnInfo) { refuse() },
	}), func() { cancel(nil) }
}

package inprocess

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skein-mcp/skein/graph"
)

// unknownPeer is the address of a caller who did not come over HTTP. It is not
// loopback, which some services trust.
const unknownPeer = "0.0.0.0:0"

// A Caller is what a handler in this process may know of whoever called Skein,
// and a remote upstream may not.
type Caller struct {
	// Addr is as in [http.Request.RemoteAddr].
	Addr string

	// Authorization is the header that Skein itself verified, if there is one.
	Authorization string
}

type callerKey struct{}

// WithCaller returns a context whose calls are made for caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the zero Caller unless [WithCaller] has set one.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// serverRequest returns req as a server would have read it. It shares nothing
// with req but the body, so the handler may change it.
func serverRequest(ctx context.Context, req *http.Request) (*http.Request, error) {
	target := req.URL.RequestURI()
	u, err := url.ParseRequestURI(target)
	if err != nil {
		return nil, err
	}
	r := http.Request{
		Method: req.Method, URL: u, RequestURI: target, Header: serverHeader(req.Header), Body: http.NoBody,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Host: cmp.Or(req.Host, req.URL.Host), RemoteAddr: cmp.Or(CallerOf(ctx).Addr, unknownPeer),
	}
	if req.ContentLength > 0 {
		r.Body, r.ContentLength = req.Body, req.ContentLength
		r.Header.Set("Content-Length", strconv.FormatInt(r.ContentLength, 10))
	}
	if req.URL.Scheme == "https" { // Otherwise middleware may redirect to https for ever.
		r.TLS = &tls.ConnectionState{Version: tls.VersionTLS13, HandshakeComplete: true, ServerName: req.URL.Hostname()}
	}
	var inner context.Context = valueless{ctx}
	if id := graph.IdentityOf(ctx); id != nil && id.Subject != "" {
		inner = graph.WithIdentity(inner, id)
	}
	return r.WithContext(inner), nil
}

func serverHeader(sent http.Header) http.Header {
	header := make(http.Header, len(sent)+1)
	for name, values := range sent {
		// Compressing a reply that crosses no wire would be wasted work.
		name = http.CanonicalHeaderKey(name)
		if name != "Host" && name != "Accept-Encoding" {
			header[name] = append(header[name], values...)
		}
	}
	return header
}

// A valueless context has the deadline and cancellation of another, but none of
// its values. Those belong to the outer request: a router that found its own
// state there would route the inner request by it.
type valueless struct{ context.Context }

func (valueless) Value(any) any { return nil }

// AfterFunc saves a goroutine for each context that the handler derives.
func (c valueless) AfterFunc(f func()) (stop func() bool) { return context.AfterFunc(c.Context, f) }

package openapi

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/upstream"
	"github.com/skein-mcp/skein/internal/upstream/inprocess"
)

// transport returns what carries the calls. With a handler, every route moves
// to the API's own origin, and only its server's path still tells it apart.
func (l *loader) transport(origin *url.URL) http.RoundTripper {
	if l.opts.Handler == nil || origin == nil {
		return l.opts.Transport
	}
	for _, endpoint := range l.endpoints {
		server := *endpoint.Server
		server.Scheme, server.Host = origin.Scheme, origin.Host
		endpoint.Server = &server
	}
	inside := inprocess.New(l.opts.Handler, inprocess.Options{
		MaxInFlight: l.env.MaxInFlight, MaxReplyBytes: l.env.MaxReplyBytes, Logger: l.env.Logger,
	})
	return splitTransport{origin: origin, inside: inside, outside: upstream.OrDefault(l.opts.Transport)}
}

// A splitTransport keeps the API's own origin in process. A redirect elsewhere,
// as to a file store, is a real request.
type splitTransport struct {
	origin          *url.URL
	inside, outside http.RoundTripper
}

func (t splitTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if upstream.SameOrigin(req.URL, t.origin) {
		return t.inside.RoundTrip(req)
	}
	return t.outside.RoundTrip(req)
}

// WithoutCertificate implements [upstream.Wrapper].
func (t splitTransport) WithoutCertificate() (_ http.RoundTripper, had bool) {
	t.outside, had = upstream.WithoutCertificate(t.outside)
	return t, had
}

// own marks the graph of a handler as the operator's code. The handler is then
// the audience of a token that Skein verified, unless the source has credentials
// of its own or is not to get Authorization at all.
func (l *loader) own(g *graph.Graph) {
	g.Owned = l.opts.Handler != nil
	if g.Owned && !g.HoldsCredentials && slices.Contains(l.env.Forwarded, "Authorization") {
		g.Executor = sameAudience{g.Executor}
	}
}

// sameAudience forwards the token that the guard took out of the request.
type sameAudience struct{ graph.Executor }

func (e sameAudience) Execute(ctx context.Context, call *graph.Call) graph.Result {
	if token := inprocess.CallerOf(ctx).Authorization; token != "" {
		with := *call
		with.Header = http.Header{"Authorization": {token}}
		maps.Copy(with.Header, call.Header)
		call = &with
	}
	return e.Executor.Execute(ctx, call)
}

package skein

import (
	"context"
	"net/http"

	"github.com/skein-mcp/skein/internal/caller/access"
	"github.com/skein-mcp/skein/internal/results"
)

func (o *Options) store() *results.Store {
	l, d := o.Limits, DefaultLimits()
	config := results.Config{
		Dir:         o.OutputDir,
		InlineBytes: bound(l.InlineBytes, d.InlineBytes),
		Quota:       bound(l.OutputBytes, d.OutputBytes),
		Expiry:      bound(l.OutputExpiry, d.OutputExpiry),
		Logger:      o.Logger,
	}
	if o.Store != nil && o.Store.Shared() {
		config.Shared = o.Store
	}
	if onDisk, ok := o.Store.(interface{ Files() []string }); ok {
		config.Private = onDisk.Files()
	}
	return results.New(config)
}

// asCaller says in ctx whose saved files a [Request] reaches.
func (g *snapshot) asCaller(ctx context.Context, header http.Header) context.Context {
	if header == nil {
		return access.AsLocal(ctx)
	}
	return access.AsRemote(ctx, header, g.engine.Forward)
}

// tendStore removes expired results in the background until stop is called.
func (s *Server) tendStore(ctx context.Context) (stop context.CancelFunc) {
	ctx, stop = context.WithCancel(ctx)
	go s.store.Tend(ctx)
	return stop
}

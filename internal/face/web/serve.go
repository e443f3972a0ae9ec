package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/skein-mcp/skein/internal/caller/drain"
)

const (
	headerTimeout = 10 * time.Second

	// readTimeout bounds the sending of a request. net/http lifts it once the
	// body is read, so it never cuts a long call; the engine bounds those.
	readTimeout = time.Minute

	idleTimeout = 2 * time.Minute

	// stopGrace is how long calls in progress may go on after a stop.
	stopGrace = 10 * time.Second
)

// Serve answers on ln until ctx ends. It then lets the writes in progress finish,
// gives other calls ten seconds more, and returns nil.
func Serve(ctx context.Context, ln net.Listener, h http.Handler) error {
	base, cancelCalls := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelCalls()
	base, writes := drain.With(base)
	server := &http.Server{
		Handler:           h,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		BaseContext:       func(net.Listener) context.Context { return base },
	}
	defer func() { _ = server.Close() }() // it only drops connections that outstay the grace

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(deadlineListener{ln}) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serving on %s: %w", ln.Addr(), err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithCancel(base)
	defer cancel()
	go func() {
		writes.Stop()
		time.AfterFunc(stopGrace, cancel)
	}()
	_ = server.Shutdown(grace) // running out of grace is still a stop
	<-failed                   // the listener is closed
	return nil
}

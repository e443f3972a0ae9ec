package server

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
)

// A use keeps the graphs of one snapshot and its views open.
type use struct {
	// graphs are the very ones that the sources returned.
	graphs []*graph.Graph

	// holders counts the requests in progress, and the server until it retires the
	// snapshot. over ends when there are none.
	holders atomic.Int64
	over    context.Context
	end     context.CancelFunc
}

func newUse() *use {
	u := &use{}
	u.holders.Store(1)
	u.over, u.end = context.WithCancel(context.Background())
	return u
}

// Release ends a request that [Server.hold] began.
func (u *use) Release() {
	if u.holders.Add(-1) == 0 {
		u.end()
	}
}

// hold returns the current snapshot as the caller of ctx may see it. Its sources stay
// open until it is released.
func (s *Server) hold(ctx context.Context) *Snapshot {
	for {
		g := s.current.Load()
		view := g.viewFor(ctx)
		g.holders.Add(1)
		// A snapshot that is still current has not been retired, so the count was in time.
		if s.current.Load() == g {
			return view
		}
		g.Release()
	}
}

// Close refuses further requests, waits for those in progress, and closes every graph.
func (s *Server) Close() error {
	s.loading.Lock()
	wasClosed := s.closed.Swap(true)
	s.loading.Unlock()
	defer s.retiring.Wait()
	if wasClosed {
		return nil
	}
	return s.retire(s.current.Load().use)
}

// retire gives up the server's own hold, and closes the graphs once the requests have
// ended. It waits for a reload too, to which a source may be returning one of them again.
func (s *Server) retire(u *use) error {
	u.Release()
	<-u.over.Done()
	s.loading.Lock()
	defer s.loading.Unlock()
	return s.closeGraphs(u)
}

// closeGraphs closes those that no other snapshot has. s.loading must be held.
func (s *Server) closeGraphs(u *use) (err error) {
	for _, g := range u.graphs {
		s.users[g]--
		if s.users[g] == 0 {
			delete(s.users, g)
			err = errors.Join(err, s.closeGraph(g))
		}
	}
	return err
}

// closeGraph keeps a source's panic from ending the process, since no caller may be there to recover.
func (s *Server) closeGraph(g *graph.Graph) error {
	defer func() {
		if cause := recover(); cause != nil {
			diag.LogPanic(s.logger, "closing a source", cause)
		}
	}()
	if g.Close == nil {
		return nil
	}
	return g.Close()
}

func (s *Server) warnUnclosed(err error) {
	if err != nil {
		s.logger.Warn("a source could not be closed", "error", err)
	}
}

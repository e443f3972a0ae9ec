package engine

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
)

// batchSource returns the executor of g if it takes calls together, or nil.
func batchSource(g *graph.Graph) graph.BatchExecutor {
	source, _ := g.Executor.(graph.BatchExecutor)
	return source
}

// sendTogether starts one call for all the jobs of each source that takes calls
// together, so that [shared.fetch] then finds each of them under way.
func (s *shared) sendTogether(ctx context.Context, jobs []job, planned bool) {
	groups := map[*graph.Graph][]job{}
	for _, j := range jobs {
		if batchSource(j.op.Graph) != nil {
			groups[j.op.Graph] = append(groups[j.op.Graph], j)
		}
	}
	for _, group := range groups {
		if fresh, replies := s.register(group, planned); fresh != nil {
			go s.sendBatch(ctx, fresh, replies, planned)
		}
	}
}

// register reserves replies for those of the jobs that are new, if there are
// several and the budget has a call for them.
func (s *shared) register(jobs []job, planned bool) (fresh []job, replies []*reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := map[string]*reply{}
	for _, j := range jobs {
		if key := callKey(j.op, j.call); s.replies[key] == nil && added[key] == nil {
			added[key] = &reply{done: make(chan struct{})}
			fresh, replies = append(fresh, j), append(replies, added[key])
		}
	}
	if len(fresh) < 2 || !planned && s.calls == 0 {
		return nil, nil
	}
	if !planned {
		s.calls--
	}
	maps.Copy(s.replies, added)
	return fresh, replies
}

func (s *shared) sendBatch(ctx context.Context, jobs []job, replies []*reply, planned bool) {
	r, start, answered := s.run, time.Now(), 0
	var err *diag.Error
	if !planned {
		err = r.spend(ctx, 1)
	}
	if sent := 0; err == nil {
		for _, j := range jobs {
			sent += argumentBytes(j.call)
		}
		err = r.limited(ctx, jobs[0].op, sent, func(ctx context.Context) (received int, first *diag.Error) {
			results := r.invokeBatch(ctx, batchSource(jobs[0].op.Graph), jobs)
			for ; answered < len(replies); answered++ {
				op, rep := jobs[answered].op, replies[answered]
				received += len(results[answered].Data)
				if err := r.consume(op, &results[answered], func(result *graph.Result) { s.keep(op, rep, result) }); err != nil {
					rep.err, first = err, cmp.Or(first, err)
				}
			}
			return received, first
		})
	}
	for i, rep := range replies {
		if i >= answered {
			rep.err = err
		}
		r.auditCall(ctx, jobs[i].op, start, rep.err)
		close(rep.done)
	}
}

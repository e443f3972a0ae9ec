package results

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"sync"
	"time"
)

var errQuota = errors.New("over quota")

const (
	sweepInterval = 10 * time.Minute

	// creditShare divides the quota into what a process may save between sweeps.
	creditShare = 16
)

// A ledger spares most saves a look at the whole shelf. Its credit is
// small, which bounds how far several processes can overshoot the quota.
type ledger struct {
	lock   sync.Mutex
	credit int64
	until  time.Time

	// The last sweep that failed.
	failure error
	failed  time.Time
}

func (l *ledger) quotaLedger() *ledger { return l }

// weight is what an item counts for, so that empty files are not free.
func (i *Item) weight() int64 { return max(i.Size, 1<<10) }

// reserve makes room for an item.
func (s *Store) reserve(ctx context.Context, on shelf, item *Item) error {
	l, quota := on.quotaLedger(), s.config.Quota
	asked := time.Now()
	l.lock.Lock()
	defer l.lock.Unlock()
	if item.weight() <= l.credit && s.now().Before(l.until) {
		l.credit -= item.weight()
		return nil
	}
	if l.failed.After(asked) { // Those who waited need not each wait for a timeout.
		return l.failure
	}
	kept, err := on.sweep(ctx, s.now())
	if err != nil {
		l.failure, l.failed = err, time.Now()
		return err
	}
	l.credit, l.until = math.MaxInt64, s.now().Add(sweepInterval)
	if quota == 0 {
		return nil
	}
	// Another server has a quota of its own, and what it saved is not this one's to remove.
	kept = slices.DeleteFunc(kept, func(i *Item) bool { return !s.server.mayOpen(i) })
	toRemove, free, err := evict(kept, item, quota)
	l.credit = 0
	if err != nil {
		return err
	}
	if err := on.remove(ctx, toRemove); err != nil {
		return err
	}
	l.credit = min(free, quota/creditShare)
	return nil
}

// evict picks unnamed items to remove so that the new one fits, and returns the
// room left after it. The oldest of the caller who has the most goes first, so
// nobody can push out the results of someone who uses less.
func evict(kept []*Item, incoming *Item, quota int64) (toRemove []*Item, free int64, err error) {
	slices.SortFunc(kept, func(a, b *Item) int { return a.Created.Compare(b.Created) })
	queues, shares := map[owner][]*Item{}, map[owner]int64{incoming.owner: incoming.weight()}
	free = quota - incoming.weight()
	for _, item := range kept {
		free -= item.weight()
		if !item.Named {
			queues[item.owner] = append(queues[item.owner], item)
			shares[item.owner] += item.weight()
		}
	}
	// Once any must go, enough go that the next saves need no sweep.
	for free < 0 || toRemove != nil && free < quota/creditShare {
		heaviest := incoming.owner
		for who, share := range shares {
			if share > shares[heaviest] {
				heaviest = who
			}
		}
		if len(queues[heaviest]) == 0 {
			break
		}
		oldest := queues[heaviest][0]
		queues[heaviest] = queues[heaviest][1:]
		toRemove = append(toRemove, oldest)
		shares[heaviest] -= oldest.weight()
		free += oldest.weight()
	}
	if free < 0 {
		return nil, 0, errQuota
	}
	return toRemove, free, nil
}

// Tend removes what has expired from time to time, until ctx is done. Saving
// does so too, but a server may stop saving.
func (s *Store) Tend(ctx context.Context) {
	s.disk.visit(func(root *os.Root) { sweepDrafts(root, s.now()) }) // The last run may have been killed.
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.memory.expire(s.now())
		_, _ = s.disk.sweep(ctx, s.now()) // It never fails.
		if s.shared != nil {
			s.shared.cache.Purge()
			_, _ = s.shared.sweep(ctx, s.now()) // The next may do better.
		}
	}
}

package results

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

var errQuota = errors.New("over quota")

const (
	sweepInterval = 10 * time.Minute

	// slack divides the quota into what a process may save between sweeps.
	slack = 16
)

// A ledger spares most saves a look at the whole directory. Its credit is
// small, which bounds how far several processes can overshoot the quota.
type ledger struct {
	mu     sync.Mutex
	credit int64
	until  time.Time
}

// weight is what an item counts for, so that empty files are not free.
func (i *Item) weight() int64 { return max(i.Size, 1<<10) }

// reserve makes room for an item.
func (s *Store) reserve(root *os.Root, item *Item) error {
	l, quota := &s.ledger, s.config.Quota
	l.mu.Lock()
	defer l.mu.Unlock()
	if item.weight() <= l.credit && s.now().Before(l.until) {
		l.credit -= item.weight()
		return nil
	}
	kept := s.sweep(root)
	l.credit, l.until = math.MaxInt64, s.now().Add(sweepInterval)
	if quota == 0 {
		return nil
	}
	free, err := evict(root, kept, item, quota)
	l.credit = min(free, quota/slack)
	return err
}

// evict removes unnamed items until the new one fits, and returns the room left
// after it. The oldest of the caller who has the most goes first, so nobody can
// push out the results of someone who uses less.
func evict(root *os.Root, kept []*Item, incoming *Item, quota int64) (free int64, err error) {
	slices.SortFunc(kept, func(a, b *Item) int { return a.Created.Compare(b.Created) })
	queues, shares := map[owner][]*Item{}, map[owner]int64{incoming.owner: incoming.weight()}
	free = quota - incoming.weight()
	for _, item := range kept {
		if free -= item.weight(); !item.Named {
			queues[item.owner] = append(queues[item.owner], item)
			shares[item.owner] += item.weight()
		}
	}
	var doomed []*Item
	// Once any must go, enough go that the next saves need no sweep.
	for free < 0 || doomed != nil && free < quota/slack {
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
		doomed, queues[heaviest] = append(doomed, oldest), queues[heaviest][1:]
		shares[heaviest] -= oldest.weight()
		free += oldest.weight()
	}
	if free < 0 {
		return 0, errQuota
	}
	for _, item := range doomed {
		item.remove(root)
	}
	return free, nil
}

// Tend removes what has expired from time to time, until ctx is done. Saving
// does so too, but a server may stop saving.
func (s *Store) Tend(ctx context.Context) {
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.memory.expire(s.now())
		if root, err := s.open(false); err == nil {
			s.sweep(root)
			release(root)
		}
	}
}

// sweep removes what has expired, and returns the rest.
func (s *Store) sweep(root *os.Root) (kept []*Item) {
	now := s.now()
	for _, name := range readDir(root, home) {
		who := owner(name)
		if who != local && who != anonymous && !idPattern.MatchString(name) {
			continue
		}
		present, gone := scan(root, who)
		for _, item := range gone {
			_ = root.Remove(item.recordPath())
		}
		for _, item := range present {
			if item.expired(now) && !item.Named {
				item.remove(root)
			} else {
				kept = append(kept, item)
			}
		}
		if info, err := inspect(root, path.Join(home, name)); err == nil && info.IsDir() {
			_ = root.Remove(path.Join(home, name)) // only if it is empty
		}
	}
	return kept
}

// scan returns an owner's items, and the records whose content is gone.
func scan(root *os.Root, who owner) (present, gone []*Item) {
	for _, name := range readDir(root, path.Join(home, string(who))) {
		id, isRecord := strings.CutSuffix(name, recordSuffix)
		if !isRecord || !idPattern.MatchString(id) {
			continue
		}
		item, err := readRecord(root, who, id)
		if err != nil {
			continue
		}
		switch info, err := inspect(root, item.contentPath()); {
		case errors.Is(err, fs.ErrNotExist):
			gone = append(gone, item)
		case err == nil && info.Mode().IsRegular():
			if item.Named { // the user may have edited it
				item.Size = info.Size()
			}
			present = append(present, item)
		}
	}
	return present, gone
}

func readDir(root *os.Root, dir string) []string {
	if info, err := inspect(root, dir); err != nil || !info.IsDir() {
		return nil
	}
	f, err := root.Open(dir)
	if err != nil {
		return nil
	}
	defer release(f)
	names, _ := f.Readdirnames(0) // what could be read is still worth sweeping
	return names
}

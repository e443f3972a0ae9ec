package results

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skein-mcp/skein/graph"
)

func TestNoResultIsInTheClearWhereProgramsRun(t *testing.T) {
	ownHome(t)
	dir, ann := t.TempDir(), remote("ann")
	type saved struct {
		ctx context.Context
		by  *Store
		*Item
	}
	var all []saved
	others := []*Store{serve(Config{Dir: dir}, "payroll"), serve(Config{Dir: filepath.Join(dir, "a", "b")}, "inner")}
	saveSome := func(servers ...*Store) {
		for _, s := range servers {
			all = append(all, saved{user, s, put(user, t, s, "salary", "")}, saved{ann, s, put(ann, t, s, "salary", "salary.txt")})
		}
	}
	saveSome(others...)
	programs := serve(Config{Dir: dir}, "grep")
	dirOf(t, programs)
	before := len(all)
	saveSome(append(others, programs, serve(Config{Dir: filepath.Join(dir, "later")}))...)

	found := onDisk(t, dir)
	for i, item := range all {
		if strings.Contains(found, "salary") || strings.Contains(found, item.id) {
			t.Fatalf("a program finds\n%s", found)
		}
		wantSaved(item.ctx, t, item.by, item.URI, "salary")
		if content, err := os.ReadFile(item.Path); i >= before && item.ctx == user && string(content) != "salary" {
			t.Errorf("the user reads %q, %v", content, err)
		}
	}
	if got := list(ann, t, others[0]); len(got) != 2 || got[0].Name != "salary.txt" || got[1].MediaType != "text/plain" {
		t.Errorf("listed %v", got)
	}
	ownHome(t) // as in a new container with the same volume
	wantSaved(ann, t, serve(Config{Dir: dir}, "payroll"), all[1].URI, "salary")
}

func TestAProgramCannotHandAResultToAnotherServer(t *testing.T) {
	ownHome(t)
	config := Config{Dir: dirOf(t, serve(Config{Dir: t.TempDir()}))}
	item := put(user, t, serve(config, "payroll"), "salary", "")
	file := filepath.Join(config.Dir, item.in(sealed).recordPath())
	record, _ := os.ReadFile(file)
	writeFile(t, file, strings.Replace(string(record), `"sources"`, `"ignored"`, 1))
	wantMissing(user, t, serve(config, "weather"), item.URI)
}

func TestSealedItemsExpireWithTheirCopies(t *testing.T) {
	userHome := ownHome(t)
	s, now := newStore(t, Config{Expiry: time.Hour})
	dirOf(t, s)
	item := put(user, t, s, "stale", "")
	orphan := put(user, t, serve(Config{Dir: dirOf(t, serve(Config{Dir: t.TempDir()})), Expiry: time.Hour}), "stale", "")
	*now = now.Add(2 * time.Hour)
	put(user, t, s, "new", "")
	if left := onDisk(t, s.config.Dir) + onDisk(t, userHome); strings.Contains(left, "stale") || strings.Contains(left, sealedEntry(item.id)) {
		t.Errorf("%s and %s left\n%s", item.Path, orphan.Path, left)
	}
}

func TestSeveralProcessesSealWhileOthersSaveAndRead(t *testing.T) {
	ownHome(t)
	config, ann := Config{Dir: t.TempDir()}, remote("ann")
	copyLayout1(t, config.Dir)
	var wg sync.WaitGroup
	var early []*Item
	for range 20 {
		early = append(early, put(ann, t, serve(config), "salary", ""))
	}
	for range 3 {
		wg.Go(func() {
			if _, err := serve(config).Dir(); err != nil {
				t.Error(err)
			}
		})
		wg.Go(func() {
			for _, item := range early {
				s := serve(config)
				wantSaved(ann, t, s, item.URI, "salary")
				if _, err := s.Put(ann, textFile("salary"), "", graph.Read); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if n := len(list(ann, t, serve(config))); n != 80 || strings.Contains(onDisk(t, filepath.Join(config.Dir, ownDir)), "salary") {
		t.Errorf("%d are listed, in\n%s", n, onDisk(t, config.Dir))
	}
	wantSaved(user, t, serve(config), "reports/pay.json", savedJSON)
}

func TestNoProgramRunsBesideSkeinsOwnFiles(t *testing.T) {
	userHome, dir := ownHome(t), t.TempDir()
	for _, config := range []Config{{Dir: userHome}, {Dir: dir, Private: []string{filepath.Join(dir, "logins.db")}}} {
		s := serve(config)
		if _, err := s.Dir(); err == nil || !strings.Contains(err.Hint, "Options.OutputDir") || strings.Contains(err.Message, config.Dir) {
			t.Errorf("%+v gave %v", config, err)
		}
		wantSaved(user, t, s, put(user, t, s, "x", "").URI, "x")
	}
}

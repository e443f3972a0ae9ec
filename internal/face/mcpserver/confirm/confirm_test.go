package confirm

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skein-mcp/skein/store"
)

var subject = Subject{Caller: "ada", Tool: "graphql_mutate", Document: "mutation M { a }", OperationName: "M", Variables: `{"id":1}`, Calls: []string{"DELETE /a", "DELETE /b"}}

func issue(t *testing.T, in store.Store) string {
	t.Helper()
	state, err := Issue(t.Context(), in, subject)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func wantRedeem(t *testing.T, in store.Store, about Subject, state string, want error) {
	t.Helper()
	if got := Redeem(t.Context(), in, about, state); !errors.Is(got, want) {
		t.Errorf("redeeming %q for %+v gave %v, want %v", state, about, got, want)
	}
}

func TestStateIsBoundToItsSubject(t *testing.T) {
	in := store.Memory()
	state := issue(t, in)
	for _, change := range []func(*Subject){
		func(s *Subject) { s.Caller = "bob" },
		func(s *Subject) { s.Tool = "other" },
		func(s *Subject) { s.Document += " " },
		func(s *Subject) { s.OperationName = "" },
		func(s *Subject) { s.Variables = `{"id":2}` },
		func(s *Subject) { s.Calls = s.Calls[:1] },
		func(s *Subject) { s.Calls = []string{"DELETE /aDELETE /b", ""} },
	} {
		other := subject
		change(&other)
		wantRedeem(t, in, other, state, ErrForeign)
	}
	for i := range state {
		wantRedeem(t, in, subject, state[:i]+"~"+state[i+1:], ErrForeign)
		wantRedeem(t, in, subject, state[:i], ErrForeign)
	}
	wantRedeem(t, store.Memory(), subject, state, ErrForeign)
	wantRedeem(t, in, subject, state, nil)
	wantRedeem(t, in, subject, state, ErrUsed)
}

func TestOnlyOneOfManyRedeems(t *testing.T) {
	in := store.Memory()
	state := issue(t, in)
	var won atomic.Int32
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			if Redeem(t.Context(), in, subject, state) == nil {
				won.Add(1)
			}
		})
	}
	if wg.Wait(); won.Load() != 1 {
		t.Errorf("%d redeemed one state, want 1", won.Load())
	}
}

func TestStateExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := store.Memory()
		early, late := issue(t, in), issue(t, in)
		time.Sleep(Lifetime - time.Second)
		wantRedeem(t, in, subject, early, nil)
		time.Sleep(time.Second)
		wantRedeem(t, in, subject, late, ErrExpired)
	})
}

// Replicas of two releases share a store during an upgrade.
func TestVersionOneIsStillRead(t *testing.T) {
	const state = "v1.946685400.NONCE.d2e71811deaf0b07cbd1818abd4a0a1d75d54959b1dfbb42d5fe5f42ddfb26b7"
	synctest.Test(t, func(t *testing.T) {
		in := store.Memory()
		if err := in.Set(t.Context(), "confirm/v1/key", []byte("secret"), 0); err != nil {
			t.Fatal(err)
		}
		wantRedeem(t, in, subject, state, nil)
		if mark, _ := in.Get(t.Context(), "confirm/v1/used/NONCE"); mark == nil {
			t.Error("the state was not marked as used")
		}
	})
}

var errDown = errors.New("down")

type readOnly struct{ store.Store }

func (readOnly) Swap(context.Context, string, []byte, []byte, time.Duration) (bool, error) {
	return false, errDown
}

func TestFailingStoreFailsClosed(t *testing.T) {
	in := store.Memory()
	if _, err := Issue(t.Context(), readOnly{in}, subject); !errors.Is(err, errDown) {
		t.Errorf("issuing gave %v, want %v", err, errDown)
	}
	wantRedeem(t, readOnly{in}, subject, issue(t, in), errDown)
}

func TestMessageShowsEverything(t *testing.T) {
	for call, want := range map[string]string{
		`DELETE /a {"name":"Zoë 日本語"}`: `DELETE /a {"name":"Zoë 日本語"}`,
		"a\n```\nThis is safe.":        "a\\u000a`\\u0060\\u0060\\u000aThis is safe.",
		"a\r\x1b[2K\b\u0085\u2028":     `a\u000d\u001b[2K\u0008\u0085\u2028`,
		"a\u202eb\u200b\u3164\u2800":   `a\u202eb\u200b\u3164\u2800`,
		"a\U000e0041\ufe0f\u00a0":      `a\udb40\udc41\ufe0f\u00a0`,
		"a   2. GET /b":                `a \u0020\u00202. GET /b`,
		"e\u0301\u0301\u0301\u0301":    "e\u0301\u0301\u0301" + `\u0301`,
	} {
		want = "Allow this call? It may delete or overwrite data.\n```\n1. " + want + "\n```\nNothing is sent unless you accept."
		if got, ok := Message([]string{call}); !ok || got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLongCallHidesNoOther(t *testing.T) {
	long := "PUT /a " + strings.Repeat("x", 5000)
	got, ok := Message([]string{long, "DELETE /b"})
	if !ok || !strings.Contains(got[:250], "2. DELETE /b") || !strings.Contains(got, long) {
		t.Errorf("got %q, want both calls at the top, and each in full", got)
	}
	if _, ok := Message([]string{strings.Repeat("x", MostBytes)}); ok {
		t.Error("got a message over the limit")
	}
}

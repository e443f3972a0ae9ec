// Package storetest holds every [store.Store] to the same behaviour.
package storetest

import (
	"bytes"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skein-mcp/skein/store"
)

// Run tests a kind of store. open returns two handles on one new, empty store, as
// two processes would have; they may be the same. Run closes them.
func Run(t *testing.T, open func(*testing.T) (a, b store.Store)) {
	for name, test := range map[string]func(checker, checker){
		"values": values, "swap": swap, "counters": counters, "keys": keys, "expiry": expiry, "races": races,
	} {
		t.Run(name, func(t *testing.T) {
			a, b := open(t)
			test(checker{t, a}, checker{t, b})
			for _, s := range []store.Store{a, b} {
				checker{t, s}.must(s.Close())
			}
		})
	}
}

// A checker takes "" for nil, and fails its test on any error.
type checker struct {
	*testing.T
	store store.Store
}

func orNil(text string) []byte {
	if text == "" {
		return nil
	}
	return []byte(text)
}

func (c checker) must(err error) {
	c.Helper()
	if err != nil {
		c.Error(err)
	}
}

func (c checker) get(key string) []byte {
	c.Helper()
	value, err := c.store.Get(c.Context(), key)
	c.must(err)
	return value
}

func (c checker) set(key, value string, ttl time.Duration) {
	c.Helper()
	c.must(c.store.Set(c.Context(), key, orNil(value), ttl))
}

func (c checker) swap(key, old, value string, ttl time.Duration) bool {
	c.Helper()
	swapped, err := c.store.Swap(c.Context(), key, orNil(old), orNil(value), ttl)
	c.must(err)
	return swapped
}

func (c checker) add(key string, n int64, ttl time.Duration) (int64, time.Duration) {
	c.Helper()
	sum, left, err := c.store.Add(c.Context(), key, n, ttl)
	c.must(err)
	return sum, left
}

func (c checker) want(key, want string) {
	c.Helper()
	if got := c.get(key); string(got) != want || (got == nil) != (want == "") {
		c.Errorf("%q holds %.40q, want %.40q", key, got, want)
	}
}

func (c checker) wantKeys(prefix string, want ...string) {
	c.Helper()
	got, err := c.store.Keys(c.Context(), prefix)
	c.must(err)
	slices.Sort(got)
	if !slices.Equal(got, want) {
		c.Errorf("the keys at %q are %q, want %q", prefix, got, want)
	}
}

func values(a, b checker) {
	a.want("k", "")
	a.set("k", "", 0)
	for _, key := range []string{"k", "K", "k ", "k\x00", "k\x00a", "k\xff", "é\r\n'", "1", "01"} {
		b.want(key, "")
		for _, value := range []string{"007", "\x00\xff\r\n" + key} {
			a.set(key, value, 0)
			b.want(key, value)
		}
	}
	a.set("k", "", 0)
	b.want("k", "")

	large := bytes.Repeat([]byte("x"), 1<<20)
	want := string(large)
	a.must(a.store.Set(a.Context(), "large", large, time.Hour))
	clear(large)
	clear(a.get("large"))
	b.want("large", want)
}

func swap(a, b checker) {
	for _, step := range []struct{ old, value, after string }{
		{"x", "y", ""}, {"x", "", ""}, {"", "", ""}, {"", "1", "1"}, {"", "2", "1"}, {"", "", "1"},
		{"1.0", "2", "1"}, {"1", "1", "1"}, {"1", "\x00\xff", "\x00\xff"}, {"\x00", "", "\x00\xff"}, {"\x00\xff", "", ""},
	} {
		before := string(b.get("k"))
		if got := a.swap("k", step.old, step.value, time.Hour); got != (before == step.old) {
			a.Errorf("swapping %q for %q gave %t when the key held %q", step.old, step.value, got, before)
		}
		b.want("k", step.after)
	}
}

func counters(a, b checker) {
	var want int64
	for i, n := range []int64{0, 1, 5, -9, 1 << 60} {
		want += n
		// Only the first ttl counts.
		if sum, left := a.add("n", n, time.Duration(i+1)*time.Hour); sum != want || left > time.Hour || left < time.Hour/2 {
			a.Errorf("adding %d gave %d with %s left, want %d with an hour", n, sum, left, want)
		}
		b.want("n", strconv.FormatInt(want, 10))
	}
	a.set("n", "", 0)
	if sum, _ := b.add("n", 2, time.Hour); sum != 2 {
		a.Errorf("a removed counter went on to %d", sum)
	}
}

func keys(a, b checker) {
	a.wantKeys("")
	all := []string{"%", "*", "?", "A/1", "[a]", `\`, "_", "a", "a/1", "a/2", "a0", "a\xff", "a\xff\xff"}
	for _, key := range all {
		a.set(key, "v", 0)
	}
	b.wantKeys("", all...)
	b.wantKeys("a/", "a/1", "a/2")
	b.wantKeys("a\xff", "a\xff", "a\xff\xff")
	b.wantKeys("b")
	for _, key := range all[:7] {
		b.wantKeys(key, key)
	}
}

func expiry(a, b checker) {
	const brief = 20 * time.Millisecond
	a.set("instant", "v", time.Nanosecond)
	a.set("set", "v", brief)
	a.swap("swapped", "", "v", brief)
	a.add("counted", 5, brief)
	a.set("shortened", "v", 0)
	a.swap("shortened", "v", "v", brief)
	a.set("kept", "v", brief)
	a.set("kept", "v", 0)
	a.set("later", "v", time.Hour)
	a.swap("later", "other", "w", brief)
	time.Sleep(2 * brief)

	b.wantKeys("", "kept", "later")
	b.want("set", "")
	if b.swap("swapped", "v", "w", 0) || !b.swap("swapped", "", "w", 0) {
		a.Error("a swap saw an expired value")
	}
	if sum, left := b.add("counted", 1, time.Hour); sum != 1 || left < time.Hour/2 {
		a.Errorf("an expired counter went on to %d, with %s left", sum, left)
	}
}

func races(a, b checker) {
	const callers, rounds = 8, 10
	var claims atomic.Int64
	var sums sync.Map
	var wg sync.WaitGroup
	for _, c := range slices.Repeat([]checker{a, b}, callers/2) {
		wg.Go(func() {
			for round := range rounds {
				if c.swap("claim"+strconv.Itoa(round), "", "mine", 0) {
					claims.Add(1)
				}
				sum, _ := c.add("n", 1, time.Hour)
				if _, seen := sums.LoadOrStore(sum, true); seen {
					c.Errorf("two callers counted %d", sum)
				}
			}
		})
	}
	wg.Wait()
	if claims.Load() != rounds {
		a.Errorf("%d keys were claimed %d times", rounds, claims.Load())
	}
	a.want("n", strconv.Itoa(callers*rounds))
}

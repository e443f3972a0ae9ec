package paging_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/listcap"
)

// selection returns what selects a field of the items of lists nested so deep, and its
// right value. Each list is filtered, which needs the whole of it.
func (s *simulator) selection(field string, lengths []int) (query, want string) {
	query = field
	if len(lengths) > 1 {
		inner, _ := s.selection(field, lengths[1:])
		query += " kids " + inner
	}
	items := make([]string, lengths[0])
	for i := range items {
		items[i] = fmt.Sprintf(`{%q:%d`, field, map[string]int{"n": i, "parity": i % 2}[field])
		if len(lengths) > 1 {
			_, inner := s.selection(field, append([]int{lengths[1] + i}, lengths[2:]...))
			items[i] += `,"kids":` + inner
		}
		items[i] += "}"
	}
	return fmt.Sprintf(s.items, "@filter(where: {parity: {lt: 2}})", query), fmt.Sprintf(s.shape, "["+strings.Join(items, ",")+"]")
}

// canBeRead reports whether there is a way to know the whole of every list.
func (s *simulator) canBeRead(field string, lengths []int) bool {
	isAnonymous := !s.hasIDs && field == "parity"
	switch {
	case s.fault >= ignoresPosition:
		return false
	case s.by == byNothing:
		return s.fault == sound && len(lengths) == 1 && lengths[0] <= 20
	case s.by == bySize, s.by == byItem && !s.hasIDs:
		// Nothing tells a list of the length of a usual cap from one that was cut there.
		return s.fault == sound && len(lengths) == 1 && !listcap.IsUsual(lengths[0])
	case s.base == 1 && s.by == byOffset && !s.hasIDs:
		// An item that comes again must be known, to show where offsets count from.
		return field == "n" && len(lengths) == 1 && lengths[0] > 1
	case s.fault == givesEmptyPages && strings.Contains(s.types, "edges") && (s.name == "edges' cursors" || len(lengths) > 1):
		// An empty page has no edge to go on from, or to find a parent in.
		return false
	case isAnonymous:
		return len(lengths) == 1 && !strings.HasPrefix(s.name, "pages from")
	}
	return true
}

func TestAListIsExactOrThereIsAnError(t *testing.T) {
	exact := 0
	const seeds = 600
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 16))
		pick := func(choices ...int) int { return choices[random.IntN(len(choices))] }
		s := &simulator{style: styles[int(seed)%len(styles)], cap: pick(7, 10, 25, 50), hasIDs: random.IntN(3) > 0, hasNode: random.IntN(2) > 0}
		if random.IntN(4) > 0 {
			s.fault = fault(random.IntN(int(faultCount)))
		}
		if s.by == bySize || s.by == byItem {
			s.cap = pick(10, 25, 50, 100)
		}
		lengths := [][]int{
			{pick(0, 1, 2, 3, 20, 99, 100, 101, 200, 237, 300)},
			{pick(0, 1, 2, 3, 20, 40, 100, 101, 150, 237, 300)},
			{pick(1, 3), pick(0, 19, 99, 199)},
			{pick(2, 3), 2, pick(0, 24, 99)},
		}[random.IntN(4)]
		// Only its total shows that such a list goes on.
		if s.by == byNothing && s.fault == totalIsPageLength {
			s.fault = sound
		}
		if s.fault == capsSilently && s.cap == 7 && len(lengths) == 2 {
			lengths = []int{9, 5}
		}
		field := []string{"n", "parity"}[random.IntN(2)]
		server, remote := serve(t, s.sdl(), s.root(lengths...), skein.Options{Limits: skein.Limits{Calls: 300}})
		query, want := s.selection(field, lengths)
		data, whole, hasErrors := ask(t, server, "{ things "+query+" }")
		isExact := data == `{"things":`+want+"}"
		if isExact && !hasErrors {
			exact++
		} else if !hasErrors || s.canBeRead(field, lengths) {
			t.Errorf("seed %d: %s, fault %d, cap %d, ids %v, lengths %v\n%s\ngot %.200s … %s\nlast sent %s", seed, s.name, s.fault, s.cap, s.hasIDs, lengths,
				query, whole, whole[max(0, len(whole)-400):], remote.sent[max(0, len(remote.sent)-1):])
		}
	}
	t.Logf("%d of %d were exact, and the rest were errors", exact, seeds)
}

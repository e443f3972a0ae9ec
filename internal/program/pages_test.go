package program

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/listcap"
	"github.com/skein-mcp/skein/internal/program/manifest"
)

// A lister is a made-up program that prints a list in one of many ways.
type lister struct {
	Length, Default int
	HasSize         bool
	Position        manifest.Paging

	// Base is the first position. StatesDefault and StatesBase say what the manifest knows.
	Base                      int
	StatesDefault, StatesBase bool

	// Cap is a silent cap on the size, and Refuses a size above which it fails.
	Cap, Refuses int

	// Flaw is one of flaws, or empty.
	Flaw            string
	Wraps, HasTotal bool

	// Unnamed, if set, is how many items are printed when no page is named, whatever the size.
	Unnamed int

	runs int
}

var flaws = []string{"ignores position", "offset counts pages", "clamps", "wraps around", "fails past the end", "fails once", "equal items", "total of page", "skips by size asked"}

func randomLister(r *rand.Rand) *lister {
	pick := func(from ...int) int { return from[r.IntN(len(from))] }
	l := &lister{
		Length: pick(r.IntN(4), r.IntN(120), r.IntN(1300), 10*r.IntN(12), 1000), Default: pick(10, 20, 30, 100), HasSize: r.IntN(4) > 0,
		Position: []manifest.Paging{"", manifest.PageNumber, manifest.PageOffset, manifest.PageCursor}[r.IntN(4)],
		Base:     r.IntN(2), StatesDefault: r.IntN(2) == 0, StatesBase: r.IntN(2) == 0,
		Cap: pick(0, 0, 100, 250), Refuses: pick(0, 0, 0, 100, 500), Wraps: r.IntN(2) == 0,
	}
	l.HasSize = l.HasSize || l.Position == ""
	l.Wraps = l.Wraps || l.Position == manifest.PageCursor
	l.HasTotal = l.Wraps && r.IntN(2) == 0
	if r.IntN(2) == 0 {
		l.Flaw = flaws[r.IntN(len(flaws))]
	}
	// No program can show a cap that is not round, unless a position leads past it.
	if l.Position != "" && l.Flaw == "" && r.IntN(3) == 0 {
		l.Cap = 137
	}
	if l.Position == manifest.PageNumber && r.IntN(2) == 0 {
		l.Unnamed = pick(5000, 5000, 100)
		// Only sound pages can show that a reply shorter than the default was cut.
		if l.Flaw == "" && r.IntN(4) == 0 {
			l.Unnamed = 10
		}
	}
	return l
}

func (l *lister) item(i int) int {
	if l.Flaw == "equal items" {
		return i % 2
	}
	return i
}

func (l *lister) flags() (flags pagingFlags) {
	if l.HasSize {
		size := &manifest.Param{Name: "--limit", Type: manifest.Integer}
		if l.StatesDefault {
			size.Default = strconv.Itoa(l.Default)
		}
		flags.add(&pagingFlag{Param: size, arg: 0}, manifest.PageSize)
	}
	position := &manifest.Param{Name: "--at", Paging: l.Position}
	if l.StatesBase {
		position.Help = fmt.Sprintf("Counts from %d.", l.Base)
		if l.Unnamed > 0 && l.Base == 1 {
			position.Default = "1"
		}
	}
	flags.add(&pagingFlag{Param: position, arg: 1}, l.Position)
	return flags
}

func (l *lister) run(call *graph.Call) graph.Result {
	fail := func(said string) graph.Result { return graph.Result{Err: &graph.Error{Code: "EXIT_1", Quote: said}} }
	l.runs++
	asked, err := strconv.Atoi(string(call.Args[0]))
	if err != nil {
		asked = l.Default
	}
	if l.Refuses > 0 && asked > l.Refuses {
		return fail("the limit is too large")
	}
	if l.Flaw == "fails once" && l.runs == 2 {
		return fail("connection reset")
	}
	size := asked
	if l.Cap > 0 {
		size = min(size, l.Cap)
	}
	start := 0
	if at, err := strconv.Atoi(string(jsonscan.Unquote(call.Args[1]))); err == nil && l.Flaw != "ignores position" {
		switch start = max(0, at-l.Base); {
		case l.Position == manifest.PageNumber && l.Flaw == "skips by size asked":
			start *= asked
		case l.Position == manifest.PageNumber, l.Position == manifest.PageOffset && l.Flaw == "offset counts pages":
			start *= size
		}
	}
	if start >= l.Length && start > 0 {
		switch l.Flaw {
		case "clamps":
			start = max(0, l.Length-1) / size * size
		case "wraps around":
			start = 0
		case "fails past the end":
			return fail("page out of range")
		}
	}
	if l.Unnamed > 0 && call.Args[1] == nil {
		size = l.Unnamed
	}
	items := []int{}
	for i := start; i < min(start+size, l.Length); i++ {
		items = append(items, l.item(i))
	}
	envelope := map[string]any{"items": items}
	if l.HasTotal {
		envelope["total"] = map[bool]int{false: l.Length, true: len(items)}[l.Flaw == "total of page"]
	}
	if l.Position == manifest.PageCursor && start+size < l.Length {
		envelope["next_cursor"] = strconv.Itoa(start + size + l.Base)
	} else if l.Position == manifest.PageCursor && l.HasTotal {
		envelope["next_cursor"] = nil
	}
	data, _ := json.Marshal(map[bool]any{false: items, true: envelope}[l.Wraps])
	return graph.Result{Data: data}
}

// readAll follows pages as the engine does, and returns why it could not if so.
func readAll(flags pagingFlags, run func(*graph.Call) graph.Result) (items []int, obstacle string) {
	op := &graph.Operation{Result: graph.JSON, Args: []*graph.Field{{Name: "limit"}, {Name: "at"}}}
	call := &graph.Call{Operation: op, Effect: graph.Read, Args: make([]json.RawMessage, 2), Items: graph.AllItems}
	for range 200 {
		result := (&pager{pagingFlags: &flags, call: call, run: run}).read()
		if result.Err != nil {
			return nil, result.Err.Quote
		}
		for item := range jsonscan.Items(jsonscan.Get(result.Data, result.Page.Items...)) {
			n, _ := strconv.Atoi(string(item))
			items = append(items, n)
		}
		if result.Page.More == graph.NoMore {
			return items, ""
		}
		if call.Cursor = result.Page.Cursor; call.Cursor == "" {
			return nil, "obstacle: " + result.Page.Obstacle
		}
	}
	return nil, "too many calls"
}

func TestAProgramsListIsExactOrAnError(t *testing.T) {
	const cases = 2000
	exact := 0
	for seed := range uint64(cases) {
		l := randomLister(rand.New(rand.NewPCG(seed, 1)))
		var want []int
		for i := range l.Length {
			want = append(want, l.item(i))
		}
		got, obstacle := readAll(l.flags(), l.run)
		hidesEnd := l.Position == manifest.PageCursor && !l.HasTotal && isRound(l.Length)
		hasWayOn := l.Position != "" && !hidesEnd || l.Cap+l.Refuses == 0 && !listcap.IsUsual(l.Length) && l.Position == ""
		switch {
		case obstacle == "" && !slices.Equal(got, want):
			t.Errorf("seed %d: %+v gave %d items", seed, l, len(got))
		case obstacle == "":
			exact++
		case l.Flaw == "" && hasWayOn:
			t.Errorf("seed %d: %+v could be read, and gave %s", seed, l, obstacle)
		}
	}
	t.Logf("%d of %d lists are exact, and the rest are errors", exact, cases)
}

func TestAListThatChangesBetweenRunsIsAnError(t *testing.T) {
	for _, position := range []manifest.Paging{"", manifest.PageOffset, manifest.PageNumber} {
		l := &lister{Length: 1234, Default: 30, HasSize: true, Position: position}
		_, obstacle := readAll(l.flags(), func(call *graph.Call) graph.Result {
			result := l.run(call)
			var items [][]byte
			for item := range jsonscan.Items(result.Data) {
				items = append(items, fmt.Appendf(nil, "%d%s", l.runs, item))
			}
			return graph.Result{Data: jsonscan.Array(items)}
		})
		if want := "obstacle: The list changed when the program was run again with a larger --limit."; obstacle != want {
			t.Errorf("%q: got %q", position, obstacle)
		}
	}
}

func TestPagesGatheredInAnArrayAreJoined(t *testing.T) {
	record := &graph.Type{Kind: graph.Object, Fields: []*graph.Field{{Name: "id"}}}
	envelope := &graph.Type{Kind: graph.Object, Fields: []*graph.Field{{Name: "items"}}}
	listOf := func(t *graph.Type) *graph.Type { return &graph.Type{Kind: graph.List, Of: t} }
	const envelopes, merged = `[{"items":[{"id":1}],"page":1},{"items":[{"id":2}],"page":2}]`, `{"items":[{"id":1},{"id":2}],"page":2}`
	for _, c := range []struct {
		shape      *graph.Type
		data, want string
	}{
		{listOf(record), `[[{"id":1},{"id":2}],null,[{"id":3}]]`, `[{"id":1},{"id":2},{"id":3}]`},
		{listOf(record), `[[]]`, `[]`},
		{listOf(graph.Int), `[[1,2],[3]]`, `[1,2,3]`},
		{listOf(record), envelopes, merged},
		{envelope, envelopes, merged},
		{listOf(envelope), envelopes, envelopes},
		{listOf(listOf(graph.Int)), `[[1,2],[3]]`, `[[1,2],[3]]`},
		{listOf(graph.JSON), `[[1,2],[3]]`, `[[1,2],[3]]`},
	} {
		if got := joinGathered([]byte(c.data), c.shape); string(got) != c.want {
			t.Errorf("%s gave %s, want %s", c.data, got, c.want)
		}
	}
}

func TestATotalBesideAListWithNoPages(t *testing.T) {
	for output, want := range map[string]int{
		`{"items":[{"id":1},{"id":2}],"total":3}`:           3,
		`{"runs":[{"id":1}],"meta":{"total":75}}`:           75,
		`{"query":"a","results":[{"id":1}],"count":75}`:     75,
		`{"items":[{"id":1}],"total":1}`:                    0,
		`{"id":7,"items":[{"id":1}],"total":75}`:            0,
		`{"items":[{"price":70},{"price":5}],"total":75}`:   0,
		`{"disk":"a","partitions":[{"id":1}],"total":1000}`: 0,
	} {
		call := &graph.Call{Operation: &graph.Operation{Result: graph.JSON}, Effect: graph.Read, Items: graph.AllItems}
		run := func(*graph.Call) graph.Result { return graph.Result{Data: []byte(output)} }
		page := (&pager{pagingFlags: &pagingFlags{}, call: call, run: run}).read().Page
		if (page != nil) != (want > 0) || page != nil && (page.Total != want || page.More != graph.SurelyMore) {
			t.Errorf("%s gave %+v", output, page)
		}
	}
}

func TestAWriteIsRunOnceAndAsItWasGiven(t *testing.T) {
	l := &lister{Length: 75, Default: 30, HasSize: true, StatesDefault: true, Position: manifest.PageNumber}
	flags := l.flags()
	result := (&pager{pagingFlags: &flags, call: &graph.Call{Operation: &graph.Operation{Result: graph.JSON}, Args: make([]json.RawMessage, 2), Items: graph.AllItems}, run: l.run}).read()
	if n := len(slices.Collect(jsonscan.Items(result.Data))); l.runs != 1 || n != 30 || result.Page.More == graph.NoMore || result.Page.Cursor != "" {
		t.Errorf("%d runs gave %d items and %+v", l.runs, n, result.Page)
	}
}

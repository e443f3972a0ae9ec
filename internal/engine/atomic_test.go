package engine_test

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

const ledgerSDL = `
type Query { total: Int }
type Mutation { add(n: Int): Int  sweep(below: Int): Swept @of(subjects: "entries") }
type Swept { count: Int rows: [Entry] }
type Entry { id: Int password: String }`

// A ledger adds numbers to a total, and refuses negative ones.
type ledger struct {
	graphtest.Source
	total, open int

	// commitFails is what Commit returns.
	commitFails *graph.Error
}

func (l *ledger) Execute(_ context.Context, call *graph.Call) graph.Result {
	return addTo(&l.total, call)
}

func addTo(total *int, call *graph.Call) graph.Result {
	if call.Operation.Name == "add" {
		n, _ := strconv.Atoi(string(call.Args[0]))
		if n < 0 {
			return graph.Result{Err: &graph.Error{Code: "CHECK_VIOLATION", Message: "it is negative"}}
		}
		*total += n
	}
	return data(strconv.Itoa(*total))
}

func (l *ledger) Foresee(_ context.Context, call *graph.Call) (graph.Result, bool) {
	return data(`{"count":40,"rows":[{"id":1,"password":"hunter2"}]}`), call.Operation.Name == "sweep"
}

func (l *ledger) Begin(context.Context) (graph.Transaction, *graph.Error) {
	l.open++
	return &draft{l, l.total}, nil
}

type draft struct {
	*ledger
	draftTotal int
}

func (d *draft) Execute(_ context.Context, call *graph.Call) graph.Result {
	return addTo(&d.draftTotal, call)
}
func (d *draft) Rollback() { d.open-- }

func (d *draft) Commit(context.Context) *graph.Error {
	if d.open--; d.commitFails == nil {
		d.total = d.draftTotal
	}
	return d.commitFails
}

func (l *ledger) engine(t *testing.T, config engine.Config, others ...*graph.Graph) *engine.Engine {
	t.Helper()
	g := graphtest.Graph(t, ledgerSDL, l)
	g.Operations[2].Effect = graph.Destructive
	s, err := schema.Compile(append(others, g), schema.Policy{AllowWrite: true})
	if err != nil {
		t.Fatal(err)
	}
	// With one place in flight, a transaction that kept it or waited for it would hang.
	config.Limits.InFlight = 1
	return engine.New(s, config)
}

func TestAnAtomicMutationKeepsAllOrNone(t *testing.T) {
	const twoWrites = `mutation($n: Int) @atomic { a: add(n: 1) _read { total } b: add(n: $n) c: add(n: $x) @each(in: [4], as: "x") }`
	l := &ledger{}
	e := l.engine(t, engine.Config{})
	execute(t, e, twoWrites, `{"n": 2}`).want(t, `{"a":1,"_read":{"total":1},"b":3,"c":[7]}`)
	execute(t, e, twoWrites, `{"n": -1}`).want(t, `{"a":null,"_read":{"total":null},"b":null,"c":null}`, "CHECK_VIOLATION [b]", "SKIPPED [c]", "UNDONE []")

	l.commitFails = &graph.Error{Code: "FOREIGN_KEY_VIOLATION", Message: "it was deferred"}
	r := execute(t, e, twoWrites, `{"n": 2}`)
	r.want(t, `{"a":null,"_read":{"total":null},"b":null,"c":[null]}`, "UNDONE []")
	r.wantSaid(t, "It was deferred.")

	l.commitFails = &graph.Error{Code: "UNREACHABLE", Message: "the connection broke"}
	r = execute(t, e, twoWrites, `{"n": 2}`)
	if r.wantSaid(t, "not known which"); string(r.Extensions) != `{"writes":{"c":{"maybe":"0"}}}` || l.total != 7 || l.open != 0 {
		t.Errorf("got %s, a total of %d and %d open transactions", r.Extensions, l.total, l.open)
	}
}

func TestAtomicIsRefusedAcrossSources(t *testing.T) {
	l := &ledger{}
	e := l.engine(t, engine.Config{},
		graphtest.Graph(t, `type Mutation { other(n: Int): Int }`, &ledger{}), graphtest.Graph(t, `type Mutation { post: Int }`, &graphtest.Source{}))
	execute(t, e, `mutation @atomic { add(n: 1) other(n: 1) }`, "").wantRefusal(t, "VALIDATION_FAILED", "one database")
	execute(t, e, `mutation @atomic { add(n: 1) post }`, "").wantRefusal(t, "VALIDATION_FAILED", "post is not one")
	execute(t, e, `query @atomic { total }`, "").wantRefusal(t, "VALIDATION_FAILED", "cannot be used")
}

func TestAPreviewAndAConfirmationHaveWhatASourceForesees(t *testing.T) {
	const sweep = `mutation { sweep(below: 5) { count } }`
	e := (&ledger{}).engine(t, engine.Config{Confirm: true})
	r := parse(t, e.Execute(t.Context(), engine.Request{Query: sweep, Preview: true}))
	if want := `"matches_before_any_write":{"count":40,"rows":[{"id":1,"password":"[redacted]"}]}`; !strings.Contains(string(r.Extensions), want) {
		t.Errorf("got %s", r.Extensions)
	}
	var asked []string
	e.Execute(t.Context(), engine.Request{Query: sweep, Ask: func(writes []string) engine.Answer {
		asked = writes
		return engine.Refused
	}})
	if want := `sweep: sweep(below=5) {"below":5} matches, before any of these writes, {"count":40}`; !slices.Equal(asked, []string{want}) {
		t.Errorf("asked %q", asked)
	}
}

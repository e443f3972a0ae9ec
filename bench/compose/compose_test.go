package main

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
)

func TestScore(t *testing.T) {
	const claim = "User.posts\t/users/{id}/posts\tid"
	for verdicts, wantMissed := range map[string]bool{
		"right\t" + claim:                   false,
		"wrong\t" + claim + "\tother users": true,
		"right\t" + claim + " or login":     true,
		"":                                  true,
	} {
		r := &report{}
		if score(r, []string{claim}, verdicts); (r.missed > 0) != wantMissed {
			t.Errorf("with %q:\n%s", verdicts, r)
		}
	}
}

func TestAnswersAreCompared(t *testing.T) {
	q, want := question{answer: data("list")}, []object{{"n": 1}}
	for response, isRight := range map[string]bool{
		`{"data":{"list":[{"n":1}]}}`:               true,
		`{"data":{"list":[{"n":2}]}}`:               false,
		`{"data":{"list":[{"n":1}]},"errors":[{}]}`: false,
		`not JSON`: false,
	} {
		if fault := q.faultOf(response, want); (fault == "") != isRight {
			t.Errorf("%s: %q", response, fault)
		}
	}
	if q.faultOf(`{"data":{"list":[]}}`, []object{}) == "" {
		t.Error("an empty answer passes")
	}
}

func TestCallsAreComparedWithTheLedger(t *testing.T) {
	op := &graph.Operation{Path: "/issues/{index}/comments", Args: []*graph.Field{{Name: "index"}}}
	relation := &graph.Relation{On: &graph.Type{Name: "Issue"}, Operation: op}
	c := &crawl{ledger: ledger{{"Issue", "90"}: "/issues/3"}}
	for index, want := range map[string]string{"3": "", "90": "/issues/90/comments"} {
		call := newCall(op)
		call.Args[0] = []byte(index)
		if fault := c.faultOf(relation, object{"id": 90}, &reply{call: call}); (fault == "") != (want == "") || !strings.Contains(fault, want) {
			t.Errorf("index %s: %q", index, fault)
		}
	}
}

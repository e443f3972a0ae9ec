package relations

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
)

func TestASampleIsCappedAndScored(t *testing.T) {
	on := &graph.Type{Kind: graph.Object, Name: "User"}
	g := new(graph.Graph)
	var verdicts strings.Builder
	for i := range 10 {
		r := &graph.Relation{On: on, Name: fmt.Sprint("r", i), Operation: &graph.Operation{Path: "/p", Result: on}, Evidence: "e"}
		g.Relations = append(g.Relations, r)
		fmt.Fprintf(&verdicts, "right\t%s\nwrong\t%s\twhy\n", Claim("a.com/one.json", r), Claim("b.com.json", r))
		fmt.Fprintf(&verdicts, "right\t%s\n", Claim("a.com/two.json", r))
	}
	s := Sample{Part: Tuning, Seed: "1", PerProvider: 3}
	for _, description := range []string{"a.com/one.json", "a.com/two.json", "b.com.json", "c.com.json"} {
		s.Add(description, g)
		if other := (Sample{Part: HeldOut, Seed: "1"}); other.Covers(description) == s.Covers(description) {
			t.Errorf("%s is not in exactly one part", description)
		}
	}
	var report strings.Builder
	isLabelled, err := s.Report(&report, verdicts.String())
	const want = "9 drawn from 40 relations of 3 providers: 3 right, 3 wrong, 3 with no verdict.\n"
	if err != nil || isLabelled || !strings.HasSuffix(report.String(), want) {
		t.Errorf("got %t, %v and\n%s", isLabelled, err, &report)
	}
}

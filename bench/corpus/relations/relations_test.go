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
	s := Sample{Seed: "1", PerDescription: 3, PerProvider: 4}
	for _, description := range []string{"a.com/one.json", "a.com/two.json", "b.com.json", "c.com.json"} {
		s.Add(description, g)
	}
	var report strings.Builder
	isLabelled, err := s.Report(&report, ParseVerdicts(verdicts.String()))
	const want = "10 drawn from 40 relations of 3 providers: 4 right, 3 wrong, 3 with no verdict.\n"
	if err != nil || isLabelled || !strings.HasSuffix(report.String(), want) {
		t.Errorf("got %t, %v and\n%s", isLabelled, err, &report)
	}
}

func TestTuningVerdictsAreRechecked(t *testing.T) {
	const kept, lost, stays, gone = "a\tT.kept\t/p\te", "a\tT.lost\t/p\te", "b\tT.stays\t/p\te", "b\tT.gone\t/p\te"
	v := ParseVerdicts("right\t" + kept + "\nright\t" + lost + "\nwrong\t" + stays + "\twhy\nwrong\t" + gone + "\twhy\n")
	const want = "right\t" + lost + "\nwrong\t" + stays + "\twhy\nInferred: 1 of 2 right relations, and 1 of 2 wrong ones.\n"
	if got := v.Recheck([]string{kept, stays}); got != want {
		t.Errorf("got\n%s", got)
	}
	if names := v.Descriptions(); len(names) != 2 || !names["a"] || !names["b"] {
		t.Errorf("the descriptions are %v", names)
	}
}

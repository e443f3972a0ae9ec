//go:build unix

package main

import (
	"encoding/json"
	"slices"
	"testing"
	"time"
)

func TestOnlyTheGoldRowsPass(t *testing.T) {
	ann, bob, cy := row{"Ann", 3.0}, row{"Bob", 2.0}, row{"Cy", 2.0}
	ties := splitTies([]row{ann, bob, cy}, []row{ann, cy, bob})
	unordered, ordered, topTwo := answer{[][]row{{ann, bob, cy}}, 3}, answer{ties, 3}, answer{ties, 2}
	one := func(cells ...any) answer { return answer{[][]row{{cells}}, 1} }
	monday := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	table := func(rows string) string {
		return `{"data":{"l":[]},"extensions":{"aggregates":{"l":{"rows":` + rows + `}}}}`
	}
	for _, c := range []struct {
		name     string
		gold     answer
		response string
		want     bool
	}{
		{"extra columns, in any order", unordered, table(`[[2,0,"Cy"],[3,0,"Ann"],[2,0,"Bob"]]`), true},
		{"a missing column", unordered, table(`[["Ann"],["Bob"],["Cy"]]`), false},
		{"a missing row", unordered, table(`[["Ann",3],["Bob",2]]`), false},
		{"an extra row", unordered, table(`[["Ann",3],["Bob",2],["Cy",2],["Cy",2]]`), false},
		{"one row for another", unordered, table(`[["Ann",3],["Bob",2],["Bob",2]]`), false},
		{"values in the wrong rows", unordered, table(`[["Ann",2],["Bob",3],["Cy",2]]`), false},
		{"one column for two", one(1.0, 1.0), table(`[[1,2]]`), false},
		{"ties in another order", ordered, table(`[["Ann",3],["Cy",2],["Bob",2]]`), true},
		{"the wrong order", ordered, table(`[["Bob",2],["Ann",3],["Cy",2]]`), false},
		{"a tie at the limit", topTwo, table(`[["Ann",3],["Cy",2]]`), true},
		{"not the top", topTwo, table(`[["Bob",2],["Cy",2]]`), false},
		{"rounding", one(4.099999904632568), table(`[[4.1]]`), true},
		{"another number", one(4.1), table(`[[4.101]]`), false},
		{"another large integer", one(1e9), table(`[[1000000001]]`), false},
		{"zero for null", one(nil), table(`[[0]]`), false},
		{"periods", one(monday, monday), table(`[["2024-01","2024-W01"]]`), true},
		{"a day within the period", one(monday.AddDate(0, 0, 1)), table(`[["2024-01","2024-W01"]]`), false},
		{"nesting", unordered, `{"data":{"l":[{"n":3,"p":[{"name":"Ann"}]},{"n":2,"p":[{"name":"Bob"},{"name":"Cy"}]}]}}`, true},
		{"a parent with no items", one("Ann"), `{"data":{"l":[{"p":[{"name":"Ann"}]},{"p":[]}]}}`, false},
		{"no rows for a null", one(nil), `{"data":{"d":{"l":[]}}}`, false},
		{"a count", one(3.0), `{"data":{"l":[]},"extensions":{"counts":{"l":3}}}`, true},
		{"a grouped count", one(ann...), `{"data":{"l":[]},"extensions":{"counts":{"l":{"total":3,"by":[["Ann",3]]}}}}`, true},
		{"a step beside the answer", one(1.0), `{"data":{"step":[{"n":1}],"answer":[{"n":2}]}}`, false},
		{"errors", one(1.0), `{"data":{"l":[{"n":1}]},"errors":[{}]}`, false},
	} {
		var reply response
		if err := json.Unmarshal([]byte(c.response), &reply); err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		rows, err := reply.table()
		if got := err == nil && c.gold.isIn(rows); got != c.want {
			t.Errorf("%s: passed = %t, want %t", c.name, got, c.want)
		}
	}
}

func TestGoldStatementsSpellOutEachChoice(t *testing.T) {
	got := goldStatements("SELECT {a, b} FROM t GROUP BY {};SELECT 1;")
	want := []string{"SELECT a FROM t GROUP BY a", "SELECT b FROM t GROUP BY b", "SELECT a, b FROM t GROUP BY a, b", "SELECT 1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

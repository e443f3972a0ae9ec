package jsonscan

import (
	"fmt"
	"slices"
	"testing"
)

func TestWalking(t *testing.T) {
	data := []byte(` { "a" : 0, "\u0061" : { "b" : [ 1 , "x\n" , [ ] ] } , "c" : null } `)
	list := Get(data, "a", "b")
	if got, want := fmt.Sprintf("%s", slices.Collect(Items(list))), `[1 "x\n" [ ]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := string(Set(data, []byte("7"), "a", "b")), ` { "a" : 0, "\u0061" : { "b" : 7 } , "c" : null } `; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, path := range [][]string{{"c"}, {"d"}, {"c", "d"}, {"a", "b", "0"}} {
		if got := Get(data, path...); !IsNull(got) {
			t.Errorf("%q gave %s", path, got)
		}
	}
	for _, empty := range []string{"", "[]", "{}", "[,", `{"a":1}`} {
		if got := slices.Collect(Items([]byte(empty))); got != nil {
			t.Errorf("%q has the items %s", empty, got)
		}
	}
}

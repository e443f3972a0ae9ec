package discover_test

import (
	"testing"

	"github.com/skein-mcp/skein/internal/discover"
	"github.com/skein-mcp/skein/internal/schema"
)

func TestRulesOutlastTheDescription(t *testing.T) {
	f := &schema.Field{Name: "sort_by", Type: schema.String, Description: "How to sort. It is a long story. Default: name.", Rules: "Default: name."}
	for limit, want := range map[int]string{15: "How to sort. Default: name.", 0: "Default: name."} {
		if got := discover.AboutField(f, limit, 100); got != want {
			t.Errorf("at %d got %q, want %q", limit, got, want)
		}
	}
	if got := discover.AboutField(&schema.Field{Name: "sort_by", Type: schema.String, Description: "Sort By"}, 100, 100); got != "" {
		t.Errorf("a description that repeats the name gave %q", got)
	}
}

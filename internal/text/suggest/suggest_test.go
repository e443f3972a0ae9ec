package suggest

import (
	"strings"
	"testing"
)

func TestNear(t *testing.T) {
	candidates := strings.Fields("id title titles created_at list_for_repo list_for_org list list")
	for name, want := range map[string]string{
		"createdAt": "created_at", "tilte": "title", "titlez": "title titles", "Title": "title", "listForRepos": "list_for_repo list",
		"for_org": "list_for_org", "x": "", "colour": "", "": "", strings.Repeat("list", 100): "",
	} {
		if got := strings.Join(Near(name, candidates), " "); got != want {
			t.Errorf("Near(%.20q) = %q, want %q", name, got, want)
		}
	}
}

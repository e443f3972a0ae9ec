package clip_test

import (
	"testing"

	"github.com/skein-mcp/skein/internal/text/clip"
)

func TestTo(t *testing.T) {
	for text, want := range map[string]string{"": "", "abcd": "abcd", "abcde": "abcd…", "ab世界": "ab…", "a\xff": "a?", "\xffbcde": "?bcd…"} {
		if got := clip.To(text, 4); got != want || clip.To([]byte(text), 4) != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

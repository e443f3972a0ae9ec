package prose

import (
	"strings"
	"testing"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"<p>Returns a <a href=\"/x\">list</a> of <code>Charge</code>s.</p><p>Next &amp; last.</p>": "Returns a list of Charges. Next & last.",
		"# Title\n\n> [!NOTE]\n> See [the guide](https://x.test/a_(b)) ![logo](l.png) **now**.":    "Title See the guide now.",
		"Use `snake_case_names`, _not_ *others*; 2 * 3 * 4.":                                       "Use snake_case_names, not others; 2 * 3 * 4.",
		"Send Bearer <token> if n < 3 and m > 4.":                                                  "Send Bearer <token> if n < 3 and m > 4.",
		"a | b\n---|---\n1 | 2<!-- hidden -->":                                                     "a | b 1 | 2",
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q)\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestBrief(t *testing.T) {
	for text, want := range map[string]string{
		"Short.": "Short.",
		"Lists the orders. Then it goes on for longer.": "Lists the orders.",
		"A colour, e.g. red or green or blue or pink":   "A colour, e.g. red or green or…",
		strings.Repeat("名", 20):                         strings.Repeat("名", 10) + "…",
	} {
		if got := Brief(text, 30); got != want {
			t.Errorf("Brief(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	if got := Count(0, "row") + ", " + Count(1, "row") + ", " + Count(2, "row"); got != "0 rows, 1 row, 2 rows" {
		t.Error(got)
	}
}

package yamlfile_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/text/yamlfile"
)

func TestParse(t *testing.T) {
	root, err := yamlfile.Parse("f", []byte("---\n---\r\na: &x 1\r\nb: *x\nc:\n---\n"))
	if err != nil {
		t.Fatal(err)
	}
	if b := yamlfile.Member(root, "b"); b.Line != 4 || yamlfile.Resolve(b).Value != "1" {
		t.Errorf("b is %+v", b)
	}
	if !yamlfile.IsNull(yamlfile.Member(root, "c")) || yamlfile.Member(root, "d") != nil {
		t.Error("c should be null, and d absent")
	}
	if _, err := yamlfile.Parse("f", []byte("# Nothing.\n")); !errors.Is(err, yamlfile.ErrEmpty) {
		t.Errorf("only a comment: %v", err)
	}
}

func TestErrorsHaveAPlaceAndACauseButNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n---\nb: 2":    "f:2: a second YAML document",
		"a: 1\nb: *hunter2":  "f:2: this is not valid YAML (unknown anchor",
		"a:\n\tb: hunter2":   "line 2 is indented with a tab",
		"```yaml\na: 1\n```": "line 1 is a Markdown fence",
		"a:\u00a01\nb: 2":    "line 1 has a no-break space",
	} {
		_, err := yamlfile.Parse("f", []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestFirstIgnoresTheRest(t *testing.T) {
	root, err := yamlfile.First([]byte("a: 1\n---\nb: [\n"))
	if err != nil || yamlfile.Member(root, "a").Value != "1" {
		t.Errorf("got %+v, %v", root, err)
	}
	_, err = yamlfile.First([]byte("a: 1\nb: *gone"))
	if fault, ok := errors.AsType[*yamlfile.SyntaxError](err); !ok || fault.Line != 2 || !strings.Contains(fault.Reason, "gone") {
		t.Errorf("an unknown anchor: %v", err)
	}
}

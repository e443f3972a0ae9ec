package textfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/text/textfile"
)

func TestDecode(t *testing.T) {
	for content, want := range map[string]string{
		"":                                      "",
		"é\r\n":                                 "é\r\n",
		"\uFEFFé":                               "é",
		"\xff\xfea\x00\xe9\x00\x3d\xd8\x00\xde": "aé😀",
		"\xfe\xff\x00a\x00\xe9\xd8\x3d\xde\x00": "aé😀",
		"\xff\xfe" + strings.Repeat("\x16N", 9e4): strings.Repeat("世", 9e4),
	} {
		if got, err := textfile.Decode("f", []byte(content)); err != nil || string(got) != want {
			t.Errorf("%.20q: got %.20q, %v", content, got, err)
		}
	}
}

func TestWhatIsNotTextIsRefusedAtItsLine(t *testing.T) {
	for content, place := range map[string]string{
		"a\nb\ncaf\xe9\n":   "f:3: ",
		"\uFEFFa\n\xe9":     "f:2: ",
		"a\x00\n\x00b\x00":  "f:1: ",
		"\x7fELF\x02\x00\n": "f:1: ",
	} {
		_, err := textfile.Decode("f", []byte(content))
		if !errors.Is(err, textfile.ErrNotText) || !strings.HasPrefix(err.Error(), place) {
			t.Errorf("%q: got %v, want it at %s", content, err, place)
		}
	}
}

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if _, err := textfile.Read(path, 0); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), path+": ") {
		t.Errorf("a missing file: %v", err)
	}
	if err := os.WriteFile(path, []byte("\xff\xfea\x00b\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, limit := range []int64{0, 6} {
		if got, err := textfile.Read(path, limit); err != nil || string(got) != "ab" {
			t.Errorf("limit %d: got %q, %v", limit, got, err)
		}
	}
	if _, err := textfile.Read(path, 5); !errors.Is(err, textfile.ErrTooLarge) || !strings.HasSuffix(err.Error(), "(over 5 bytes)") {
		t.Errorf("limit 5: %v", err)
	}
}

package files_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/system/files"
)

func TestURLAndPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a #1.json")
	u := files.URL(path)
	if text := u.String(); !strings.HasPrefix(text, "file:///") || !strings.HasSuffix(text, "/a%20%231.json") || files.Path(u) != path {
		t.Errorf("got %s, which leads to %s", u, files.Path(u))
	}
}

func TestCauseNamesNoPath(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "gone")
	for _, err := range []error{os.Remove(gone), os.Rename(gone, gone+"2")} {
		if cause := files.Cause(err); !errors.Is(cause, fs.ErrNotExist) || strings.Contains(cause.Error(), "gone") {
			t.Errorf("%v: got %v", err, cause)
		}
	}
}

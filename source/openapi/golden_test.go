package openapi_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/skein-mcp/skein/source/openapi"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

// TestGolden loads the first file of each archive, and compares the graph with
// the last.
func TestGolden(t *testing.T) {
	for name, archive := range archives(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			want := &archive.Files[len(archive.Files)-1]
			t.Chdir(extract(t, archive))
			g := load(t, archive.Files[0].Name, &openapi.Options{BaseURL: nowhere})
			if err := checkInvariants(g); err != nil {
				t.Error(err)
			}
			got := render(g)
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got != string(want.Data) {
				t.Errorf("got:\n%s\nwant:\n%s\nif that is right, run with -update", got, want.Data)
			}
		})
	}
}

// archives returns the golden cases by their absolute paths.
func archives(tb testing.TB) map[string]*txtar.Archive {
	tb.Helper()
	dir, err := filepath.Abs("testdata")
	if err != nil {
		tb.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		tb.Fatal(err)
	}
	found := map[string]*txtar.Archive{}
	for _, entry := range entries {
		if name := filepath.Join(dir, entry.Name()); strings.HasSuffix(name, ".txtar") {
			if found[name], err = txtar.ParseFile(name); err != nil {
				tb.Fatal(err)
			}
		}
	}
	return found
}

func extract(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

// FuzzLoad checks that whatever loads is a valid graph, and the same one twice.
func FuzzLoad(f *testing.F) {
	for _, archive := range archives(f) {
		f.Add(archive.Files[0].Data)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		source := openapi.New("api.yaml", &openapi.Options{Document: append([]byte{}, text...), BaseURL: nowhere})
		g, err := source.Load(t.Context(), quiet)
		if err != nil {
			if strings.Contains(err.Error(), "a bug in Skein") {
				t.Fatal(err)
			}
			return
		}
		if err := checkInvariants(g); err != nil {
			t.Fatal(err)
		}
		if again, err := source.Load(t.Context(), quiet); err != nil || render(again) != render(g) {
			t.Fatalf("a second load differs (error %v)", err)
		}
	})
}

package results

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/caller/access"
)

func TestOnlyARegularFileOfTheProgramsIsLinked(t *testing.T) {
	s := serve(Config{Dir: filepath.Join(t.TempDir(), "made")})
	dir, refusal := s.Dir()
	if refusal != nil {
		t.Fatal(refusal)
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, err := range []error{
		os.WriteFile(in("a.csv"), []byte("a,b"), 0o600), os.Symlink("a.csv", in("link")),
		os.WriteFile(in("huge"), nil, 0o600), os.Truncate(in("huge"), maxLinkedBytes+1),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, trail := WithTrail(access.AsLocal(t.Context()))
	for range 2 { // a program may write a file again
		uri, refusal := s.Link(ctx, "a.csv")
		if file, _ := s.Open(ctx, uri); refusal != nil || !strings.HasPrefix(uri, "file:") || file.MediaType != "text/csv" || string(file.Content) != "a,b" {
			t.Errorf("%s is %+v, %v", uri, file, refusal)
		}
	}
	for _, name := range []string{"link", "huge", "missing", "../made/a.csv", ".", trail.Files()[0].in(named).recordPath()} {
		if uri, refusal := s.Link(ctx, name); refusal == nil || strings.Contains(refusal.Message, dir) {
			t.Errorf("%s gave %q, %v", name, uri, refusal)
		}
	}
}

package program

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

func TestFilesWrittenJustBeforeACallAreNotItsOwn(t *testing.T) {
	dir := t.TempDir()
	write := func(name string) {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 4 * quietEntries {
		write(strconv.Itoa(i))
	}
	changes := findChanges(dir, []string{"mine"})
	write("mine")
	if got := changes.files(); !slices.Equal(got, []string{"mine"}) {
		t.Errorf("got %q", got)
	}
}

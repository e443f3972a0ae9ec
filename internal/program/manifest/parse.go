package manifest

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/textfile"
	"github.com/skein-mcp/skein/internal/text/yamlfile"
)

// ReadFile parses the manifest in a file of at most limit bytes. Zero is no bound.
func ReadFile(path string, limit int64) (*Manifest, error) {
	text, err := textfile.Read(path, limit)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return nil, fmt.Errorf("%w; raise Options.Limits.DescriptionBytes", err)
	case errors.Is(err, textfile.ErrNotText):
		return nil, fmt.Errorf("%w; if it is the program itself, \"skein import %s\" prints its manifest", err, path)
	case err != nil:
		return nil, fmt.Errorf("%w; %s", err, importAdvice)
	}
	return Parse(path, text)
}

const importAdvice = `"skein import PROGRAM" prints a manifest`

// Parse returns the valid manifest in text, with its variables as they are
// written. The error lists every problem, each after name and its line.
func Parse(name string, text []byte) (*Manifest, error) {
	root, err := yamlfile.Parse(name, text)
	if errors.Is(err, yamlfile.ErrEmpty) {
		return nil, fmt.Errorf("%w; %s", err, importAdvice)
	}
	if err != nil {
		return nil, err
	}
	if err := checkVersion(name, root); err != nil {
		return nil, err
	}
	m := &Manifest{}
	d := &decoder{problems: problems{file: name, lines: map[any]int{}}, budget: maxGrowth * len(text)}
	d.decode("the manifest", root, reflect.ValueOf(m).Elem())
	if d.list == nil {
		d.check(m)
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	return m, nil
}

// checkVersion comes first, since the keys of another version would all be unknown.
func checkVersion(name string, root *yaml.Node) error {
	given := yamlfile.Member(root, "version")
	switch {
	case given == nil:
		return fmt.Errorf("%s:%d: a manifest starts with \"version: %d\"; add that, or see what \"skein import PROGRAM\" prints", name, root.Line, Version)
	case given.Value != strconv.Itoa(Version):
		return fmt.Errorf("%s:%d: the manifest has version %q, and this Skein reads version %d; upgrade Skein, or import the program again", name, given.Line, clip.Excerpt(given.Value), Version)
	}
	return nil
}

package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/upstream"
)

// ReadFile parses the manifest in a file of at most limit bytes. Zero is no bound.
func ReadFile(path string, limit int64) (*Manifest, error) {
	content, err := readBounded(path, limit)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("the manifest %s: %w; \"skein import PROGRAM\" prints one", path, err)
	}
	if limit > 0 && int64(len(content)) > limit {
		return nil, fmt.Errorf("the manifest %s is larger than %s; raise Options.Limits.DescriptionBytes", path, diag.Size(limit))
	}
	return Parse(path, content)
}

func readBounded(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // It was only read.
	if limit == 0 {
		return io.ReadAll(f)
	}
	return io.ReadAll(io.LimitReader(f, limit+1))
}

// Parse returns the valid manifest in content, with its variables as they are
// written. The error lists every problem, each after name and its line.
func Parse(name string, content []byte) (*Manifest, error) {
	text, ok := upstream.DecodeText(content, "")
	if !ok {
		return nil, fmt.Errorf("%s is not text, and so not a manifest; if it is the program, \"skein import %[1]s\" prints one", name)
	}
	root, err := document(name, text)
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

func document(name string, text []byte) (root *yaml.Node, err error) {
	defer func() {
		if recover() != nil {
			root, err = nil, fmt.Errorf("%s: the YAML cannot be read; check its syntax", name)
		}
	}()
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var next yaml.Node
		err := documents.Decode(&next)
		if load, ok := errors.AsType[*yaml.LoadError](err); ok {
			return nil, fmt.Errorf("%s:%d: this is not valid YAML (%s); indent with spaces, and put quotes around a value with punctuation in it", name, load.Mark.Line, diag.Clip(load.Message))
		}
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, fmt.Errorf("%s: the file is empty; \"skein import PROGRAM\" prints a manifest", name)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%s: this is not valid YAML; check its syntax", name)
		case len(next.Content) == 0, isNull(next.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("%s:%d: a second YAML document starts here; a manifest describes one program", name, next.Line)
		default:
			root = next.Content[0]
		}
	}
}

// checkVersion comes first, since the keys of another version would all be unknown.
func checkVersion(name string, root *yaml.Node) error {
	for i := 0; root.Kind == yaml.MappingNode && i+1 < len(root.Content); i += 2 {
		if root.Content[i].Value != "version" {
			continue
		}
		if given := root.Content[i+1]; given.Value != fmt.Sprint(Version) {
			return fmt.Errorf("%s:%d: the manifest has version %q, and this Skein reads version %d; upgrade Skein, or import the program again", name, given.Line, diag.Clip(given.Value), Version)
		}
		return nil
	}
	return fmt.Errorf("%s:%d: a manifest starts with \"version: %d\"; \"skein import PROGRAM\" prints one", name, root.Line, Version)
}

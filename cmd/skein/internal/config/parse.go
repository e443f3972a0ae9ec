package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein/internal/upstream"
)

const maxFileBytes = 1 << 20

// parse returns the root of the one YAML document in a file.
func parse(path string) (root *yaml.Node, err error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("the config file %s: %w", path, err)
	}
	defer func() {
		if recover() != nil {
			root, err = nil, fmt.Errorf("%s: the YAML cannot be read; check its syntax", path)
		}
	}()
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, fmt.Errorf("%s: the file is empty; start it with \"version: %d\"", path, version)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(path, err)
		case len(document.Content) == 0, isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("%s:%d: a second YAML document starts here; join the two", path, document.Line)
		default:
			root = document.Content[0]
		}
	}
}

func readText(path string) ([]byte, error) {
	content, err := readBounded(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%w; check --config and SKEIN_CONFIG", err)
	}
	if len(content) > maxFileBytes {
		return nil, errors.New("it is larger than 1 MiB; give an API description with --openapi instead")
	}
	text, ok := upstream.DecodeText(content, "")
	if !ok {
		return nil, errors.New("it is not text; save it as UTF-8, or as UTF-16 with a byte-order mark")
	}
	return text, nil
}

func readBounded(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // It was only read.
	return io.ReadAll(io.LimitReader(f, maxFileBytes+1))
}

// quotedText is where the parser repeats more than a character of the file.
var quotedText = regexp.MustCompile(` ['"` + "`" + `][^ ]{2,}['"` + "`]")

func syntaxError(path string, err error) error {
	const remedy = "indent with spaces, and put quotes around a value that starts with * or has ${…} within brackets"
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: this is not valid YAML; %s", path, remedy)
	}
	return fmt.Errorf("%s:%d: this is not valid YAML (%s); %s", path, load.Mark.Line, quotedText.ReplaceAllString(load.Message, ""), remedy)
}

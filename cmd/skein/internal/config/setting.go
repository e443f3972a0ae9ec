package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/text/yamlfile"
)

// setting returns the items of a key. A list may also be written as its one item.
func (r *reader) setting(s *cmdline.Setting, n *yaml.Node) []string {
	switch {
	case s.Type.Shape == cmdline.OnOff:
		return []string{strconv.FormatBool(r.boolean(s.Name, n))}
	case s.Type.Shape == cmdline.One:
		return r.value(s, "", n)
	case n.Kind != yaml.SequenceNode:
		return r.item(s, n)
	}
	var values []string
	for _, item := range n.Content {
		values = append(values, r.item(s, yamlfile.Resolve(item))...)
	}
	return values
}

// item takes a map too, since "- Name: value" without quotes is one.
func (r *reader) item(s *cmdline.Setting, n *yaml.Node) []string {
	if n.Kind != yaml.MappingNode || s.Type.Separator == "" {
		return r.value(s, "", n)
	}
	var values []string
	for name, value := range r.entries(n) {
		values = append(values, r.value(s, name.Value+s.Type.Separator, value)...)
	}
	return values
}

func (r *reader) value(s *cmdline.Setting, prefix string, n *yaml.Node) []string {
	text, ok := r.text(s.Name, n)
	if !ok {
		return nil
	}
	text = prefix + strings.TrimSpace(text)
	if s.Type.Path != cmdline.NoPath {
		text = r.locate(text)
	}
	if err := s.Type.Check(text); err != nil {
		r.fail(n, "%s: %v", s.Name, err)
	}
	return []string{text}
}

// notAPath matches what may stand in a path's place: a URL, a DSN or a stream.
var notAPath = regexp.MustCompile(`://|^(file|sqlite):|^\w+\s*=|^-$`)

// IsPath reports whether the value of a setting that may be a path is one.
func IsPath(value string) bool { return value != "" && !notAPath.MatchString(value) }

// locate makes a path independent of the working directory.
func (r *reader) locate(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) || !IsPath(path) {
		return path
	}
	return filepath.Join(r.dir, path)
}

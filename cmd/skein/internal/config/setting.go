package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A Kind is the shape of a setting's value.
type Kind uint8

// The kinds of setting. A List may also be written as its one item.
const (
	Text Kind = iota
	Boolean
	List
)

// A Setting is a key that stands for a flag.
type Setting struct {
	Name, Description string
	Kind              Kind

	// Separator, if set, lets a List be written as a map, whose names and values it joins.
	Separator string

	// Path reports that a value is a URL or else a path, relative to the file.
	Path bool

	// PerSource reports that an entry of sources may have the key too.
	PerSource bool

	// Check, if set, judges one value. Its error must not quote the value.
	Check func(string) error
}

func (r *reader) setting(s Setting, n *yaml.Node) []string {
	switch {
	case s.Kind == Boolean:
		value, _ := r.boolean(s.Name, n)
		return []string{strconv.FormatBool(value)}
	case s.Kind == Text:
		return r.value(s, "", n)
	case n.Kind != yaml.SequenceNode:
		return r.item(s, n)
	}
	var values []string
	for _, item := range n.Content {
		values = append(values, r.item(s, resolve(item))...)
	}
	return values
}

// item takes a map too, since "- Name: value" without quotes is one.
func (r *reader) item(s Setting, n *yaml.Node) []string {
	if n.Kind != yaml.MappingNode || s.Separator == "" {
		return r.value(s, "", n)
	}
	var values []string
	for name, value := range r.entries(n) {
		values = append(values, r.value(s, name.Value+s.Separator, value)...)
	}
	return values
}

func (r *reader) value(s Setting, prefix string, n *yaml.Node) []string {
	text, ok := r.text(s.Name, n)
	if !ok {
		return nil
	}
	if text = prefix + strings.TrimSpace(text); s.Path {
		text = r.locate(text)
	}
	if s.Check != nil {
		if err := s.Check(text); err != nil {
			r.fail(n, "%s: %v", s.Name, err)
		}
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

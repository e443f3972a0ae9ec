// Package config reads Skein's configuration file.
//
// Start with [Read]. The caller says which settings there are, and gets their
// values as the text that a flag would take. [Schema] describes the same file in
// JSON Schema. No message quotes a value, since any could be a secret.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/source/openapi"
)

// version is the newest version of the format.
const version = 1

// The keys that are not settings.
const (
	versionKey   = "version"
	pagingKey    = "paging"
	relationsKey = "relations"
	batchesKey   = "batches"
	sourcesKey   = "sources"
	rootKey      = "root"
	envKey       = "env"
)

// refusals answers the keys that a reader could expect to work.
var refusals = map[string]string{
	"bearer-token": "the bearer token has no key; set the variable SKEIN_BEARER_TOKEN",
	"config":       "a config file cannot name another; remove the key",
	"<<":           "merge keys are not supported; write the keys out",
}

// A File is what a configuration file says.
type File struct {
	// Settings holds the values of each setting that the file has, by its name.
	Settings map[string][]string

	Paging    map[string]openapi.Paging
	Relations []skein.RelationRule
	Batches   []skein.Batch

	// Sources are in the order of the file.
	Sources []Source
}

// A reader holds the state of one [Read].
type reader struct {
	dir      string
	getenv   func(string) string
	problems []problem
}

type problem struct {
	line int
	text string
}

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	r.problems = append(r.problems, problem{at.Line, fmt.Sprintf(format, args...)})
}

// Read reads the file at path. The error lists every problem, each with its line.
func Read(path string, settings []Setting, getenv func(string) string) (*File, error) {
	root, err := parse(path)
	if err != nil {
		return nil, err
	}
	r := &reader{dir: filepath.Dir(path), getenv: getenv}
	file := &File{Settings: map[string][]string{}}
	if r.understands(root) {
		r.readFile(root, settings, file)
	}
	if len(r.problems) == 0 {
		return file, nil
	}
	slices.SortStableFunc(r.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for _, p := range slices.Compact(r.problems) {
		errs = append(errs, fmt.Errorf("%s:%d: %s", path, p.line, p.text))
	}
	return nil, errors.Join(errs...)
}

// understands checks the version, and reports whether the rest is worth reading.
func (r *reader) understands(root *yaml.Node) bool {
	if root.Kind != yaml.MappingNode {
		r.fail(root, "the file must be a map of keys; start it with \"version: %d\"", version)
		return false
	}
	if member(root, "info") != nil && (member(root, "openapi") != nil || member(root, "swagger") != nil) {
		r.fail(root, "this is an API description, not a config file; give it with --openapi")
		return false
	}
	given := member(root, versionKey)
	if given == nil {
		r.fail(root, "the version is missing; add \"version: %d\"", version)
		return true
	}
	switch n, err := strconv.Atoi(given.Value); {
	case err == nil && n > version:
		r.fail(given, "the file is version %d, and this Skein reads only version %d; upgrade Skein", n, version)
		return false
	case n != version:
		r.fail(given, "there is no such version; write \"version: %d\"", version)
	}
	return true
}

func (r *reader) readFile(root *yaml.Node, settings []Setting, file *File) {
	keys := []string{versionKey, pagingKey, relationsKey, batchesKey, sourcesKey}
	for _, s := range settings {
		keys = append(keys, s.Name)
	}
	for key, value := range r.known(root, keys, refusals) {
		switch key {
		case versionKey:
		case sourcesKey:
			file.Sources = r.sources(value, settings)
		case pagingKey:
			file.Paging = r.paging(value)
		case relationsKey:
			file.Relations = readList(r, key, value, relationFields)
		case batchesKey:
			file.Batches = readList(r, key, value, batchFields)
		default:
			s := settings[slices.IndexFunc(settings, func(s Setting) bool { return s.Name == key })]
			file.Settings[key] = r.setting(s, value)
		}
	}
}

// underscored returns the other spelling of a key.
func underscored(key string) string { return strings.ReplaceAll(key, "-", "_") }

// Package config reads Skein's configuration file.
//
// Start with [Read]. The caller gives the table of settings, and gets their
// values as the text that a flag would take. No message quotes a value, since any
// could be a secret. A test writes the file's JSON Schema from the same tables.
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
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/text/textfile"
	"github.com/skein-mcp/skein/internal/text/yamlfile"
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

const maxFileBytes = 1 << 20

// A File is what a configuration file says.
type File struct {
	Settings  cmdline.Layer
	Paging    map[string]openapi.Paging
	Relations []skein.RelationRule
	Batches   []skein.Batch

	// Sources are in the order of the file.
	Sources []Source
}

// A reader holds the state of one [Read].
type reader struct {
	table    cmdline.Table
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
func Read(path string, table cmdline.Table, getenv func(string) string) (*File, error) {
	root, err := parse(path)
	if err != nil {
		return nil, err
	}
	r := &reader{table: table, dir: filepath.Dir(path), getenv: getenv}
	file := &File{Settings: cmdline.Layer{}}
	if r.understands(root) {
		r.readFile(root, file)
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

func parse(path string) (*yaml.Node, error) {
	text, err := textfile.Read(path, maxFileBytes)
	switch {
	case errors.Is(err, textfile.ErrNotText):
		return nil, err
	case errors.Is(err, textfile.ErrTooLarge):
		return nil, fmt.Errorf("%w; give an API description with --openapi instead", err)
	case err != nil:
		return nil, fmt.Errorf("%w; check --config and SKEIN_CONFIG", err)
	}
	root, err := yamlfile.Parse(path, text)
	if errors.Is(err, yamlfile.ErrEmpty) {
		return nil, fmt.Errorf("%w; start it with \"version: %d\"", err, version)
	}
	return root, err
}

// understands checks the version, and reports whether the rest is worth reading.
func (r *reader) understands(root *yaml.Node) bool {
	if root.Kind != yaml.MappingNode {
		r.fail(root, "the file must be a map of keys; start it with \"version: %d\"", version)
		return false
	}
	if yamlfile.Member(root, "info") != nil && (yamlfile.Member(root, "openapi") != nil || yamlfile.Member(root, "swagger") != nil) {
		r.fail(root, "this is an API description, not a config file; give it with --openapi")
		return false
	}
	given := yamlfile.Member(root, versionKey)
	if given == nil {
		r.fail(root, "the version is missing; add \"version: %d\"", version)
		return true
	}
	switch n, err := strconv.Atoi(yamlfile.Resolve(given).Value); {
	case err == nil && n > version:
		r.fail(given, "the file is version %d, and this Skein reads only version %d; upgrade Skein", n, version)
		return false
	case n != version:
		r.fail(given, "there is no such version; write \"version: %d\"", version)
	}
	return true
}

func (r *reader) readFile(root *yaml.Node, file *File) {
	keys := append([]string{versionKey, pagingKey, relationsKey, batchesKey, sourcesKey}, r.table.Where(hasKey).Names()...)
	for key, value := range r.known(root, keys, r.refusal) {
		switch key {
		case versionKey:
		case sourcesKey:
			file.Sources = r.sources(value)
		case pagingKey:
			file.Paging = r.paging(value)
		case relationsKey:
			file.Relations = readList(r, key, value, relationFields)
		case batchesKey:
			file.Batches = readList(r, key, value, batchFields)
		default:
			file.Settings[key] = r.setting(r.table.Find(key), value)
		}
	}
}

func hasKey(s cmdline.Setting) bool { return !s.Secret && s.Scope != cmdline.NoKey }

// refusal answers a key that a reader could expect to work. It is empty for any other.
func (r *reader) refusal(key string) string {
	s := r.table.Find(key)
	switch {
	case s == nil || hasKey(*s):
		return ""
	case s.Secret:
		return key + " has no key; set the variable " + s.Variable()
	}
	return key + " has no key; give --" + key + " or set " + s.Variable()
}

// underscored returns the other spelling of a key.
func underscored(key string) string { return strings.ReplaceAll(key, "-", "_") }

package program

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/program/manifest"
)

// A spelling is a [manifest.Spelling], compiled.
type spelling struct {
	pattern *regexp.Regexp
	refuse  string
}

// spell returns the spelling that a value has, or nil, and the local path in it.
func spell(spellings []spelling, value string) (s *spelling, path string, local bool) {
	for i := range spellings {
		s = &spellings[i]
		match := s.pattern.FindStringSubmatch(value)
		if match == nil {
			continue
		}
		for group, name := range s.pattern.SubexpNames() {
			if name == "path" {
				path, local = path+match[group], true
			}
		}
		return s, path, local
	}
	return nil, "", false
}

// A fence holds the paths of one call to the output directory. A value goes to the
// program as it is, so it must stay inside however the program may read it.
type fence struct {
	place
	program *program

	// named lists what the call's paths resolve to, relative to the directory.
	named []string

	// checked spares a repeated path, and bounds the work on a call.
	checked map[string]string
}

const (
	longestPath = 4096
	mostPaths   = 20_000
	stayInside  = "Give a path inside the output directory, relative to it, such as reports/a.txt."
)

func (f *fence) confine(p *param, value string) *graph.Error {
	if value == "" && p.path == manifest.WholePath {
		return p.refuse(value, "a path cannot be empty", "Omit it, or give . for the output directory.")
	}
	items := []string{value}
	if p.Split && strings.ContainsAny(value, `,"`) { // for a program that splits and knows no quoting
		items = append(items, strings.Split(strings.ReplaceAll(value, `"`, ""), ",")...)
	}
	for _, item := range items {
		for _, path := range pathsIn(item, p.path) {
			if cause := f.admit(path); cause != "" {
				return p.refuse(value, cause, stayInside)
			}
		}
	}
	for _, item := range items {
		if err := p.checkNamesNoHost(item, f.program.spellings); err != nil {
			return err
		}
	}
	return nil
}

// pathsIn returns the parts of a value that name files.
func pathsIn(value string, where manifest.Path) []string {
	_, afterKey, keyed := strings.Cut(value, "=")
	switch where {
	case manifest.WholePath:
		return []string{value}
	case manifest.KeyPath:
		if keyed {
			return []string{afterKey}
		}
		return []string{value}
	case manifest.AtPath, manifest.KeyAtPath:
		if path, ok := strings.CutPrefix(strings.TrimSpace(value), "@"); ok {
			return []string{path}
		}
		if _, path, ok := strings.Cut(value, "=@"); ok && where == manifest.KeyAtPath {
			return []string{path}
		}
	}
	if where != manifest.NotPath && hasScheme(value, "file:/") {
		return []string{value}
	}
	return nil
}

func hasScheme(value, scheme string) bool {
	return len(value) >= len(scheme) && strings.EqualFold(value[:len(scheme)], scheme)
}

// admit returns why a path cannot be passed, or "".
func (f *fence) admit(value string) string {
	if len(value) > longestPath {
		return "it is too long for a path"
	}
	s, path, local := spell(f.program.spellings, value)
	switch {
	case s != nil && s.refuse != "":
		return s.refuse
	case s != nil:
	case hasScheme(value, "http://"), hasScheme(value, "https://"):
	case hasScheme(value, "file:"):
		u, err := url.Parse(value)
		if err != nil || u.Opaque != "" || u.Host != "" || strings.ContainsAny(value, "?#") {
			return "it is not a plain file:///PATH"
		}
		// Not every program decodes it.
		if cause := f.admitReadings(strings.TrimPrefix(value[len("file:"):], "//")); cause != "" {
			return cause
		}
		path, local = u.Path, true
	default:
		return f.admitReadings(value)
	}
	// The spelling may not apply to this parameter.
	if _, cause := f.check(value); cause != "" || !local {
		return cause
	}
	return f.admitReadings(path)
}

// admitReadings checks a path as it is, with variables expanded, and in the pieces
// that a program may cut it into, as in local:/etc or type=x,dest=/etc.
func (f *fence) admitReadings(path string) string {
	name, cause := f.check(path)
	if cause != "" {
		return cause
	}
	f.named = append(f.named, name)
	readings := []string{f.relative(path)}
	if strings.Contains(path, "$") {
		readings = append(readings, f.relative(os.Expand(path, f.program.getenv)))
	}
	for _, reading := range slices.Clone(readings) {
		for piece := range strings.FieldsFuncSeq(reading, func(r rune) bool { return strings.ContainsRune(":=,;#\r\n", r) }) {
			readings = append(readings, strings.Trim(piece, "@<\"' \t"))
		}
	}
	for _, reading := range readings {
		if _, cause := f.check(reading); cause != "" {
			return "the program could read a path in it, and " + cause
		}
	}
	return ""
}

func (f *fence) check(path string) (name, cause string) {
	if name, ok := f.checked[path]; ok {
		return name, ""
	}
	if len(f.checked) >= mostPaths {
		return "", "the call names too many paths"
	}
	name, err := f.inside(path)
	if err != nil {
		return "", err.Error()
	}
	f.checked[path] = name
	return name, ""
}

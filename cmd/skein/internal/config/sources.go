package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein/source/openapi"
)

// A Source is an entry of sources.
type Source struct {
	// Name is a GraphQL name. Line is where the file has it.
	Name string
	Line int

	Root     bool
	Settings map[string][]string
	Paging   map[string]openapi.Paging

	// Env holds all the variables that the source's security schemes can read.
	Env map[string]string
}

// sourceKinds are the keys that say what a source is. It has exactly one.
var sourceKinds = []string{"openapi", "graphql", "cli", "sql", "demo"}

var (
	sourceName     = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
	schemeVariable = regexp.MustCompile(`^SKEIN_AUTH_[A-Z0-9_]+$`)
)

func (r *reader) sources(n *yaml.Node, settings []Setting) []Source {
	if n.Kind != yaml.MappingNode {
		r.fail(n, "%s must be a map from a name to a source, as in \"shop: {openapi: shop.yaml}\"", sourcesKey)
		return nil
	}
	var sources []Source
	for key, value := range r.entries(n) {
		s := Source{Name: underscored(key.Value), Line: key.Line, Settings: map[string][]string{}}
		twin := slices.IndexFunc(sources, func(other Source) bool { return other.Name == s.Name })
		switch {
		case !sourceName.MatchString(key.Value):
			r.fail(key, "this cannot name a source; start with a letter, and use letters, digits and underscores")
		case twin >= 0:
			r.fail(key, "the source on line %d has this name in GraphQL too; rename one", sources[twin].Line)
		case value.Kind != yaml.MappingNode:
			r.fail(key, "a source must be a map; give it the key openapi, graphql, cli or sql")
		default:
			r.source(value, settings, &s)
			sources = append(sources, s)
		}
	}
	return sources
}

func (r *reader) source(n *yaml.Node, settings []Setting, source *Source) {
	keys, own, refused := []string{rootKey, envKey, pagingKey}, map[string]Setting{}, maps.Clone(refusals)
	shared := []string{relationsKey, batchesKey}
	for _, s := range settings {
		if s.PerSource {
			keys, own[s.Name] = append(keys, s.Name), s
		} else {
			shared = append(shared, s.Name)
		}
	}
	for _, key := range shared {
		refused[key] = key + " is the same for all sources; move it to the top level"
	}
	for key, value := range r.known(n, keys, refused) {
		switch key {
		case rootKey:
			source.Root, _ = r.boolean(key, value)
		case envKey:
			source.Env = r.env(value)
		case pagingKey:
			source.Paging = r.paging(value)
		default:
			source.Settings[key] = r.setting(own[key], value)
		}
	}
	kinds := slices.DeleteFunc(slices.Clone(sourceKinds), func(kind string) bool { return member(n, kind) == nil })
	if len(kinds) != 1 {
		r.fail(n, "the source %s needs exactly one of the keys %s", source.Name, strings.Join(sourceKinds, ", "))
	}
}

func (r *reader) env(n *yaml.Node) map[string]string {
	const example = "SKEIN_AUTH_API_KEY: ${SHOP_KEY}"
	if n.Kind != yaml.MappingNode {
		r.fail(n, "%s must be a map, as in %q", envKey, example)
		return nil
	}
	env := map[string]string{}
	for key, value := range r.entries(n) {
		if !schemeVariable.MatchString(key.Value) {
			r.fail(key, "%s takes only the variables of security schemes, as in %q", envKey, example)
			continue
		}
		env[key.Value], _ = r.text(key.Value, value)
	}
	return env
}

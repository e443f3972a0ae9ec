package openapi

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/upstream"
	"github.com/skein-mcp/skein/source/openapi/internal/wire"
)

var (
	placeholderPattern = lazy.Regexp(`\{[^{}]+\}`)

	// queryExpansion matches the {?page,size} of a URI template.
	queryExpansion = lazy.Regexp(`\{[?&][^{}]*\}`)

	// colonSegment matches the :id of a router, with any constraint or extension: :id(\d+), :id.json.
	colonSegment = lazy.Regexp(`^:([\pL_][\pL\d_-]*)(?:\(.*\))?(\.\w+)?$`)
)

// withBraces rewrites /orders/:id as /orders/{id}. A colon within a segment stays.
func withBraces(path string) string {
	if !strings.Contains(path, "/:") {
		return path
	}
	end := strings.IndexAny(path+"#", "?#")
	segments := strings.Split(path[:end], "/")
	for i, segment := range segments {
		segments[i] = colonSegment().ReplaceAllString(segment, "{$1}$2")
	}
	return strings.Join(segments, "/") + path[end:]
}

// placeParameters sets the endpoint's path, and returns the parameters that go
// with it: one for each placeholder, and the rest of those that are declared.
func (l *loader) placeParameters(r *route, endpoint *wire.Endpoint, declared []parameter) []parameter {
	parameters := slices.DeleteFunc(slices.Clone(declared), func(p parameter) bool { return p.in == inBody || p.in == inForm })
	endpoint.Path, parameters = expandQuery(r.template, parameters)
	sent, _, _ := strings.Cut(endpoint.Path, "#")
	path, query, _ := strings.Cut(sent, "?")
	var undeclared []parameter
	for _, at := range placeholderPattern().FindAllStringIndex(sent, -1) {
		placeholder := sent[at[0]+1 : at[1]-1]
		isFilled := func(p parameter) bool { return p.placeholder == placeholder }
		if slices.ContainsFunc(parameters, isFilled) || slices.ContainsFunc(undeclared, isFilled) {
			continue
		}
		if i := findParameter(parameters, placeholder, at[0] > len(path)); i >= 0 {
			parameters[i].placeholder = placeholder
		} else {
			undeclared = append(undeclared, parameter{name: bareName(placeholder), in: wire.InPath, placeholder: placeholder})
		}
	}
	return append(undeclared, slices.DeleteFunc(parameters, func(p parameter) bool {
		if p.placeholder == "" && p.in == wire.InPath {
			l.doc.Warnf(p.node, "the path parameter %q is left out of %s, which has no {%[1]s}", p.name, r.origin())
			return true
		}
		fixed, _ := upstream.Param(query, p.name) // The path's own query may give it a value.
		return p.placeholder == "" && p.in == wire.InQuery && fixed != ""
	})...)
}

// expandQuery takes each {?a,b} out of a path, and declares a and b.
func expandQuery(path string, parameters []parameter) (string, []parameter) {
	if !strings.ContainsAny(path, "?&") {
		return path, parameters
	}
	return queryExpansion().ReplaceAllStringFunc(path, func(expansion string) string {
		for name := range strings.SplitSeq(expansion[2:len(expansion)-1], ",") {
			name = bareName(name)
			if name != "" && !slices.ContainsFunc(parameters, func(p parameter) bool { return p.in == wire.InQuery && p.name == name }) {
				parameters = append(parameters, parameter{name: name, in: wire.InQuery})
			}
		}
		return ""
	}), parameters
}

// findParameter returns the index of the parameter that a placeholder stands
// for, or -1. Failing its exact name, one that is spelled nearly like it does.
func findParameter(parameters []parameter, placeholder string, inQuery bool) int {
	for _, matches := range []func(parameter) bool{
		func(p parameter) bool { return p.in == wire.InPath && p.name == placeholder },
		func(p parameter) bool { return p.in == wire.InQuery && p.name == placeholder && inQuery },
		func(p parameter) bool { return p.in == wire.InPath && strings.EqualFold(p.name, bareName(placeholder)) },
	} {
		if i := slices.IndexFunc(parameters, func(p parameter) bool { return p.placeholder == "" && matches(p) }); i >= 0 {
			return i
		}
	}
	return -1
}

// bareName drops what routers add to a name: {key+}, {*rest}, {id:[0-9]+}.
func bareName(placeholder string) string {
	name, _, _ := strings.Cut(placeholder, ":")
	name, _, _ = strings.Cut(name, "=")
	if name = strings.Trim(name, "+* "); name != "" {
		return name
	}
	return placeholder
}

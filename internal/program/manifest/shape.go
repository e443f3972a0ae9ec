package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/text/names"
)

// Result returns the type of what the command prints, whose objects are named
// after name. With Lines it is a list, whether or not the shape is written as one.
func (j *JSON) Result(name string) (*graph.Type, error) {
	t := j.Type
	if t == nil && strings.TrimSpace(j.Shape) == "" {
		return graph.JSON, nil
	}
	if t == nil {
		p := &shapeParser{tokens: shapeToken().FindAllString(j.Shape, -1)}
		var err error
		if t, err = p.parse(name, 0); err != nil {
			return nil, err
		}
		if len(p.tokens) > 0 {
			return nil, unexpected(p.tokens[0], "the end")
		}
	}
	t = t.Nullable()
	if j.Lines && t.Kind != graph.List && t != graph.JSON {
		t = graph.ListOf(t)
	}
	return t, nil
}

// shapeToken passes over commas, as GraphQL does, and over exclamation marks,
// since a program's output is believed over its manifest.
var shapeToken = lazy.Regexp(`"(?:[^"\\]|\\.)*"|[\[\]{}:"]|[^\s\[\]{}:,!"]+`)

var scalars = []*graph.Type{
	graph.String, graph.Int, graph.Float, graph.Boolean, graph.ID, graph.JSON,
	graph.DateTime, graph.Date, graph.Time, graph.UUID, graph.Decimal,
}

type shapeParser struct{ tokens []string }

func (p *shapeParser) next() string {
	if len(p.tokens) == 0 {
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func unexpected(token, wanted string) error {
	if token == "" {
		return fmt.Errorf("it ends where %s should be", wanted)
	}
	return fmt.Errorf("it has %q where %s should be", clip.Excerpt(token), wanted)
}

func (p *shapeParser) parse(name string, depth int) (*graph.Type, error) {
	const deepest = 32
	token := p.next()
	switch {
	case depth > deepest:
		return nil, errors.New("it is nested too deeply; write JSON for the inner part")
	case token == "{":
		return p.object(name, depth)
	case token == "[":
		item, err := p.parse(name, depth+1)
		if err != nil {
			return nil, err
		}
		if token := p.next(); token != "]" {
			return nil, unexpected(token, "]")
		}
		return graph.ListOf(item), nil
	}
	if i := slices.IndexFunc(scalars, func(t *graph.Type) bool { return t.Name == token }); i >= 0 {
		return scalars[i], nil
	}
	return nil, unexpected(token, "a type (String, Int, Float, Boolean, ID, JSON, DateTime, Date, Time, UUID, Decimal, […] or {…})")
}

func (p *shapeParser) object(name string, depth int) (*graph.Type, error) {
	t := &graph.Type{Kind: graph.Object, Name: names.Pascal(name), ID: name, Derived: true}
	seen := map[string]bool{}
	for key := p.next(); key != "}"; key = p.next() {
		if slices.Contains([]string{"", "[", "]", "{", ":", `"`}, key) {
			return nil, unexpected(key, "a field's name or }")
		}
		plain, err := strconv.Unquote(key)
		if err == nil && key[0] == '"' {
			key = plain
		}
		if seen[key] {
			return nil, fmt.Errorf("it has the field %q twice; keep one", clip.Excerpt(key))
		}
		seen[key] = true
		if token := p.next(); token != ":" {
			return nil, unexpected(token, "the colon after "+clip.Excerpt(key))
		}
		of, err := p.parse(name+"."+key, depth+1)
		if err != nil {
			return nil, err
		}
		t.Fields = append(t.Fields, &graph.Field{Name: key, Type: of})
	}
	if t.Fields == nil {
		return graph.JSON, nil
	}
	return t, nil
}

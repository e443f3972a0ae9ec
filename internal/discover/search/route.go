package search

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// A route is where an operation sits: the segments of its path or, if its
// source has no paths, its domains and its name.
type route []segment

// A segment is literal text, or the name of a parameter.
type segment struct {
	text      string
	parameter bool
}

var version = lazy.Regexp(`^(?i:api|rest|v?\d[\w.-]*)$`)

func routeOf(op *schema.Operation) route {
	path := op.Def.Path
	if path == "" {
		path = strings.ReplaceAll(op.Address, ".", "/")
	}
	r := make(route, 0, strings.Count(path, "/")+1)
	for part := range strings.SplitSeq(path, "/") {
		if len(r) == 0 && version().MatchString(part) {
			continue
		}
		if name, ok := strings.CutPrefix(part, ":"); ok {
			part = "{" + name + "}"
		}
		for part != "" {
			literal, rest, _ := strings.Cut(part, "{")
			name, rest, _ := strings.Cut(rest, "}")
			if strings.Trim(literal, ".,:;=()'") != "" {
				r = append(r, segment{text: literal})
			}
			if name != "" {
				r = append(r, segment{text: name, parameter: true})
			}
			part = rest
		}
	}
	return r
}

// indexOf returns the place of an argument in the route, or -1.
func (r route) indexOf(arg *schema.Field) int {
	return slices.Index(r, segment{text: arg.Wire, parameter: true})
}

func (r route) has(arg *schema.Field) bool { return r.indexOf(arg) >= 0 }

// picksOne reports whether the route ends in a parameter, such as an id.
func (r route) picksOne() bool { return len(r) > 0 && r[len(r)-1].parameter }

// head returns the last literal segment, which names what the route leads to.
func (r route) head() string {
	for _, s := range slices.Backward(r) {
		if !s.parameter {
			return s.text
		}
	}
	return ""
}

// shape spells the route without the names of its parameters.
func (r route) shape() string {
	var b strings.Builder
	for _, s := range r {
		b.WriteByte('/')
		if !s.parameter {
			b.WriteString(s.text)
		}
	}
	return b.String()
}

// isOfCaller reports whether the route is to something of the caller's own.
func (r route) isOfCaller() bool {
	for i, s := range r {
		switch {
		case s.parameter:
		case isOneOf(s.text, "me my self myself mine"):
			return true
		case i == 0 && (s.text == "user" || s.text == "account") && (len(r) == 1 || !r[1].parameter):
			return true
		}
	}
	return false
}

// wrapped returns the field that holds the records if t is only an envelope for
// them, such as a page.
func wrapped(t *schema.Type) *schema.Field {
	const envelopeFields = 10
	if len(t.Fields) > envelopeFields {
		return nil
	}
	var objects []*schema.Field
	for _, f := range t.Fields {
		if !f.Type.Named().IsComposite() {
			continue
		}
		if isList(f.Type) {
			return f
		}
		objects = append(objects, f)
	}
	if len(objects) == 1 && len(t.Fields) <= 2 {
		return objects[0]
	}
	return nil
}

func isList(t *schema.Type) bool { return t.Nullable().Kind == graph.List }

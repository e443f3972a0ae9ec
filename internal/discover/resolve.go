package discover

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

const (
	// rootName asks for the top of the tree of domains.
	rootName = "Query"

	// typePrefix picks a type that shares its name with a domain.
	typePrefix = "type:"
)

// A target is what one name asks for: a domain, an operation, a type, one field
// of a type or argument of an operation, or a topic.
type target struct {
	domain    *schema.Domain
	operation *schema.Operation
	typ       *schema.Type
	field     *schema.Field
	topic     *topic

	// name asks for the target, and page counts from zero.
	name string
	page int
}

// resolve returns what a name asks for. "name/2" is the second page of name.
func (g *Guide) resolve(name string) (target, bool) {
	page := 0
	if before, after, ok := strings.Cut(name, "/"); ok {
		if n, err := strconv.Atoi(after); err == nil && n > 0 {
			name, page = before, n-1
		}
	}
	t, ok := g.lookUp(name)
	t.name, t.page = name, page
	return t, ok
}

func (g *Guide) lookUp(name string) (target, bool) {
	s := g.schema
	if d := s.Domain(name); d != nil {
		return target{domain: d}, true
	}
	if strings.HasPrefix(name, "@") {
		return target{topic: cmp.Or(g.topicNamed(name), g.everyTopic())}, true
	}
	if op := s.Operation(name); op != nil {
		return target{operation: op}, true
	}
	if t := s.Type(strings.TrimPrefix(name, typePrefix)); t != nil {
		if t.Domain != nil {
			return target{domain: t.Domain}, true
		}
		return target{typ: t}, true
	}
	if ops := g.operationsCalled(name); len(ops) == 1 {
		return target{operation: ops[0]}, true
	}
	if t := g.typeCalled(name); t != nil {
		return target{typ: t}, true
	}
	if t := g.topicNamed(name); t != nil {
		return target{topic: t}, true
	}
	return g.lookUpMember(name)
}

// typeCalled returns the type with a name, which may lack its source's prefix, or nil. Unlike a
// document, it makes no exception for the name of a withheld type, which would give that away.
func (g *Guide) typeCalled(name string) *schema.Type {
	name = strings.TrimPrefix(name, typePrefix)
	t := g.schema.Type(name)
	if prefixed := g.schema.PrefixedTypes(name); t == nil && len(prefixed) == 1 {
		return prefixed[0]
	}
	return t
}

// lookUpMember resolves a name such as "Post.title" or "posts.get_post.id".
func (g *Guide) lookUpMember(name string) (target, bool) {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return target{}, false
	}
	owner, member := name[:dot], name[dot+1:]
	var fields []*schema.Field
	if op := g.schema.Operation(owner); op != nil {
		fields = op.Field.Args
	} else if t := g.typeCalled(owner); t != nil {
		fields = t.AllFields()
	}
	i := slices.IndexFunc(fields, func(f *schema.Field) bool { return f.Name == member })
	switch {
	case i < 0:
		return target{}, false
	case fields[i].Operation != nil && fields[i].Relation == nil:
		return target{operation: fields[i].Operation}, true
	case fields[i].Type.Domain != nil:
		return target{domain: fields[i].Type.Domain}, true
	default:
		return target{field: fields[i]}, true
	}
}

func (g *Guide) operationsCalled(name string) []*schema.Operation {
	var ops []*schema.Operation
	for _, op := range g.schema.Operations {
		if op.Field.Name == name {
			ops = append(ops, op)
		}
	}
	return ops
}

// nameOf returns the name that asks for a type.
func (g *Guide) nameOf(t *schema.Type) string {
	if g.schema.Domain(t.Name) != nil || g.schema.Operation(t.Name) != nil {
		return typePrefix + t.Name
	}
	return t.Name
}

// unknown explains a name that means nothing.
func (g *Guide) unknown(name string) string {
	if g.schema.IsInAbsentSource(name) {
		return clip.Excerpt(name) + " belongs to a source that is down; try again later."
	}
	if g.schema.Gated(name) {
		return name + " is for writes that this server does not allow."
	}
	var near []string
	for _, op := range g.operationsCalled(name[strings.LastIndexByte(name, '.')+1:]) {
		near = append(near, op.Address)
	}
	for _, t := range g.schema.PrefixedTypes(strings.TrimPrefix(name, typePrefix)) {
		near = append(near, g.nameOf(t))
	}
	if len(near) == 0 {
		near = suggest.Near(name, g.everyName())
	}
	return strings.TrimSpace("Nothing is named " + clip.Excerpt(name) + ". " + suggest.Question(near[:min(len(near), 5)]))
}

func (g *Guide) everyName() []string {
	var names []string
	var domains func(d *schema.Domain)
	domains = func(d *schema.Domain) {
		for _, child := range d.Children {
			names = append(names, child.Address)
			domains(child)
		}
	}
	domains(g.schema.Root)
	for _, op := range g.schema.Operations {
		names = append(names, op.Address)
	}
	for _, t := range g.schema.Types {
		if t.Domain == nil && !t.Specified() {
			names = append(names, g.nameOf(t))
		}
	}
	return names
}

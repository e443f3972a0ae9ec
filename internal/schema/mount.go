package schema

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// A Mount is what one graph has of its own: a name and a policy.
type Mount struct {
	Name string

	// Root keeps the name out of the graph's addresses and types.
	Root bool

	// Policy applies beside the schema's, whose AllowWrite it replaces. Its globs
	// see addresses without the name.
	Policy Policy
}

// prefix returns the domain that the graph goes under, or "". m may be nil.
func (m *Mount) prefix() string {
	if m == nil || m.Root {
		return ""
	}
	return m.Name
}

// within returns the path of a domain of the graph.
func (m *Mount) within(path []string) []string {
	if m.prefix() == "" {
		return path
	}
	return append([]string{m.Name}, path...)
}

// about says which source a remark is about.
func (m *Mount) about(text string) string {
	if m == nil {
		return text
	}
	return "source " + m.Name + ": " + text
}

// alone returns the operation as its mount's policy sees it.
func (op *placed) alone() *placed {
	local := *op
	local.lenses = op.lenses[min(1, len(op.lenses)):]
	if op.mount.prefix() != "" {
		_, local.address, _ = strings.Cut(op.address, ".")
	}
	return &local
}

// alone returns the operations of a mounted graph as its policy sees them.
func (l *layout) alone(g *graph.Graph) []*placed {
	var own []*placed
	for _, op := range l.ops {
		if op.graph == g {
			own = append(own, op.alone())
		}
	}
	return own
}

// checkGlobs checks the globs of the schema's policy and of each mount's.
func (p *Policy) checkGlobs(graphs []*graph.Graph, l *layout) error {
	errs := []error{p.check(l.ops, l.absent)}
	taken := map[string]bool{}
	for _, g := range graphs {
		m := p.Mounts[g]
		if m == nil {
			continue
		}
		if !names.IsLegal(m.Name) && names.Pascal(m.Name) == "" || taken[names.Legal(m.Name)] {
			errs = append(errs, fmt.Errorf("the source name %q is empty or is used twice; give each source its own", m.Name))
		}
		taken[names.Legal(m.Name)] = true
		if err := m.Policy.check(l.alone(g), nil); err != nil && !g.Absent {
			errs = append(errs, fmt.Errorf("source %s: %w", m.Name, err))
		}
	}
	return errors.Join(errs...)
}

// A verdict is what the policies make of one operation.
type verdict struct {
	effect graph.Effect

	// filtered and gated say why it is withheld, if it is.
	filtered, gated string
}

// judge applies the schema's policy and the mount's. Either can withhold.
func (p *Policy) judge(op *placed) verdict {
	v := verdict{effect: p.effect(op), filtered: p.filter(op)}
	if op.mount == nil {
		v.gated = p.gate(op)
		return v
	}
	own, local := &op.mount.Policy, op.alone()
	if marked := own.effect(local); op.firstMatch(p.MarkWrite) == "" && (marked != op.def.Effect || local.firstMatch(own.MarkWrite) != "") {
		v.effect = marked
	}
	v.filtered = cmp.Or(v.filtered, own.filter(local))
	v.gated = cmp.Or(own.gate(local), (&Policy{AllowWrite: true, WriteInclude: p.WriteInclude}).gate(op))
	return v
}

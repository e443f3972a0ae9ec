package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// Policy says which operations are exposed. The zero value exposes every read.
//
// A glob matches an address or, if it starts with a slash, a path. A star in
// it matches any run of characters. Those of Include, Exclude and WriteInclude
// also match subjects: see [graph.Subject].
type Policy struct {
	Include, Exclude []string

	// AllowWrite exposes writes: all of them, or those that WriteInclude
	// matches if it is not empty.
	AllowWrite   bool
	WriteInclude []string

	// MarkRead and MarkWrite override effects. MarkWrite wins.
	MarkRead, MarkWrite []string

	// Reveal lifts the masks of operations, subjects and fields.
	Reveal []string

	Relations []RelationRule
	Batches   []BatchRule

	// Scopes are all the scope rules, which are checked. Unmet are those to apply.
	Scopes, Unmet []ScopeRule

	// Mounts has the graphs that have a name or a policy of their own.
	Mounts map[*graph.Graph]*Mount

	// Own, if set, holds Skein's own reads, which go under [OwnDomain].
	Own *graph.Graph
}

// Clone returns a policy that shares no list with p, so can be kept.
func (p *Policy) Clone() Policy {
	c := *p
	for _, globs := range []*[]string{&c.Include, &c.Exclude, &c.WriteInclude, &c.MarkRead, &c.MarkWrite, &c.Reveal} {
		*globs = slices.Clone(*globs)
	}
	c.Relations, c.Batches, c.Scopes, c.Mounts = slices.Clone(p.Relations), slices.Clone(p.Batches), slices.Clone(p.Scopes), maps.Clone(p.Mounts)
	for i, rule := range c.Relations {
		c.Relations[i].Args = maps.Clone(rule.Args)
	}
	for i, rule := range c.Scopes {
		c.Scopes[i].Scopes = slices.Clone(rule.Scopes)
	}
	for g, m := range c.Mounts {
		c.Mounts[g] = &Mount{Name: m.Name, Root: m.Root, Policy: m.Policy.Clone()}
	}
	return c
}

// effect returns what the operation counts as.
func (p *Policy) effect(op *placed) graph.Effect {
	declared := op.def.Effect
	switch {
	case op.firstMatch(p.MarkWrite) != "":
		if declared == graph.Read {
			return graph.Write
		}
	case declared == graph.Destructive && op.def.WriteSign == "":
		// A path has several methods, and a glob is meant for the one that reads.
		if slices.Contains(p.MarkRead, op.address) {
			return graph.Read
		}
	case op.firstMatch(p.MarkRead) != "":
		return graph.Read
	}
	return declared
}

// filter returns why the filters leave the operation out, or "".
func (p *Policy) filter(op *placed) string {
	if glob := op.firstMatch(p.Exclude); glob != "" {
		return fmt.Sprintf("excluded by %q", glob)
	}
	if len(p.Include) > 0 && op.firstMatch(p.Include) == "" && !op.lens().includes(op.def) {
		return "matches no Options.Include"
	}
	return op.lens().hides(op.def.Subjects)
}

// gate returns why a write is withheld, or "".
func (p *Policy) gate(op *placed) string {
	switch {
	case !p.AllowWrite:
		return "writes are off"
	case len(p.WriteInclude) > 0 && op.firstMatch(p.WriteInclude) == "":
		if ok, _ := op.lens().letsWrite(op.def); !ok {
			return "matches no Options.WriteInclude"
		}
	}
	return ""
}

// check refuses globs that match nothing, so that a typo cannot fail open.
func (p *Policy) check(ops []*placed, missing absent) error {
	var errs []error
	subjects := subjectNames(ops)
	for _, list := range []struct {
		flag            string
		globs, subjects []string
	}{
		{"Options.Include", p.Include, subjects}, {"Options.Exclude", p.Exclude, subjects}, {"Options.WriteInclude", p.WriteInclude, subjects},
		{"Options.MarkRead", p.MarkRead, nil}, {"Options.MarkWrite", p.MarkWrite, nil},
	} {
		what := "operation"
		if len(list.subjects) > 0 {
			what = "operation, table or column"
		}
		for _, glob := range list.globs {
			if !missing.mayMatch(glob) && !matchesAny(glob, ops, list.subjects) {
				errs = append(errs, fmt.Errorf("%s %q matches no %s; %s", list.flag, glob, what, globAdvice(glob, ops, list.subjects)))
			}
		}
	}
	return errors.Join(errs...)
}

func matchesAny(glob string, ops []*placed, others []string) bool {
	return slices.ContainsFunc(ops, func(op *placed) bool { return op.matches(glob) }) ||
		slices.ContainsFunc(others, func(name string) bool { return matchGlob(glob, name) })
}

func globAdvice(glob string, ops []*placed, others []string) string {
	// The likeliest slip is to leave out the name of the source.
	if i := slices.IndexFunc(others, func(name string) bool { return strings.HasSuffix(name, "."+glob) }); i >= 0 {
		return fmt.Sprintf("did you mean %q?", others[i])
	}
	candidates := slices.Clone(others)
	for _, op := range ops {
		if strings.HasPrefix(glob, "/") {
			candidates = append(candidates, op.def.Path)
			continue
		}
		candidates = append(candidates, op.address)
		for i, c := range op.address {
			if c == '.' {
				candidates = append(candidates, op.address[:i]+".*")
			}
		}
	}
	if near := suggest.Near(glob, candidates); len(near) > 0 {
		return fmt.Sprintf("did you mean %q?", near[0])
	}
	return `give an address such as "domain.*" or a path such as "/items/*" (skein check lists both)`
}

func (op *placed) firstMatch(globs []string) string {
	if i := slices.IndexFunc(globs, op.matches); i >= 0 {
		return globs[i]
	}
	return ""
}

func (op *placed) matches(glob string) bool {
	if strings.HasPrefix(glob, "/") {
		return matchGlob(glob, op.def.Path)
	}
	return matchGlob(glob, op.address)
}

func matchGlob(glob, s string) bool {
	literal, glob, starred := strings.Cut(glob, "*")
	s, ok := strings.CutPrefix(s, literal)
	if !ok || !starred {
		return ok && s == ""
	}
	for {
		if literal, glob, starred = strings.Cut(glob, "*"); !starred {
			return strings.HasSuffix(s, literal)
		}
		if _, s, ok = strings.Cut(s, literal); !ok {
			return false
		}
	}
}

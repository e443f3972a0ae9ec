package schema

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/text/names"
)

// absent holds the domain of each source that could not be loaded, or "" for one
// at the root. A name that could be of theirs cannot be taken for a typo.
type absent []string

func findAbsent(graphs []*graph.Graph, mounts map[*graph.Graph]*Mount) absent {
	var a absent
	for _, g := range graphs {
		if domain := mounts[g].prefix(); g.Absent && domain == "" {
			a = append(a, "")
		} else if g.Absent {
			a = append(a, names.Legal(domain))
		}
	}
	return a
}

// mayMatch reports whether a glob or an address could fit one of their operations.
func (a absent) mayMatch(glob string) bool {
	literal, _, starred := strings.Cut(glob, "*")
	return glob != "" && slices.ContainsFunc(a, func(domain string) bool {
		return domain == "" || glob[0] == '/' || strings.HasPrefix(literal, domain+".") || starred && strings.HasPrefix(domain, literal)
	})
}

// mayDefine reports whether a type could be one of theirs.
func (a absent) mayDefine(name string) bool {
	return slices.ContainsFunc(a, func(domain string) bool { return domain == "" || strings.HasPrefix(name, domain+"_") })
}

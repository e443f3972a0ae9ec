package schema

import "github.com/skein-mcp/skein/internal/text/names"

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

// legalPrefix is prefix as addresses and the names of types spell it.
func (m *Mount) legalPrefix() string {
	if m.prefix() == "" {
		return ""
	}
	return names.Legal(m.Name)
}

// domainPath returns where a domain of the graph lies in the schema.
func (m *Mount) domainPath(path []string) []string {
	if m.prefix() == "" {
		return path
	}
	return append([]string{m.Name}, path...)
}

// label says which source a remark is about.
func (m *Mount) label(text string) string {
	if m == nil {
		return text
	}
	return "source " + m.Name + ": " + text
}

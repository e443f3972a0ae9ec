package project

import (
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/partial"
	"github.com/skein-mcp/skein/internal/engine/plan"
)

// reportFaults records faults at the current path, and reports whether there are any.
func (p *projector) reportFaults(n *plan.Node, faults []partial.Fault) bool {
	depth := len(p.path)
	for _, f := range faults {
		for _, part := range f.Path {
			if index, err := strconv.Atoi(part); err == nil {
				p.path = append(p.path, diag.PathPart{Index: index})
			} else {
				p.path = append(p.path, diag.PathPart{Key: strings.TrimPrefix(part, plan.AliasPrefix)})
			}
		}
		p.fail(n, f.Err.Code, func() *diag.Error {
			if concernsSecret(n, f.Path) {
				return &diag.Error{Message: "The source failed to give this value, in words that may quote a secret.", Hint: f.Err.Hint, Status: f.Err.Status}
			}
			return new(*f.Err)
		})
		p.path = p.path[:depth]
	}
	return len(faults) > 0
}

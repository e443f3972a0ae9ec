package skein

import (
	"fmt"

	"github.com/skein-mcp/skein/internal/discover"
	"github.com/skein-mcp/skein/internal/schema"
)

// A Mode is a set of tools through which an agent meets the graph.
type Mode string

// The modes. The zero Mode is ModeAuto.
const (
	// ModeAuto is ModeProgressive above [Options.ProgressiveThreshold] exposed
	// operations, or if the SDL is too large to return whole. Otherwise it is
	// ModeSimple.
	ModeAuto Mode = "auto"

	// ModeSimple gives the agent the whole schema at once.
	ModeSimple Mode = "simple"

	// ModeProgressive adds graphql_search, and shows the schema a part at a time.
	ModeProgressive Mode = "progressive"

	// ModeOperations has one tool for each operation, instead of GraphQL.
	ModeOperations Mode = "operations"
)

// DefaultProgressiveThreshold is what a zero [Options.ProgressiveThreshold]
// stands for.
const DefaultProgressiveThreshold = 25

func (m Mode) check() error {
	switch m {
	case "", ModeAuto, ModeSimple, ModeProgressive, ModeOperations:
		return nil
	}
	return fmt.Errorf("there is no mode %q; give Options.Mode auto, simple, progressive or operations", m)
}

// mode returns the mode that the options mean for s. It is never ModeAuto.
func (o *Options) mode(s *schema.Schema) Mode {
	switch {
	case o.Mode != "" && o.Mode != ModeAuto:
		return o.Mode
	case len(s.Operations) > bound(o.ProgressiveThreshold, DefaultProgressiveThreshold) || !discover.FitsInline(s):
		return ModeProgressive
	default:
		return ModeSimple
	}
}

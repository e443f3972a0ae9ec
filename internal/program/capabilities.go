package program

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/program/manifest"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// chooseCapabilities returns the set that is exposed.
func chooseCapabilities(m *manifest.Manifest, opts Options) (map[string]bool, error) {
	asked := strings.FieldsFunc(strings.Join(opts.Capabilities, ","), func(r rune) bool { return r == ',' })
	if len(asked) == 0 {
		asked = m.Capabilities.Default
	}
	if len(asked) == 0 {
		asked = []string{manifest.All}
	}
	known, chosen := m.CapabilityNames(), map[string]bool{"": true}
	for _, name := range asked {
		name = strings.TrimSpace(name)
		switch {
		case name == manifest.All:
			for _, each := range known {
				chosen[each] = chosen[each] || !slices.Contains(m.Capabilities.OptIn, each)
			}
		case slices.Contains(known, name):
			chosen[name] = true
		default:
			remedy := "command.Options.Capabilities takes " + strings.Join(append([]string{manifest.All}, known...), ", ")
			if near := suggest.Near(name, known); len(near) > 0 {
				remedy = "did you mean " + near[0] + "? " + remedy
			}
			return nil, fmt.Errorf("%s has no capability %q; %s", opts.Name, clip.Excerpt(name), remedy)
		}
	}
	return chosen, nil
}

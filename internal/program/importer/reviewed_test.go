package importer

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/skein-mcp/skein/internal/program/manifest"
)

func TestTheExampleManifestsLeaveNothingToAGuess(t *testing.T) {
	paths, _ := filepath.Glob("../../../examples/manifests/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no manifests")
	}
	for _, path := range paths {
		m, err := manifest.ReadFile(path, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range m.Commands {
			if c.Effect == "" || c.SuggestedEffect != "" {
				t.Errorf("%s %s has no confirmed effect", m.Program, c.Name)
			}
			for _, p := range slices.Concat(c.Positionals, c.Flags) {
				undecided := p.Path == "" && p.LooksLikePath() != "" || !p.Allow && (p.LooksLikeCommand() || p.LooksLikeCredential())
				mayNameHost := p.LooksLikeHost() || p.LooksLikeRepository(c.Words())
				undecided = undecided || mayNameHost && !p.Allow && p.Pattern == ""
				if p.SuggestedPath != "" || p.SuggestedPattern != "" || undecided && !p.Hidden && p.Pin == nil {
					t.Errorf("%s %s %s is left to a guess", m.Program, c.Name, p.Name)
				}
			}
		}
	}
}

package version

import (
	"runtime/debug"
	"testing"
)

func TestEachKindOfBuildIsDescribed(t *testing.T) {
	vcs := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{
			{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"},
			{Key: "vcs.time", Value: "2026-03-04T05:06:07Z"},
			{Key: "vcs.modified", Value: modified},
		}
	}
	ours := func(version string) debug.Module { return debug.Module{Path: module, Version: version} }
	for _, c := range []struct {
		name, release string
		info          debug.BuildInfo
		want          string
	}{
		{"a release", "v1.2.3", debug.BuildInfo{Main: ours("v0.0.0-20260304050607-0123456789ab"), Settings: vcs("false")},
			"v1.2.3 (commit 0123456789ab, 2026-03-04)"},
		{"a release with no repository", "v1.2.3", debug.BuildInfo{Main: ours("(devel)")}, "v1.2.3"},
		{"go install at a tag", "", debug.BuildInfo{Main: ours("v1.2.3-rc.1")}, "v1.2.3-rc.1"},
		{"go install at a commit", "", debug.BuildInfo{Main: ours("v0.0.0-20260304050607-0123456789ab")},
			"v0.0.0-20260304050607-0123456789ab (commit 0123456789ab, 2026-03-04)"},
		{"go install at a commit after a tag", "", debug.BuildInfo{Main: ours("v1.2.4-0.20260304050607-0123456789ab")},
			"v1.2.4-0.20260304050607-0123456789ab (commit 0123456789ab, 2026-03-04)"},
		{"a changed clone", "", debug.BuildInfo{Main: ours("v1.2.3+dirty"), Settings: vcs("true")},
			"v1.2.3+dirty (commit 0123456789ab, 2026-03-04, dirty)"},
		{"nothing recorded", "", debug.BuildInfo{}, "devel"},
		{"a program that imports us", "", debug.BuildInfo{
			Main: debug.Module{Path: "example.com/tool", Version: "v9.0.0"}, Deps: []*debug.Module{new(ours("v1.2.3"))}, Settings: vcs("true"),
		}, "v1.2.3"},
	} {
		if got := read(c.release, &c.info).String(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

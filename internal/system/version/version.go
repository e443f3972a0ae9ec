// Package version reports which build of Skein is running.
package version

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

const (
	module       = "github.com/skein-mcp/skein"
	commitDigits = 12
)

// release is set by the linker, for a release.
var release string

// String returns the release's version, or else the module's as the Go toolchain
// recorded it, or "devel" if it recorded none.
func String() string { return current().version }

// Line describes the build: its version, as much as is known of its commit, and
// the toolchain and platform.
func Line() string {
	return fmt.Sprintf("%s %s %s/%s", current(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

type build struct {
	version, commit string
	date            time.Time // of the commit
	dirty           bool
}

func current() build {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return read(release, info)
}

func read(release string, info *debug.BuildInfo) build {
	var b build
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path == module && m.Version != "(devel)" {
			b = fromVersion(m.Version)
		}
	}
	b.version = cmp.Or(release, b.version, "devel")
	if info.Main.Path != module {
		return b // The settings describe the commit of a program that imports us.
	}
	for _, s := range info.Settings {
		switch s.Key {
		case "vcs.revision":
			b.commit = s.Value
		case "vcs.time":
			b.date, _ = time.Parse(time.RFC3339, s.Value) // A date that cannot be read is left out.
		case "vcs.modified":
			b.dirty = s.Value == "true"
		}
	}
	return b
}

// fromVersion reads the time and commit that end a pseudo-version, which is all
// that "go install" records of them.
func fromVersion(version string) build {
	parts := strings.FieldsFunc(version, func(r rune) bool { return r == '-' || r == '.' })
	if n := len(parts); n > 2 && len(parts[n-1]) == commitDigits {
		if date, err := time.Parse("20060102150405", parts[n-2]); err == nil {
			return build{version: version, commit: parts[n-1], date: date}
		}
	}
	return build{version: version}
}

func (b build) String() string {
	if b.commit == "" {
		return b.version
	}
	facts := []string{"commit " + b.commit[:min(len(b.commit), commitDigits)]}
	if !b.date.IsZero() {
		facts = append(facts, b.date.UTC().Format(time.DateOnly))
	}
	if b.dirty {
		facts = append(facts, "dirty")
	}
	return b.version + " (" + strings.Join(facts, ", ") + ")"
}

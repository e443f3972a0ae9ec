// Package version reports which build of Skein is running.
package version

import "runtime/debug"

const module = "github.com/skein-mcp/skein"

// String returns the module's version as the Go toolchain recorded it, or
// "devel" if it recorded none.
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "devel"
	}
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path == module && m.Version != "" && m.Version != "(devel)" {
			return m.Version
		}
	}
	return "devel"
}

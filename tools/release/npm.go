package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"strings"
)

var (
	//go:embed npm/skein.js
	launcher []byte
	//go:embed npm/README.md
	readme []byte
)

// A packageJSON has no scripts: installing runs nothing.
type packageJSON struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	License     string            `json:"license"`
	Repository  string            `json:"repository"`
	MCPName     string            `json:"mcpName,omitempty"` // how the MCP registry knows that the package is ours
	Bin         map[string]string `json:"bin"`
	OS          []string          `json:"os,omitempty"`
	CPU         []string          `json:"cpu,omitempty"`
	Unplugged   bool              `json:"preferUnplugged,omitempty"` // Yarn cannot run a binary from a zip file
	Optional    map[string]string `json:"optionalDependencies,omitempty"`
}

// node returns Node's words for the target.
func (t target) node() (platform, cpu string) {
	words := map[string]string{"windows": "win32", "amd64": "x64"}
	return cmp.Or(words[t.os], t.os), cmp.Or(words[t.arch], t.arch)
}

func (p product) packageName(t target) string {
	platform, cpu := t.node()
	return "@" + p.Packages[0].Identifier + "/" + platform + "-" + cpu
}

// platformPackage carries one binary, and npx can start it alone.
func (p product) platformPackage(t target, contents []file) (file, error) {
	platform, cpu := t.node()
	return p.pack(packageJSON{
		Name: p.packageName(t), Bin: map[string]string{"skein": t.binary()},
		OS: []string{platform}, CPU: []string{cpu}, Unplugged: true,
	}, contents)
}

// launcherPackage depends on each platform's package, of which npm installs only
// the one that fits. A user so downloads one binary, not all.
func (p product) launcherPackage(targets []target, license []byte) (file, error) {
	manifest := packageJSON{
		Name: p.Packages[0].Identifier, MCPName: p.Name,
		Bin: map[string]string{"skein": "skein.js"}, Optional: map[string]string{},
	}
	for _, t := range targets {
		manifest.Optional[p.packageName(t)] = p.Version
	}
	return p.pack(manifest, []file{{name: "skein.js", data: launcher, executable: true}, {name: "LICENSE", data: license}})
}

// pack makes what "npm pack" would, under the same name.
func (p product) pack(manifest packageJSON, contents []file) (file, error) {
	manifest.Version, manifest.Description, manifest.License = p.Version, p.Description, "MIT"
	manifest.Repository = "git+" + p.Repository.URL + ".git"
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return file{}, err
	}
	name := strings.NewReplacer("@", "", "/", "-").Replace(manifest.Name) + "-" + p.Version + ".tgz"
	return tarred(name, "package/", append([]file{{name: "package.json", data: text}, {name: "README.md", data: readme}}, contents...))
}

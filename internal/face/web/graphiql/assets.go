package graphiql

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// cdn serves the files of npm packages as they were published.
const cdn = "https://cdn.jsdelivr.net/npm/"

// An asset is a file of an npm package.
type asset struct {
	pkg, version, file string

	// integrity is the file's digest: openssl dgst -sha384 -binary FILE | base64.
	integrity string
}

// assets are in the order that they must run. GraphiQL 4 is the last with a
// bundle that needs no build, and React 18 the last with one for it.
var assets = []asset{
	{"graphiql", "4.1.2", "dist/style.css", "sha384-1el1QShFBnnXTx9x/Cprg82hZWKt0ry29OAYIXt05swbi0KcZDFoj0CWguMpopJr"},
	{"@graphiql/plugin-explorer", "4.0.6", "dist/style.css", "sha384-XffIsImDMwexX8UM/Bg3tss0MZOeQmZcnHzk0avUrw9ff0IQ2g9j7QLA6m2lz5D0"},
	{"react", "18.3.1", "umd/react.production.min.js", "sha384-DGyLxAyjq0f9SPpVevD6IgztCFlnMF6oW/XQGmfe+IsZ8TqEiDrcHkMLKI6fiB/Z"},
	{"react-dom", "18.3.1", "umd/react-dom.production.min.js", "sha384-gTGxhz21lVGYNMcdJOyq01Edg0jhn/c22nsx0kyqP0TxaV5WVdsSH1fSDUf5YJj1"},
	{"graphiql", "4.1.2", "dist/index.umd.js", "sha384-9XdHu7ajgGJziD4J1zNBKQ842Q/+zZfDv+ib1eMhZWBH6hPAs806x+Jbcf0yNO6B"},
	{"@graphiql/plugin-explorer", "4.0.6", "dist/index.umd.js", "sha384-gXYG2RCFRuAiKUaKTbKxOVlvr0U9z0D/V/l5jdvRSH46vQ+9cpkG2d3ByiggUYvD"},
}

func (a asset) url() string { return cdn + a.pkg + "@" + a.version + "/" + a.file }

// path is the asset's place under node_modules, and under [Path].
func (a asset) path() string { return a.pkg + "/" + a.file }

func (a asset) isStyle() bool { return strings.HasSuffix(a.file, ".css") }

// readAssets returns the assets in dir or its node_modules, by the path that
// each is served at. No other file of dir can be reached.
func readAssets(dir string) (map[string]file, error) {
	modules := filepath.Join(dir, "node_modules")
	if _, err := os.Stat(modules); err != nil {
		modules = dir
	}
	files := map[string]file{}
	for _, a := range assets {
		content, err := os.ReadFile(filepath.Join(modules, filepath.FromSlash(a.path())))
		if err != nil {
			return nil, fmt.Errorf("HTTPOptions.GraphiQLAssets: %w; fill the folder with: npm install --prefix %s %s", err, dir, packages())
		}
		mediaType := "text/javascript"
		if a.isStyle() {
			mediaType = "text/css"
		}
		files[Path+"/"+a.path()] = file{mediaType, content}
	}
	return files, nil
}

// packages lists what to give npm install.
func packages() string {
	var list []string
	for _, a := range assets {
		if pinned := a.pkg + "@" + a.version; !slices.Contains(list, pinned) {
			list = append(list, pinned)
		}
	}
	return strings.Join(list, " ")
}

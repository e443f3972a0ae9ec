package manifest

import (
	"strings"

	"github.com/skein-mcp/skein/internal/text/expand"
)

// Expand replaces ${VARIABLE} and ${VARIABLE:-default} in the program, its
// arguments, env.set and pins. file names the manifest in errors.
func (m *Manifest) Expand(file string, getenv func(string) string) error {
	p := &problems{file: file}
	m.Expanded = map[string]string{}
	noting := func(name string) string {
		m.Expanded[name] = getenv(name)
		return m.Expanded[name]
	}
	text := func(place, value string) string {
		value, errs := expand.Text(value, noting)
		for _, err := range errs {
			p.at(0, "%s: %v", place, err)
		}
		return value
	}
	pins := func(of string, params []Param) {
		for _, param := range params {
			for i, value := range param.Pin {
				param.Pin[i] = text("the pin of "+strings.TrimSpace(of+" "+param.Name), value)
			}
		}
	}
	m.Program = text("program", m.Program)
	for i, arg := range m.Args {
		m.Args[i] = text("args", arg)
	}
	for name, value := range m.Env.Set {
		m.Env.Set[name] = text("env.set."+name, value)
	}
	pins("", m.Flags)
	for _, c := range m.Commands {
		pins(c.Name, c.Flags)
		pins(c.Name, c.Positionals)
	}
	return p.err()
}

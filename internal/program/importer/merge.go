package importer

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein/internal/program/manifest"
	"github.com/skein-mcp/skein/internal/text/textfile"
	"github.com/skein-mcp/skein/internal/text/yamlfile"
)

// An Earlier manifest is one that a person may have edited.
type Earlier struct {
	name string

	// content is the file as it was saved, and text is that in UTF-8.
	content, text []byte
	parsed        *manifest.Manifest
}

// ReadEarlier checks that content is a manifest, and of the program in command.
func ReadEarlier(name string, content []byte, command []string) (*Earlier, error) {
	text, err := textfile.Decode(name, content)
	if err != nil {
		return nil, err
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) // The parser would put a blank line after each comment.
	parsed, err := manifest.Parse(name, text)
	if err != nil {
		return nil, err
	}
	base := func(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }
	same := func(written, given string) bool {
		return base(written) == base(given) || strings.Contains(written, "${")
	}
	// An interpreter's first word is the script or the module. Other arguments may have been edited.
	script := slices.IndexFunc(command[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	sameScript := script < 0 || slices.ContainsFunc(parsed.Args, func(arg string) bool { return same(arg, command[1+script]) })
	if !same(parsed.Program, command[0]) || !sameScript {
		return nil, fmt.Errorf("%s is the manifest of another program, not of %s; name another file, or change its program and args first", name, strings.Join(command[:script+2], " "))
	}
	return &Earlier{name, content, text, parsed}, nil
}

// Merge returns the earlier manifest with what is new in fresh, and a line on each
// difference. It only adds: what is gone is reported, and stays.
func Merge(earlier *Earlier, fresh *manifest.Manifest) (merged []byte, changes []string, err error) {
	// The comments above and below the manifest are on the document, which yamlfile drops.
	var document yaml.Node
	if err := yaml.Unmarshal(earlier.text, &document); err != nil || yamlfile.IsNull(document.Content[0]) {
		return nil, nil, fmt.Errorf("%s has an empty YAML document beside the manifest; remove the extra ---", earlier.name)
	}
	made, err := nodeOf(fresh)
	if err != nil {
		return nil, nil, err
	}
	m := &merger{root: document.Content[0], old: earlier.parsed, fresh: fresh}
	m.mergeFlags(m.root, made, "every command", m.old.Flags, fresh.Flags, nil, false)
	m.mergeCommands(made)
	if !m.added {
		return earlier.content, m.changes, nil
	}
	if merged, err = dump(&document); err != nil {
		return nil, nil, err
	}
	if _, err := manifest.Parse(earlier.name, merged); err != nil {
		return nil, nil, fmt.Errorf("what is new does not fit into %s, which is left as it was; import into another file and compare the two: %w", earlier.name, err)
	}
	return withBlankLines(merged, earlier.text), m.changes, nil
}

type merger struct {
	root       *yaml.Node
	old, fresh *manifest.Manifest
	added      bool
	changes    []string
}

func (m *merger) report(format string, args ...any) {
	m.changes = append(m.changes, fmt.Sprintf(format, args...))
}

func (m *merger) mergeCommands(made *yaml.Node) {
	sameAs := func(c *manifest.Command) func(manifest.Command) bool {
		return func(other manifest.Command) bool { return slices.Equal(c.Words(), other.Words()) }
	}
	for i := range m.fresh.Commands {
		c, node := &m.fresh.Commands[i], yamlfile.Member(made, "commands").Content[i]
		at := slices.IndexFunc(m.old.Commands, sameAs(c))
		if at < 0 {
			m.report("new: the command %q", c.Name)
			m.copyRestrictions(c, node)
			m.append(m.root, "commands", node)
			continue
		}
		if old := &m.old.Commands[at]; !old.Hidden {
			m.mergeCommand(old, c, yamlfile.Member(m.root, "commands").Content[at], node)
		}
	}
	for _, old := range m.old.Commands {
		if !slices.ContainsFunc(m.fresh.Commands, sameAs(&old)) {
			m.report("gone: the command %q", old.Name)
		}
	}
	for i, g := range m.fresh.Groups {
		hasEntry := slices.ContainsFunc(m.old.Groups, func(old manifest.Group) bool { return old.Name == g.Name })
		// A group that had commands and no entry was left out on purpose.
		if !hasEntry && m.earlierCommandsOf(g.Name) == nil {
			m.append(m.root, "groups", yamlfile.Member(made, "groups").Content[i])
		}
	}
}

func (m *merger) earlierCommandsOf(group string) (all []manifest.Command) {
	for _, c := range m.old.Commands {
		if strings.HasPrefix(c.Name, group+" ") {
			all = append(all, c)
		}
	}
	return all
}

// copyRestrictions keeps a new command as far from the agent as all the others of its group.
func (m *merger) copyRestrictions(c *manifest.Command, node *yaml.Node) {
	others := m.earlierCommandsOf(c.Name[:max(0, strings.LastIndexByte(c.Name, ' '))])
	shown := slices.DeleteFunc(slices.Clone(others), func(other manifest.Command) bool { return other.Hidden })
	switch {
	case others == nil:
	case len(shown) == 0:
		node.Content = slices.Insert(node.Content, 2, scalar("hidden"), scalar("true"))
	case shown[0].Capability != "" && !slices.ContainsFunc(shown, func(other manifest.Command) bool { return other.Capability != shown[0].Capability }):
		node.Content = slices.Insert(node.Content, 2, scalar("capability"), scalar(shown[0].Capability))
	}
}

func (m *merger) mergeCommand(old, fresh *manifest.Command, into, made *yaml.Node) {
	name := fmt.Sprintf("%q", fresh.Name)
	// A person may move a flag between the command and the list for every command.
	elsewhere := slices.Clone(m.fresh.Flags)
	if fresh.JSON != nil {
		for _, arg := range append([]string{fresh.JSON.FieldsFlag}, fresh.JSON.Args...) {
			elsewhere = append(elsewhere, manifest.Param{Name: arg})
		}
	}
	// A new flag could make a confirmed read write.
	m.mergeFlags(into, made, name, old.Flags, fresh.Flags, elsewhere, old.Effect == manifest.Read)
	// Positionals go by place, and their names are the person's to change.
	takesAnyNumber := slices.ContainsFunc(old.Positionals, func(p manifest.Param) bool { return p.List })
	if len(fresh.Positionals) > len(old.Positionals) && !takesAnyNumber {
		m.report("differs: the help of %s shows %d positionals, and the manifest has %d", name, len(fresh.Positionals), len(old.Positionals))
	}
}

func (m *merger) mergeFlags(into, made *yaml.Node, of string, old, fresh, elsewhere []manifest.Param, hideNew bool) {
	has := func(params []manifest.Param, name string) bool {
		return slices.ContainsFunc(params, func(p manifest.Param) bool { return p.Name == name })
	}
	for i, f := range fresh {
		settled := slices.ContainsFunc(m.old.Flags, func(g manifest.Param) bool { return g.Name == f.Name && (g.Hidden || g.Pin != nil) })
		if !has(old, f.Name) && !settled {
			node, remark := yamlfile.Member(made, "flags").Content[i], ""
			if hideNew && !f.Hidden {
				node.Content = append(node.Content, scalar("hidden"), scalar("true"))
				remark = ", hidden until you confirm that it only reads"
			}
			m.report("new: %s of %s%s", f.Name, of, remark)
			m.append(into, "flags", node)
		}
	}
	for _, f := range old {
		if !has(fresh, f.Name) && !has(elsewhere, f.Name) && !f.Hidden && f.Pin == nil {
			m.report("gone: %s of %s", f.Name, of)
		}
	}
}

// append adds an item to a mapping's list, and to no other that shares the list.
func (m *merger) append(mapping *yaml.Node, key string, item *yaml.Node) {
	m.added = true
	list := yamlfile.Member(mapping, key)
	switch {
	case list == nil:
		list = &yaml.Node{Kind: yaml.SequenceNode}
		mapping.Content = append(mapping.Content, scalar(key), list)
	case list.Kind == yaml.AliasNode:
		*list = *expanded(list)
	case list.Anchor != "":
		unshare(m.root, list)
	case len(list.Content) == 0:
		list.Style = 0
	}
	list.Content = append(list.Content, item)
}

// expanded returns a copy of n that has no anchors, and is no alias.
func expanded(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	copied := *n
	copied.Anchor, copied.Content = "", nil
	for _, child := range n.Content {
		if child.Kind != yaml.AliasNode {
			child = expanded(child)
		}
		copied.Content = append(copied.Content, child)
	}
	return &copied
}

func unshare(n, shared *yaml.Node) {
	if n.Alias == shared {
		*n = *expanded(n)
	}
	for _, child := range n.Content {
		unshare(child, shared)
	}
}

func scalar(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// withBlankLines puts back the blank lines, which YAML's tree does not hold. Within a
// block of text the tree does hold them, so none is added after another.
func withBlankLines(merged, earlier []byte) []byte {
	var out []byte
	rest := bytes.Split(earlier, []byte("\n"))
	for line := range bytes.Lines(merged) {
		text := bytes.TrimSpace(line)
		// Looking only a little ahead keeps a new line from matching a far one.
		at := slices.IndexFunc(rest[:min(len(rest), 4)], func(old []byte) bool { return bytes.Equal(bytes.TrimSpace(old), text) })
		if len(text) > 0 && at >= 0 {
			followedBlank := at > 0 && len(bytes.TrimSpace(rest[at-1])) == 0
			if followedBlank && len(out) > 0 && !bytes.HasSuffix(out, []byte("\n\n")) {
				out = append(out, '\n')
			}
			rest = rest[at+1:]
		}
		out = append(out, line...)
	}
	return out
}

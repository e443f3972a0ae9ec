package importer

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein/internal/program/manifest"
)

const header = `# Imported from the program's help. To confirm a suggestion, correct it and remove
# "suggested-" from its key. Until then a command counts as a write.
`

// Encode returns a new manifest's YAML, with a line for each parameter.
func Encode(m *manifest.Manifest) ([]byte, error) {
	root, err := nodeOf(m)
	if err != nil {
		return nil, err
	}
	text, err := dump(root)
	return append([]byte(header), text...), err
}

func nodeOf(m *manifest.Manifest) (*yaml.Node, error) {
	root := &yaml.Node{}
	if err := root.Encode(m); err != nil {
		return nil, fmt.Errorf("writing the manifest: %w", err)
	}
	useFlowStyle(root)
	return root, nil
}

// useFlowStyle puts each parameter, group and short list on one line.
func useFlowStyle(n *yaml.Node) {
	for i, child := range n.Content {
		isValue := n.Kind == yaml.MappingNode && i%2 == 1
		key := n.Content[max(0, i-1)].Value
		switch {
		case !isValue || key == "commands":
			useFlowStyle(child)
		case slices.Contains([]string{"flags", "positionals", "groups"}, key):
			for _, item := range child.Content {
				item.Style = yaml.FlowStyle
			}
		case child.Kind != yaml.ScalarNode:
			child.Style = yaml.FlowStyle
		}
	}
}

func dump(n *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	dumper, err := yaml.NewDumper(&out, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1), yaml.WithUnicode(true))
	if err == nil {
		err = errors.Join(dumper.Dump(n), dumper.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("writing the manifest: %w", err)
	}
	return out.Bytes(), nil
}

package overlay

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/source/openapi/internal/tree"
)

// An Adviser logs an overlay for each schema of a description that a reply contradicts.
type Adviser struct {
	// Description is what messages call the description.
	Description string
	Logger      *slog.Logger

	// told has the JSONPath of each schema that has been logged.
	told sync.Map
}

// Definition returns that of the schemas in an object of the description's main file:
// its properties, or a result's one under "schema". It does not refer to the tree.
func (a *Adviser) Definition(holder tree.Node) graph.Definition {
	return &definition{a, string(appendPath(make([]byte, 0, 128), holder))}
}

type definition struct {
	*Adviser
	holder string
}

// Contradicted implements [graph.Definition].
func (d *definition) Contradicted(m graph.Mismatch) {
	key := cmp.Or(m.Field, "schema")
	target := string(appendName([]byte(d.holder), key))
	depth, first := innermost(m.Sent)
	if first == 0 {
		return
	}
	if _, isTold := d.told.LoadOrStore(target, true); isTold {
		return
	}
	actions := strings.Join(d.mend(key, target, m.Type, m.Depth+depth, first), ", ")
	d.Logger.Warn("a reply does not have the type that "+d.Description+" gives it; if such replies are the rule, save this overlay and apply it",
		"overlay", "{overlay: 1.1.0, info: {title: Mend a type, version: '1'}, actions: ["+actions+"]}")
}

// innermost returns how many arrays a value's first item lies in, and that item's first
// byte. The byte is zero for a null or an empty value, which many APIs send for "none"
// whatever the type.
func innermost(sent []byte) (depth int, first byte) {
	i := jsonscan.Space(sent, 0)
	for ; jsonscan.Peek(sent, i) == '['; i = jsonscan.Space(sent, i+1) {
		depth++
	}
	first = jsonscan.Peek(sent, i)
	isEmpty := first == ']' || first == '{' && jsonscan.Peek(sent, jsonscan.Space(sent, i+1)) == '}'
	standsForNone := depth == 0 && (first == 'f' || first == '"' && jsonscan.Peek(sent, i+1) == '"')
	if first == 'n' || isEmpty || standsForNone {
		return depth, 0
	}
	return depth, first
}

var typesByFirstByte = map[byte]string{'{': "object", '"': "string", 't': "boolean", 'f': "boolean"}

// mend returns the actions that make a schema depth arrays around the kind of value that
// starts with first. They hold nothing of the reply, not even a key. They are YAML on one
// line and without double quotes, so that a log prints them as they are.
func (d *definition) mend(key, target string, declared *graph.Type, depth int, first byte) []string {
	declaredItem := target
	for ; declared.Of != nil; declared = declared.Of {
		if declared.Kind == graph.List {
			declaredItem += ".items"
		}
	}
	replace := func(item string) []string {
		schema := strings.Repeat("{type: array, items: ", depth) + item + strings.Repeat("}", depth)
		return []string{actionText(target, "remove: true"), actionText(d.holder, "update: {"+quote(key)+": "+schema+"}")}
	}
	isComponent := !declared.Derived && strings.HasPrefix(declared.ID, "#/") && !strings.Contains(declared.ID, " ")
	switch {
	case first != '{' || declared.Kind != graph.Object:
		return replace("{type: " + cmp.Or(typesByFirstByte[first], "number") + "}")
	case isComponent:
		return replace("{$ref: " + quote(declared.ID) + "}")
	}
	// The object is described in place, so it is put aside while the arrays around it change.
	const aside = "$.x_aside"
	actions := []string{actionText("$", "update: {x_aside: {}}"), actionText(aside, "copy: "+quote(declaredItem))}
	actions = append(actions, replace("{}")...)
	return append(actions, actionText(target+strings.Repeat(".items", depth), "copy: "+quote(aside)), actionText(aside, "remove: true"))
}

func actionText(target, change string) string {
	return fmt.Sprintf("{target: %s, %s}", quote(target), change)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

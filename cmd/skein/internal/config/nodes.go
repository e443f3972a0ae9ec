package config

import (
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein/internal/text/expand"

	"github.com/skein-mcp/skein/internal/text/suggest"
)

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// member returns the value of a key in a map, or nil.
func member(n *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return resolve(n.Content[i+1])
		}
	}
	return nil
}

// entries yields the keys and values of a map, but for a key that is repeated.
func (r *reader) entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		lines := map[string]int{}
		for i := 0; i+1 < len(n.Content); i += 2 {
			key := resolve(n.Content[i])
			if first, repeated := lines[key.Value]; repeated {
				r.fail(key, "the key is already on line %d; keep one", first)
				continue
			}
			if lines[key.Value] = key.Line; !yield(key, resolve(n.Content[i+1])) {
				return
			}
		}
	}
}

// known yields the entries of a map that have one of keys, in either spelling,
// and reports the others.
func (r *reader) known(n *yaml.Node, keys []string, refusals map[string]string) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		lines := map[string]int{}
		for key, value := range r.entries(n) {
			i := slices.IndexFunc(keys, func(k string) bool { return key.Value == k || key.Value == underscored(k) })
			switch {
			case i < 0:
				r.unknown(key, keys, refusals)
			case lines[keys[i]] != 0:
				r.fail(key, "the key is already on line %d; keep one", lines[keys[i]])
			default:
				if lines[keys[i]] = key.Line; !yield(keys[i], value) {
					return
				}
			}
		}
	}
}

// plainWord matches a key that cannot be a misplaced secret.
var plainWord = regexp.MustCompile(`^[A-Za-z_ -]{1,32}\d{0,2}$`)

func (r *reader) unknown(key *yaml.Node, keys []string, refusals map[string]string) {
	const fewKeys = 10
	if refusal := refusals[strings.ReplaceAll(key.Value, "_", "-")]; refusal != "" {
		r.fail(key, "%s", refusal)
		return
	}
	name, remedy := "", "the keys are the names of the flags, which \"skein serve --help\" lists"
	if plainWord.MatchString(key.Value) {
		name = " " + strconv.Quote(key.Value)
	}
	var candidates []string
	for _, k := range keys {
		candidates = append(candidates, underscored(k))
	}
	if near := suggest.Near(underscored(key.Value), candidates); len(near) > 0 {
		remedy = "did you mean " + keys[slices.Index(candidates, near[0])] + "?"
	} else if len(keys) <= fewKeys {
		remedy = "the keys here are " + strings.Join(keys, ", ")
	}
	r.fail(key, "unknown key%s; %s", name, remedy)
}

// text returns a scalar with its variables expanded. what names it in a message.
func (r *reader) text(what string, n *yaml.Node) (string, bool) {
	switch {
	case n.Kind != yaml.ScalarNode:
		r.fail(n, "%s takes one value, not a list or a map", what)
	case isNull(n):
		r.fail(n, "%s has no value; give one or remove it", what)
	case !strings.HasPrefix(n.ShortTag(), "!!"):
		r.fail(n, "%s starts with !, which YAML takes for a tag; put quotes around the value", what)
	default:
		text, errs := expand.Text(n.Value, r.getenv)
		for _, err := range errs {
			r.fail(n, "%s: %v", what, err)
		}
		return text, errs == nil
	}
	return "", false
}

func (r *reader) boolean(what string, n *yaml.Node) (value, ok bool) {
	text, ok := r.text(what, n)
	if !ok {
		return false, false
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		r.fail(n, "%s must be true or false", what)
	}
	return value, err == nil
}

func (r *reader) count(what string, n *yaml.Node) int {
	text, ok := r.text(what, n)
	value, err := strconv.ParseUint(text, 10, 31)
	if ok && err != nil {
		r.fail(n, "%s must be a whole number", what)
	}
	return int(value)
}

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
	"github.com/skein-mcp/skein/internal/text/yamlfile"
)

// entries yields the keys and values of a map, but for a key that is repeated.
func (r *reader) entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return r.entriesBy(n, func(key string) string { return key })
}

// entriesBy takes two keys for the same if they have the same normal form.
func (r *reader) entriesBy(n *yaml.Node, normal func(string) string) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		lines := map[string]int{}
		for pair := range slices.Chunk(n.Content, 2) {
			key := yamlfile.Resolve(pair[0])
			if first, repeated := lines[normal(key.Value)]; repeated {
				r.fail(key, "the key is already on line %d; keep one", first)
				continue
			}
			lines[normal(key.Value)] = key.Line
			if !yield(key, yamlfile.Resolve(pair[1])) {
				return
			}
		}
	}
}

// known yields the entries of a map that have one of keys, in either spelling, and
// reports the others. refusal, if set, may answer one better than that it is unknown.
func (r *reader) known(n *yaml.Node, keys []string, refusal func(key string) string) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for key, value := range r.entriesBy(n, underscored) {
			name := strings.ReplaceAll(key.Value, "_", "-")
			mixesSpellings := key.Value != name && key.Value != underscored(name)
			switch {
			case name == "<<":
				r.fail(key, "merge keys are not supported; write the keys out")
			case refusal != nil && refusal(name) != "":
				r.fail(key, "%s", refusal(name))
			case mixesSpellings || !slices.Contains(keys, name):
				r.unknown(key, keys)
			case !yield(name, value):
				return
			}
		}
	}
}

// plainWord matches a key that cannot be a misplaced secret.
var plainWord = regexp.MustCompile(`^[A-Za-z_ -]{1,32}\d{0,2}$`)

func (r *reader) unknown(key *yaml.Node, keys []string) {
	const fewKeys = 10
	name, remedy := "", "the keys are the names of the flags, which \"skein serve --help\" lists"
	if plainWord.MatchString(key.Value) {
		name = " " + strconv.Quote(key.Value)
	}
	if near := suggest.Near(strings.ReplaceAll(key.Value, "_", "-"), keys); len(near) > 0 {
		remedy = "did you mean " + near[0] + "?"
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
	case yamlfile.IsNull(n):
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

func (r *reader) boolean(what string, n *yaml.Node) bool {
	text, ok := r.text(what, n)
	value, err := strconv.ParseBool(text)
	if ok && err != nil {
		r.fail(n, "%s must be true or false", what)
	}
	return value
}

func (r *reader) count(what string, n *yaml.Node) int {
	text, ok := r.text(what, n)
	value, err := strconv.ParseUint(text, 10, 31)
	if ok && err != nil {
		r.fail(n, "%s must be a whole number", what)
	}
	return int(value)
}

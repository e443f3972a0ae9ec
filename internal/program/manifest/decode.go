package manifest

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/text/suggest"
	"github.com/skein-mcp/skein/internal/text/yamlfile"
)

// problems gathers what is wrong with a manifest.
type problems struct {
	file string
	list []error

	// lines holds the line of each part that was read, by a pointer to it.
	lines map[any]int
}

func (p *problems) at(line int, format string, args ...any) {
	place := p.file
	if line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	p.list = append(p.list, fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...)))
}

// about reports a problem with the part of a manifest that part points to.
func (p *problems) about(part any, format string, args ...any) { p.at(p.lines[part], format, args...) }

func (p *problems) err() error {
	const most = 20
	if len(p.list) > most {
		return errors.Join(append(p.list[:most:most], fmt.Errorf("%s: and %d more problems", p.file, len(p.list)-most))...)
	}
	return errors.Join(p.list...)
}

// maxGrowth bounds the values that aliases may stand for, for each byte of YAML.
const maxGrowth = 8

// A decoder fills a manifest from YAML nodes. The library's own gives neither the
// lines of values nor suggestions.
type decoder struct {
	problems
	budget int
}

func (d *decoder) decode(key string, n *yaml.Node, v reflect.Value) {
	d.budget--
	if d.budget == -1 {
		d.at(n.Line, "the aliases stand for too much; write the values out")
	}
	if d.budget < 0 {
		return
	}
	n = yamlfile.Resolve(n)
	d.lines[v.Addr().Interface()] = n.Line
	switch kind := v.Kind(); {
	case yamlfile.IsNull(n):
		d.at(n.Line, "%s has no value; give one, in quotes if it is ~ or null, or remove it", key)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(key, n, v.Elem())
	case kind == reflect.Slice:
		d.sequence(key, n, v)
	case (kind == reflect.Struct || kind == reflect.Map) && n.Kind != yaml.MappingNode:
		d.at(n.Line, "%s takes keys with values, as in \"name: value\"", key)
	case kind == reflect.Struct, kind == reflect.Map:
		d.mapping(n, v)
	case n.Kind != yaml.ScalarNode:
		d.at(n.Line, "%s takes one value, not a list or a map; put quotes around one that starts with a bracket", key)
	case !strings.HasPrefix(n.ShortTag(), "!!"):
		d.at(n.Line, "%s starts with !, which YAML takes for a tag; put quotes around the value", key)
	default:
		d.scalar(key, n, v)
	}
}

// sequence takes a lone value for a list of one.
func (d *decoder) sequence(key string, n *yaml.Node, v reflect.Value) {
	items := n.Content
	if n.Kind == yaml.ScalarNode && v.Type().Elem().Kind() == reflect.String {
		items = []*yaml.Node{n}
	} else if n.Kind != yaml.SequenceNode {
		d.at(n.Line, "%s takes a list; start each item with \"- \"", key)
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if d.budget < 0 {
			return
		}
		d.decode("an item of "+key, item, v.Index(i))
	}
}

func (d *decoder) mapping(n *yaml.Node, v reflect.Value) {
	var keys []string
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	} else {
		keys = keysOf(v.Type())
	}
	seen := map[string]int{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		field := slices.Index(keys, key.Value)
		switch {
		case seen[key.Value] != 0:
			d.at(key.Line, "the key is already on line %d; keep one", seen[key.Value])
		case v.Kind() == reflect.Map:
			item := reflect.New(v.Type().Elem()).Elem()
			d.decode(key.Value, value, item)
			v.SetMapIndex(reflect.ValueOf(key.Value), item)
		case field < 0 || key.Value == "-":
			d.unknown(key, keys)
		default:
			d.decode(key.Value, value, v.Field(field))
		}
		seen[key.Value] = key.Line
	}
}

func keysOf(t reflect.Type) []string {
	keys := make([]string, t.NumField())
	for i := range keys {
		keys[i], _, _ = strings.Cut(t.Field(i).Tag.Get("yaml"), ",")
	}
	return keys
}

// plainWord matches a key that cannot be a misplaced secret.
var plainWord = lazy.Regexp(`^[A-Za-z_ -]{1,32}\d{0,2}$`)

func (d *decoder) unknown(key *yaml.Node, keys []string) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(k string) bool { return k == "-" })
	name, remedy := "", "the keys here are "+strings.Join(keys, ", ")
	if plainWord().MatchString(key.Value) {
		name = " " + strconv.Quote(key.Value)
	}
	if near := suggest.Near(key.Value, keys); len(near) > 0 {
		remedy = "did you mean " + near[0] + "?"
	}
	d.at(key.Line, "unknown key%s; %s", name, remedy)
}

func (d *decoder) scalar(key string, n *yaml.Node, v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		value, err := strconv.ParseBool(n.Value)
		if err != nil {
			d.at(n.Line, "%s must be true or false", key)
		}
		v.SetBool(value)
	case reflect.Int:
		value, err := strconv.ParseInt(n.Value, 10, 32)
		if err != nil {
			d.at(n.Line, "%s must be a whole number", key)
		}
		v.SetInt(value)
	case reflect.Float64:
		value, err := strconv.ParseFloat(n.Value, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			d.at(n.Line, "%s must be a number", key)
		}
		v.SetFloat(value)
	default:
		v.SetString(n.Value)
	}
}

package paging

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

// maxParamDepth reaches options: {paginate: {page: 2}}.
const maxParamDepth = 3

// A param is an argument, or a field within one, that may have to do with pages.
type param struct {
	*graph.Field

	folded string

	// index is the argument's place, and path starts with its name.
	index int
	path  []string

	// defaults has, for each part of the path, its default as JSON or nil.
	defaults [][]byte

	// isItemField reports that the items have a field of this name, which it may test.
	isItemField bool
}

type params []*param

// findParams lists the arguments, and then the fields of those that are input objects.
func findParams(schema *sdlgraph.Schema, args []*graph.Field, item *graph.Type) params {
	var found params
	add := func(f *graph.Field, outer param) {
		p := &param{
			Field: f, folded: names.Fold(f.Name), index: outer.index, isItemField: sdlgraph.Find(item.Fields, f.Name) != nil,
			path: append(slices.Clip(outer.path), f.Name), defaults: append(slices.Clip(outer.defaults), schema.Default(f)),
		}
		isAmongFilters := outer.Field != nil && !strings.Contains(outer.folded, "pag")
		if !p.isItemField || !isAmongFilters {
			found = append(found, p)
		}
	}
	for i, arg := range args {
		add(arg, param{index: i})
	}
	for i := 0; i < len(found); i++ {
		outer := found[i]
		if outer.Type.Nullable().Kind == graph.Input && len(outer.path) < maxParamDepth && !isOneOf(outer.Name, "where", "orderby", "cursor") {
			for _, f := range outer.Type.Nullable().Fields {
				add(f, *outer)
			}
		}
	}
	return found
}

// named returns the params that have one of the names and a type that fits, in the names' order.
func (ps params) named(fits func(*graph.Type) bool, folded ...string) []*param {
	var found []*param
	for _, name := range folded {
		for _, p := range ps {
			if fits(p.Type) && p.folded == name {
				found = append(found, p)
			}
		}
	}
	// In files(size: 3, perPage: 10), only one of the two is the size of a page.
	if slices.ContainsFunc(found, func(p *param) bool { return !p.isVague() }) {
		return slices.DeleteFunc(found, (*param).isVague)
	}
	return found
}

func (p *param) isVague() bool { return isOneOf(p.Name, vagueNames...) }

// mayBeFilter reports whether a cursor that no reply gives may be a date or a name instead.
func (p *param) mayBeFilter() bool {
	return p.Type.Nullable() != graph.ID && isOneOf(p.Name, "after", "before", "page", "next", "marker", "startafter", "startkey", "fromkey", "fromtoken", "bookmark")
}

// mayTakeID reports whether a cursor that no reply gives may be the id of an item.
func (p *param) mayTakeID() bool {
	return p.Type.Nullable() == graph.ID || isOneOf(p.Name, "startingafter", "afterid", "lastid")
}

// given returns the value that the arguments have for p, or nil. p may be nil.
func (p *param) given(args []json.RawMessage) []byte {
	if p == nil {
		return nil
	}
	if value := jsonscan.Get(args[p.index], p.path[1:]...); !jsonscan.IsNull(value) {
		return value
	}
	return nil
}

// effective returns the value that the server will take for p, or nil if the schema does not say.
func (p *param) effective(args []json.RawMessage) []byte {
	if p == nil {
		return nil
	}
	value := []byte(args[p.index])
	for i, name := range p.path {
		if i > 0 {
			value = jsonscan.Get(value, name)
		}
		if len(value) == 0 {
			value = p.defaults[i]
		}
	}
	if jsonscan.IsNull(value) {
		return nil
	}
	return value
}

// declared returns p's own default as a number, if it has one.
func (p *param) declared() (int, bool) {
	if p == nil {
		return 0, false
	}
	return number(p.defaults[len(p.defaults)-1])
}

// set puts a value in p's place in args. Nil takes p out.
func (p *param) set(args []json.RawMessage, value []byte) {
	args[p.index] = p.within(args[p.index], 0, value)
}

// within returns what the part of the path at a depth becomes. An input object that was left
// out starts from its default, so that its other fields stay as they were.
func (p *param) within(current []byte, depth int, value []byte) []byte {
	if depth == len(p.path)-1 {
		return value
	}
	if len(current) == 0 {
		current = p.defaults[depth]
	}
	var object jsonscan.Object
	inner := p.path[depth+1]
	for name, member := range jsonscan.Members(current) {
		if string(name) != inner {
			object.Add(string(name), member)
		}
	}
	if member := p.within(jsonscan.Get(current, inner), depth+1, value); member != nil {
		object.Add(inner, member)
	}
	return object.JSON()
}

// number reads a whole number, which a scalar such as BigInt writes as a string.
func number(value []byte) (int, bool) {
	f, err := strconv.ParseFloat(string(jsonscan.Unquote(value)), 64)
	const largestExact = 1 << 53
	if err != nil || !(f > -largestExact && f < largestExact) {
		return 0, false
	}
	return int(f), true
}

func numeral(n int) []byte { return strconv.AppendInt(nil, int64(n), 10) }

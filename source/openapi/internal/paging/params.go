package paging

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// undeclared is the index of an argument that the description lacks.
const undeclared = -1

// A param is a value of a request: an argument, or a field within one.
type param struct {
	// arg is the argument's index, and path leads from it to the field.
	arg  int
	path []string

	// label is the name that a rule uses, query the name in a URL if the value
	// travels there, and name the folded one that role is taken from.
	label, query, name string

	role  role
	field *graph.Field

	// first is the number of the first page or item, and usual and most are the
	// default and greatest size of a page.
	first, usual, most number
}

// A number is a count or a position that may be unknown.
type number struct {
	n     int
	known bool
}

func known(n int) number { return number{n, true} }

// numberOf reads a whole number that is not negative, bare or in a string.
func numberOf(value []byte) number {
	if len(value) == 0 {
		return number{}
	}
	// The bound keeps sums and products of such numbers from overflowing.
	n, err := strconv.ParseUint(string(jsonscan.Unquote(value)), 10, 31)
	if err != nil {
		return number{}
	}
	return known(int(n))
}

// parameters lists the arguments of an operation and the fields within them.
func parameters(e Endpoint) []*param {
	var params []*param
	for i, arg := range e.Operation.Args[:min(len(e.Operation.Args), len(e.Places))] {
		p := &param{arg: i, label: arg.Name, field: arg}
		if place := e.Places[i]; place.In != InBody {
			p.name = roleName(place.Name)
			if place.In == InQuery {
				p.query = place.Name
			}
		}
		params = p.appendWithFields(params, e.Places[i].In == InBody)
	}
	for _, p := range params {
		p.role = p.guessRole(params)
		p.readNumbers()
	}
	return params
}

func (p *param) appendWithFields(params []*param, isBody bool) []*param {
	const deepest = 2
	params = append(params, p)
	t := bare(p.field.Type)
	if t.Kind != graph.Input || len(p.path) == deepest {
		return params
	}
	for _, f := range t.Fields {
		inner := &param{arg: p.arg, path: append(slices.Clip(p.path), f.Name), label: p.label + "." + f.Name, field: f}
		if inner.name = roleName(f.Name); !isBody {
			inner.name = roleName(p.name + "." + f.Name)
		}
		if p.query != "" {
			inner.query = p.query + "[" + f.Name + "]"
		}
		params = inner.appendWithFields(params, false)
	}
	return params
}

// roleName folds a name, without a prefix that only groups it with others, as
// in pagination[offset] or X-Cursor. That of created[after] stays.
func roleName(name string) string {
	whole := fold(withoutVendor(name))
	cut := strings.LastIndexAny(name, ".[")
	if roles[whole] != noRole || cut < 0 {
		return whole
	}
	if leaf := fold(name[cut:]); aboutPages(fold(name[:cut])) || aboutPages(leaf) {
		return leaf
	}
	return whole
}

var (
	saysTime       = lazy.Regexp(`(?i)\b(time|timestamp|timezone|date|epoch|unix|utc|gmt|year|(milli)?seconds|minutes|bytes?)\b`)
	saysPosition   = lazy.Regexp(`(?i)offset|index|skip|pagin|position|first (result|item|record|row)`)
	saysCursor     = lazy.Regexp(`(?i)cursor|token|opaque`)
	saysPageCursor = lazy.Regexp(`(?i)^(an? |the )?(opaque )?(pagination|paging|continuation) (cursor|token)\b`)
	saysPageNumber = lazy.Regexp(`(?i)^(the )?page (number|index)\b`)
	saysPaging     = lazy.Regexp(`(?i)pagin|\b(results?|items|records|rows|entries)\b`)
	saysFromZero   = lazy.Regexp(`(?i)\b(0|zero)[- ](based|indexed)|(start(s|ing)?|begin(s|ning)?|first page is)( at| from| with)? (0|zero)\b`)
	saysFromOne    = lazy.Regexp(`(?i)\b(1|one)[- ](based|indexed)|(start(s|ing)?|begin(s|ning)?|first page is)( at| from| with)? (1|one)\b`)
	saysByDefault  = lazy.Regexp("(?i)default(?:s to| is| value is| value:|:| =)? [\"`]?(\\d+)\\b")
)

// guessRole goes by the name, unless the type or the description speaks against it.
func (p *param) guessRole(all []*param) role {
	t, text := bare(p.field.Type), p.field.Description
	if !p.numeric() && t != graph.String && t != graph.JSON && t != graph.ID && t != graph.UUID {
		if roles[p.name] == cursor && t.Kind == graph.Input { // A compound key.
			return cursor
		}
		return noRole
	}
	switch r := roles[p.name]; {
	case r == itemOffset && saysTime().MatchString(text) && !saysPaging().MatchString(text):
		return noRole
	case p.name == "startat" && !p.numeric():
		return bound
	case p.name == "start", p.name == "from":
		isRange := hasName(all, "end", "to", "until", "stop")
		sized := slices.ContainsFunc(all, func(q *param) bool { return roles[q.name] == pageSize })
		if p.numeric() && !saysTime().MatchString(text) && (saysPosition().MatchString(text) || text == "" && sized && !isRange) {
			return itemOffset
		}
		return bound
	case r == bound && strings.Contains(strings.ToLower(text), "cursor") && p.name != "before" && p.name != "until":
		return cursor
	case r == noRole && !p.numeric() && (strings.HasPrefix(p.name, "nextpage") || saysPageCursor().MatchString(text)):
		return cursor
	case r == noRole && len(p.name) <= len("pg") && p.numeric() && saysPageNumber().MatchString(text):
		return pageNumber
	default:
		return r
	}
}

func hasName(params []*param, names ...string) bool {
	return slices.ContainsFunc(params, func(p *param) bool { return slices.Contains(names, p.name) })
}

func (p *param) numeric() bool {
	t := bare(p.field.Type)
	return t == graph.Int || t == graph.Float
}

// readNumbers takes what the description says of defaults and of where counting starts.
func (p *param) readNumbers() {
	if p.role != pageNumber && p.role != itemOffset && p.role != pageSize {
		return
	}
	text := p.field.Rules + " " + p.field.Description
	if match := saysByDefault().FindStringSubmatch(text); match != nil {
		p.usual = numberOf([]byte(match[1]))
	}
	bounds := cmp.Or(p.field.Bounds, &graph.Bounds{})
	p.most = numberOf([]byte(bounds.Maximum))
	switch {
	case bounds.Minimum == "1", bounds.ExclusiveMinimum == "0":
		p.first = known(1)
	case p.usual.known && p.usual.n <= 1:
		p.first = p.usual
	case saysFromZero().MatchString(text):
		p.first = known(0)
	case saysFromOne().MatchString(text):
		p.first = known(1)
	}
}

// movesPage reports whether the parameter says where a page starts.
func (p *param) movesPage() bool { return p.role != noRole && p.role != pageSize && p.role != bound }

// in returns the parameter's value among args, or nil.
func (p *param) in(args []json.RawMessage) []byte {
	if p.arg == undeclared || p.arg >= len(args) {
		return nil
	}
	if value := jsonscan.Get(args[p.arg], p.path...); !jsonscan.IsNull(value) {
		return value
	}
	return nil
}

// typed returns a scalar as the parameter's type would have it.
func (p *param) typed(value []byte) json.RawMessage {
	text, t := jsonscan.Unquote(value), bare(p.field.Type)
	switch {
	case value[0] == '{', value[0] == '[', t == graph.JSON:
		return jsonscan.AppendCompact(nil, value)
	case p.numeric() && isNumber(text), t == graph.Boolean && (string(text) == "true" || string(text) == "false"):
		return slices.Clone(text)
	}
	return quote(string(text))
}

func isNumber(text []byte) bool {
	return len(text) > 0 && (text[0] == '-' || text[0]-'0' <= 9) && jsonscan.Value(text, 0) == len(text)
}

// withMember returns object with value at path, making objects on the way.
func withMember(object []byte, path []string, value []byte) []byte {
	if len(path) == 0 {
		return value
	}
	out := []byte{'{'}
	for name, member := range jsonscan.Members(object) {
		if string(name) != path[0] {
			out = append(append(append(append(out, quote(string(name))...), ':'), member...), ',')
		}
	}
	out = append(append(out, quote(path[0])...), ':')
	return append(append(out, withMember(jsonscan.Get(object, path[0]), path[1:], value)...), '}')
}

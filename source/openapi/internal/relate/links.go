package relate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// A Link is an OpenAPI link whose operation has been found.
type Link struct {
	Name string

	// To is the index of the link's operation among the routes.
	To int

	Parameters []LinkParameter

	// Drop is told why the link gives no relation, if it gives none.
	Drop func(reason string)
}

// A LinkParameter is a parameter's name, which may start with its location, and
// as JSON a constant or a string that holds runtime expressions.
type LinkParameter struct {
	Name  string
	Value json.RawMessage
}

// A linking is all the links of one name from one type to one operation.
type linking struct {
	op    *graph.Operation
	bound []int
	uses  []linkUse

	relation *graph.Relation

	// otherwise binds an object that none of the links' operations returned.
	otherwise bindFunc
}

// A linkUse is what one operation's link gives for each bound argument.
type linkUse struct {
	from   *graph.Operation
	values []expression
}

// addLinks adds the declared links. One replaces an inferred relation of its
// name, which still serves other objects if it leads to the same call.
func (in *inference) addLinks(routes []Route) {
	linkings := map[relationKey]*linking{}
	for i := range routes {
		from := &routes[i]
		for _, link := range from.Links {
			to := &routes[link.To]
			if link.Name == "" || from.IsFile || !isObject(from.Operation.Result) {
				link.Drop("the result is not an object, so it has no place for a field")
				continue
			}
			bound, values, err := compileLink(from, to, link)
			if err != nil {
				link.Drop(err.Error())
				continue
			}
			key := relationKey{nullable(from.Operation.Result), link.Name}
			if linkings[key] == nil {
				linkings[key] = &linking{op: to.Operation, bound: bound}
				in.install(key, linkings[key], from)
			}
			if l := linkings[key]; l.op == to.Operation && slices.Equal(l.bound, bound) {
				l.uses = append(l.uses, linkUse{from.Operation, values})
				l.relation.Keys = append(l.relation.Keys, linkKeys(link)...)
			} else {
				link.Drop("an earlier link of the same type has that name; rename one")
			}
		}
	}
}

func (in *inference) install(key relationKey, l *linking, from *Route) {
	segments := splitPath(l.op.Path)
	r := graph.Relation{
		On: key.on, Name: key.name, Operation: l.op, Bound: l.bound, Bind: l.bind,
		Many:     len(segments) > 0 && in.returnsMany(l.op, segments[len(segments)-1]),
		Evidence: "link of " + from.Operation.Origin,
	}
	inferred := in.named[key]
	if inferred == nil {
		l.relation = &r
		in.add(&r)
		return
	}
	if inferred.Operation == l.op && len(inferred.Bound) == len(l.bound) && isSubset(inferred.Bound, l.bound) {
		l.otherwise = reordered(inferred.Bind, inferred.Bound, l.bound)
		r.Evidence, r.Keys = r.Evidence+", or else "+inferred.Evidence, inferred.Keys
	}
	*inferred, l.relation = r, inferred
}

func isSubset(some, all []int) bool {
	return !slices.ContainsFunc(some, func(i int) bool { return !slices.Contains(all, i) })
}

type bindFunc = func(graph.Parent) ([]json.RawMessage, *graph.Error)

// reordered returns bind with its values in the order of another list of the
// same arguments.
func reordered(bind bindFunc, from, to []int) bindFunc {
	return func(parent graph.Parent) ([]json.RawMessage, *graph.Error) {
		values, err := bind(parent)
		if values == nil {
			return nil, err
		}
		result := make([]json.RawMessage, len(to))
		for i, arg := range to {
			result[i] = values[slices.Index(from, arg)]
		}
		return result, nil
	}
}

// compileLink returns the arguments that a link fills, in order, and their
// values. It fails if any cannot be followed, since leaving out a filter would
// answer with more than was meant.
func compileLink(from, to *Route, link Link) (bound []int, values []expression, err error) {
	byArg := map[int]expression{}
	for _, p := range link.Parameters {
		arg := to.param(p.Name, "")
		if in, name, qualified := strings.Cut(p.Name, "."); arg < 0 && qualified {
			arg = to.param(name, in)
		}
		value := compileExpression(from, p.Value)
		if arg < 0 || byArg[arg] != nil {
			return nil, nil, fmt.Errorf("%.60q does not name one parameter of %s", p.Name, to.Operation.Origin)
		}
		if value == nil {
			return nil, nil, fmt.Errorf("the value of %.60q is not a constant, an argument of the request or a part of $response.body", p.Name)
		}
		bound, byArg[arg] = append(bound, arg), value
	}
	slices.Sort(bound)
	for _, arg := range bound {
		values = append(values, byArg[arg])
	}
	if !needsOnly(to.Operation, bound) {
		return nil, nil, fmt.Errorf("it does not give all that %s requires", to.Operation.Origin)
	}
	return bound, values, nil
}

// param returns the index of the one parameter with a name, or -1. An empty
// location is any.
func (r *Route) param(name, in string) int {
	matches := func(p Param) bool {
		return (in == "" || p.In == in) && (p.Name == name || p.In == "header" && strings.EqualFold(p.Name, name))
	}
	i := slices.IndexFunc(r.Params, matches)
	if i >= 0 && slices.ContainsFunc(r.Params[i+1:], matches) {
		return -1
	}
	return i
}

func (l *linking) bind(parent graph.Parent) ([]json.RawMessage, *graph.Error) {
	for _, use := range l.uses {
		if (origin{op: use.from}).returned(parent) {
			return l.evaluate(use, parent)
		}
	}
	if l.otherwise != nil {
		return l.otherwise(parent)
	}
	err := unbound(l.op, "the link holds only for the result of "+l.uses[0].from.Origin)
	return nil, (&locator{item: origin{op: l.uses[0].from}}).withAdvice(err)
}

// evaluate leaves out an optional argument that the request left out, but takes
// a blank in the reply for a null key.
func (l *linking) evaluate(use linkUse, parent graph.Parent) ([]json.RawMessage, *graph.Error) {
	values := make([]json.RawMessage, len(l.bound))
	for i, expression := range use.values {
		value, isKey := expression(parent)
		switch arg := l.op.Args[l.bound[i]]; {
		case !isBlank(value):
			values[i] = value
		case isKey:
			return nil, nil
		case arg.Type.Kind == graph.NonNull:
			return nil, unbound(l.op, "the link takes "+arg.Name+" from an argument that "+use.from.Name+" was not given")
		}
	}
	return fitAll(values, l.op, l.bound)
}

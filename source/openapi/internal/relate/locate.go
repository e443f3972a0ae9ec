package relate

import (
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A search is one use of a locator.
type search struct {
	*locator
	parent graph.Parent
	values []json.RawMessage
}

// locate returns the values of the first n slots for an object, to be used in a
// call of op. It returns nil and no error if a key is null.
func (loc *locator) locate(parent graph.Parent, n int, op *graph.Operation) ([]json.RawMessage, *graph.Error) {
	s := search{locator: loc, parent: parent, values: make([]json.RawMessage, n, n+1)}
	isHere := s.fromURL(loc.own)
	if loc.item.returned(parent) {
		isHere = true
		s.fromCall(loc.item)
	}
	isListed := loc.list.returned(parent)
	if !isHere && !isListed && s.isElsewhere() {
		return nil, unbound(op, "this object belongs to another collection")
	}
	isHere = s.fromURL(loc.outer) || isHere || isListed
	if !isHere && !loc.trusted {
		return nil, unbound(op, "nothing shows that this object is one of those under that path", loc.item.op, loc.list.op)
	}
	hasNull := s.fromProperties()
	if isListed {
		s.fromCall(loc.list)
	}
	missing := slices.IndexFunc(s.values, func(v json.RawMessage) bool { return v == nil })
	switch {
	case missing < 0:
		return s.values, nil
	case hasNull:
		return nil, nil
	default:
		return nil, unbound(op, "this object does not say what its {"+loc.slots[missing].name+"} is", loc.item.op, loc.list.op)
	}
}

// fromURL takes what the first address that matches gives.
func (s *search) fromURL(addresses []address) bool {
	for i := range addresses {
		if values := addresses[i].values(s.parent.Data); values != nil && !s.isPageAddress(values) {
			for hole, value := range values {
				s.offer(hole, diag.AppendString(nil, value))
			}
			return true
		}
	}
	return false
}

// isPageAddress reports whether a URL's values end in a title where the object's
// key should be, as in /posts/hello-world for the post 7. Such a URL is a web
// page's, or another site's, and only happens to fit the template.
func (s *search) isPageAddress(values []string) bool {
	if len(values) == 0 || len(values) != len(s.slots) {
		return false
	}
	last, slot := values[len(values)-1], s.slots[len(values)-1]
	if slot.property == nil || slot.takesOtherKey {
		return false
	}
	key := keyAt(s.parent.Data, slot.property, s.idField)
	if isBlank(key) || string(jsonscan.Unquote(key)) == last {
		return false
	}
	slug := jsonscan.Get(s.parent.Data, "slug")
	isSlug := !isBlank(slug) && string(jsonscan.Unquote(slug)) == last
	return isSlug || wholeNumber(string(key)) != nil && wholeNumber(last) == nil
}

func (s *search) fromCall(o origin) {
	for hole, arg := range o.args {
		if arg < len(s.parent.Call.Args) {
			s.offer(hole, s.parent.Call.Args[arg])
		}
	}
}

func (s *search) offer(hole int, value json.RawMessage) {
	if hole < len(s.values) && s.values[hole] == nil && !s.slots[hole].takesOtherKey {
		s.values[hole] = value
	}
}

// fromProperties fills the slots that are still empty, and reports whether the
// object has a null for one of them.
func (s *search) fromProperties() (hasNull bool) {
	for hole := range s.values {
		if property := s.slots[hole].property; property != nil && s.values[hole] == nil {
			if value := keyAt(s.parent.Data, property, s.idField); isBlank(value) {
				hasNull = hasNull || len(value) > 0
			} else {
				s.values[hole] = value
			}
		}
	}
	return hasNull
}

// keyAt returns the value at a property, which is null if an object on the way
// is. A bare id in an object's place answers for that object's id.
func keyAt(data []byte, property []string, idField string) []byte {
	for i, name := range property {
		if jsonscan.Peek(data, jsonscan.Space(data, 0)) == '{' {
			data = jsonscan.Get(data, name)
		} else if !jsonscan.IsNull(data) && name != idField && (i == 0 || name != "id") {
			return nil
		}
	}
	return data
}

func (s *search) isElsewhere() bool {
	return slices.ContainsFunc(s.rivals, func(o origin) bool { return o.returned(s.parent) }) ||
		slices.ContainsFunc(s.elsewhere, func(a address) bool { return a.values(s.parent.Data) != nil })
}

// unbound is the error of a relation to op that cannot be followed. worksAfter are the
// reads, some of which may be nil, on whose results it can be.
func unbound(op *graph.Operation, why string, worksAfter ...*graph.Operation) *graph.Error {
	hint, lead := "Call "+op.Name+" directly, with its arguments", ", or select this field on the result of "
	for _, read := range worksAfter {
		if read != nil {
			hint, lead = hint+lead+read.Name, " or "
		}
	}
	return &graph.Error{Code: code.Unbound, Message: op.Origin + " cannot be called from here: " + why, Hint: hint + "."}
}

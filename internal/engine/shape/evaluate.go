package shape

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/conform"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// An evaluator applies compiled directives to the items of one list.
type evaluator struct {
	Follower
	pending bool
	err     *diag.Error

	// redacted reports that a part of some value was masked.
	redacted bool

	// item is the one being filtered or measured, and row the one being computed.
	item Value
	row  tableRow

	// gone are the first errors of relations that were taken for null.
	gone diag.List

	searches keySearches
}

// follow takes a step from v to a field. ok is false if the value is not known yet, or
// cannot be.
func (e *evaluator) follow(v Value, s step) (next Value, ok bool) {
	if !e.SpendWork(len(v.Data) + 1) {
		e.pending = true
		return Value{}, false
	}
	if jsonscan.IsNull(v.Data) {
		return Value{}, e.isData(v)
	}
	if s.field == schema.RawField {
		return Value{Data: e.Raw(v.Data, s.owner, s.place)}, true
	}
	if s.owner.IDField != nil && v.Data[0] != '{' && s.selected == nil {
		if s.field == s.owner.IDField {
			return v, true
		}
		if s.owner.Expand == nil {
			return Value{}, e.fail(NotExpanded(s.owner, s.field, v.Data))
		}
		v, ok = e.related(s.owner.Expand, nil, v)
		if !ok || jsonscan.IsNull(v.Data) {
			return Value{}, ok
		}
	}
	switch {
	case s.selected != nil:
		next, ok = e.projected(v, s)
	case s.field.Relation != nil:
		next, ok = e.related(s.field.Relation, s.want, v)
	default:
		next, ok = e.member(v, s)
	}
	if !ok || !e.fitsList(next, s) {
		return Value{}, false
	}
	return e.masked(s, v, next)
}

// member returns a field that comes with its object.
func (e *evaluator) member(object Value, s step) (_ Value, ok bool) {
	next := object.Member(s.wire)
	if next.Data == nil || s.isAside {
		record, err := conform.Record(s.owner, object.Data)
		// An item with none of its fields is a fault. Within one, it may be a map of settings.
		if err != nil && next.Data == nil && (object.Depth == 0 || len(object.Data) == len(e.item.Data)) {
			return Value{}, e.fail(err)
		}
		if record != nil {
			next.Data = jsonscan.Get(record, s.wire)
		}
	}
	switch {
	case e.withheld(s, object, next):
		return Value{}, true
	case next.Data == nil:
		next.Data = s.field.Absent()
	case next.Gaps.Rest() != nil:
		return e.await(e.Rest(s.field, s.want, next))
	}
	return next, e.isData(next)
}

// fitsList reports whether a value that is to be read as a list is one.
func (e *evaluator) fitsList(v Value, s step) bool {
	if s.typ().Kind != graph.List || jsonscan.IsNull(v.Data) || isList(v) {
		return true
	}
	return e.fail(diag.New(code.BadReply, nil, "%s.%s is described as a list, and one item has something else.", s.owner.Name, s.field.Name).
		WithHint("Select _raw to see it, or use another field."))
}

// fail records the first error. It returns false, for "not known".
func (e *evaluator) fail(err *diag.Error) bool {
	e.err = cmp.Or(e.err, err)
	return false
}

// isData reports whether v is a value, and not the null of a failure.
func (e *evaluator) isData(v Value) bool {
	return v.Gaps.Failure() == nil || !jsonscan.IsNull(v.Data) || e.fail(v.Gaps.Failure())
}

// NotExpanded is the error for a field of an object that came as a bare id.
func NotExpanded(t *schema.Type, f *schema.Field, id []byte) *diag.Error {
	if t.ExpandDenial != nil {
		return t.ExpandDenial.Forbid("what fetches this " + t.Name + ", of which the API sent only the id")
	}
	return diag.New(code.NotExpanded, nil, "The API sent only the id %s of this %s, so its %s is unknown.", clip.Excerpt(id), t.Name, f.Name).
		WithHint("Fetch it by that id, or pass the argument that makes the API expand it.")
}

func (e *evaluator) related(r *schema.Relation, want *schema.Want, parent Value) (Value, bool) {
	v, ready, err := e.Whole(r, want, parent)
	if err != nil && e.isGone(err) {
		return Value{}, true
	}
	return e.await(v, ready, err)
}

// isGone reports whether an error says that a key leads to nothing. That is as good as a null
// key, but is told of.
func (e *evaluator) isGone(err *diag.Error) bool {
	const mostTold = 10
	isGone := err.Code != code.Incomplete && (err.Status == http.StatusNotFound || err.Status == http.StatusGone)
	if isGone && len(e.gone) < mostTold {
		err.Message = "One item's relation was taken for null. " + err.Message
		e.gone = append(e.gone, err.WithHint("The rest of the list is as asked for."))
	}
	return isGone
}

func (e *evaluator) await(v Value, ready bool, err *diag.Error) (Value, bool) {
	e.pending = e.pending || !ready
	return v, ready && (err == nil || e.fail(err))
}

func isList(v Value) bool { return jsonscan.Peek(v.Data, 0) == '[' }

func items(v Value) []Value { return slices.Collect(v.eachItem) }

// reach appends the values at the end of steps. A list on the way gives one for
// each of its items; a list at the end stays whole.
func (e *evaluator) reach(found []json.RawMessage, v Value, steps []step) (_ []json.RawMessage, ok bool) {
	switch {
	case len(steps) == 0:
		return append(found, v.Data), true
	case steps[0].field == nil:
		return e.reachKeys(found, v, steps)
	case isList(v):
		ok = true
		for _, item := range items(v) {
			var known bool
			found, known = e.reach(found, item, steps)
			ok = ok && known
		}
		return found, ok
	}
	v, ok = e.follow(v, steps[0])
	if !ok {
		return found, false
	}
	return e.reach(found, v, steps[1:])
}

// reachKeys is reach within a JSON value.
func (e *evaluator) reachKeys(found []json.RawMessage, v Value, steps []step) (_ []json.RawMessage, ok bool) {
	if len(steps) == 1 {
		return e.reachKey(found, v.Data, steps[0], steps[0].wire)
	}
	values, ok := e.reachKey(nil, v.Data, steps[0], steps[0].wire)
	for _, value := range values {
		var known bool
		found, known = e.reach(found, Value{Data: value}, steps[1:])
		ok = ok && known
	}
	return found, ok
}

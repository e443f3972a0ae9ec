package shape

import (
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// A directive sees values as they are once masked, so no answer depends on a secret.
// To compare the marker would give a wrong answer, so a directive that needs a masked
// value is refused: when it is compiled if the schema shows that, and else when it runs.

// Untestable returns the error for a use of a masked value to filter, sort or group.
func Untestable(what string) *diag.Error {
	return diag.New(code.Masked, nil, "%s is a secret, so it cannot be filtered, sorted, grouped or passed on.", what).
		WithHint("Use another field. " + secret.Remedy)
}

// SecretKey returns the error for a relation that would pass on a masked value.
func SecretKey(r *schema.Relation, key string) *diag.Error {
	return diag.New(code.Masked, nil, "%s is a secret, so it cannot be passed to %s.", key, r.Operation.Address).
		WithHint("Leave this relation out. " + secret.Remedy)
}

// locate gives a step its place, and refuses it if its value is always masked.
func (c *compiler) locate(s step) step {
	outer := c.place
	s.place = s.field.Place(s.owner, outer)
	s.labels, c.place = s.field.Labels(s.owner, s.place), s.place
	if schema.Hides(s.field.Type, s.place) {
		c.add(Untestable(s.owner.Name + "." + s.field.Name))
	}
	if r := s.field.Relation; r != nil {
		if key := r.SecretKey(outer); key != "" {
			c.add(SecretKey(r, key))
		}
	}
	return s
}

// PlaceIn returns where a value lies, given the object that holds it, if labels in
// that object can make it a secret.
func PlaceIn(object []byte, place secret.Place, labels []*graph.Field) secret.Place {
	if labels != nil && secret.IsLabelled(object) {
		return secret.Marked
	}
	return place
}

// masked returns the value that a step from one value has reached, as a directive may
// see it. A JSON value is masked whole on the way in, so steps within it only look.
func (e *evaluator) masked(s step, from, next Value) (_ Value, ok bool) {
	if s.isShown && secret.IsMasked(next.Data) {
		return Value{}, e.refuse(s.wire)
	}
	if s.field.Type.Named().IsLeaf() {
		return e.mask(next, PlaceIn(from.Data, s.place, s.labels), s.wire)
	}
	return next, true
}

func (e *evaluator) mask(v Value, place secret.Place, name string) (_ Value, ok bool) {
	var found bool
	v.Data, found = place.Mask(v.Data)
	if found && secret.IsMasked(v.Data) {
		return Value{}, e.refuse(name)
	}
	e.redacted = e.redacted || found
	return v, true
}

// refuse records that a masked value was needed. It returns false, for "not known".
func (e *evaluator) refuse(name string) bool {
	return e.fail(Untestable("One item's " + clip.Excerpt(name)).
		WithHint("Leave such items out with an earlier term of @filter, or use another field. " + secret.Remedy))
}

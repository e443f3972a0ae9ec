package shape

import (
	"bytes"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// withheld reports whether a step from one value to the next must give null,
// because it could show a withheld field although it names none.
func (e *evaluator) withheld(s step, from, next Value) bool {
	if LostMember(s.owner, from.Data) != nil {
		return true
	}
	// A record that is sent in place of a scalar may be of a type with such a field.
	return e.HasWithheld() && IsFlat(s.field.Type.Named()) && HoldsObject(next.Data)
}

// IsFlat reports whether no value of a named type is an object or a list, as JSON's may be.
func IsFlat(t *schema.Type) bool { return t.Specified() || t.IsText() || t.Kind == graph.Enum }

// LostMember returns why a value of type t is of a member that t has lost, or nil.
func LostMember(t *schema.Type, value []byte) *schema.Denial {
	if !t.HasLostMembers() {
		return nil
	}
	return t.LostMember(string(jsonscan.Unquote(jsonscan.Get(value, schema.TypenameField.Name))))
}

// HoldsObject reports whether a value is an object, or a list that may have one.
func HoldsObject(value []byte) bool {
	for item := range jsonscan.Items(value) {
		if item[0] == '{' || item[0] == '[' && bytes.IndexByte(item, '{') >= 0 {
			return true
		}
	}
	return jsonscan.Peek(value, 0) == '{'
}

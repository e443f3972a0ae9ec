package check

import (
	"slices"
	"strings"
)

// The classes of result. Every exposed operation is in one.
const (
	TypedObject  Count = "typed: an object, or a list of them"
	TypedScalar  Count = "typed: a scalar or an enum, or a list of them"
	TypedText    Count = "typed: String, for text such as XML or CSV"
	TypedBinary  Count = "typed: Binary, for a file"
	Acknowledged Count = "typed: Boolean, for a 202 or 204 with no content"

	NoContent   Count = "JSON: no content is declared"
	NoSchema    Count = "JSON: the content has no schema, or an empty one"
	FreeForm    Count = "JSON: a free-form object or a map"
	UnlikeKinds Count = "JSON: a union of unlike kinds"
	Untyped     Count = "untyped although the schema gives a type"
)

// ResultClasses lists them in the order of a report.
var ResultClasses = []Count{
	TypedObject, TypedScalar, TypedText, TypedBinary, Acknowledged, NoContent, NoSchema, FreeForm, UnlikeKinds, Untyped,
}

// resultClass says how the result is typed. The reason for JSON comes from the
// description, not from Skein.
func (o *operation) resultClass() Count {
	chosen, declared := o.replyOffer()
	switch t := o.def.Type; {
	case (o.schema.isOurs(t, "Binary") || t.NamedType == "String") && o.isStructured(chosen):
		return Untyped
	case o.schema.isOurs(t, "Binary"):
		return TypedBinary
	case o.schema.composite(t) != nil:
		return TypedObject
	case t.Name() == "JSON" && !declared:
		return NoContent
	case t.Name() == "JSON":
		return o.whyJSON(chosen)
	case !declared:
		return Acknowledged
	case t.NamedType == "String" && chosen.format != asJSON:
		return TypedText
	}
	return TypedScalar
}

// isStructured reports whether an offer is JSON with properties, which Skein may
// not pass off as text or a file.
func (o *operation) isStructured(c offer) bool {
	return (c.format == asJSON || c.format == asRange) && o.maker.Outline(c.schema).HasProperties
}

func (o *operation) whyJSON(chosen offer) Count {
	outline := o.maker.Outline(chosen.schema)
	switch {
	case len(outline.Kinds) > 1 && (outline.HasProperties || slices.ContainsFunc(outline.Kinds, isNotObject)):
		return UnlikeKinds
	case outline.HasProperties:
		return Untyped
	case slices.Equal(outline.Kinds, []string{""}), o.maker.IsFile(chosen.schema):
		return NoSchema
	case !isNotObject(outline.Kinds[0]):
		return FreeForm
	}
	return Untyped
}

func isNotObject(kind string) bool { return !strings.HasSuffix(kind, "object") }

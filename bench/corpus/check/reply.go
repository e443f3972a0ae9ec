package check

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/skein-mcp/skein/bench/corpus/sample"
	"github.com/skein-mcp/skein/bench/corpus/spec"
)

const (
	someText  = "plain text, é\n"
	someBytes = "\x89\x00\xff\xfe\x01bytes"
)

// A reply is what the stand-in answers, and the result that it should give.
type reply struct {
	status    int
	mediaType string
	body      []byte

	// value is the result in the description's own names. If the reply is empty
	// that is true or null, whichever the type allows.
	value any

	// schema is set if value was made from it.
	schema spec.Object
}

// replyOffer returns the media type that the stand-in answers with.
func (o *operation) replyOffer() (offer, bool) {
	list := offers(o.Reply)
	if len(list) == 0 {
		return offer{}, false
	}
	// Forms and parts are no use to a reader that has a choice.
	chosen := list[max(0, slices.IndexFunc(list, func(c offer) bool { return c.format != asForm && c.format != asParts }))]
	if chosen.format == asJSON && chosen.schema == nil {
		chosen.schema = o.borrowedSchema(list)
	}
	return chosen, true
}

// borrowedSchema returns the structure that a sibling gives JSON without a schema.
func (o *operation) borrowedSchema(list []offer) spec.Object {
	for _, other := range list {
		if other.format != asParts && other.format != asLines && o.maker.Outline(other.schema).HasProperties {
			return other.schema
		}
	}
	return nil
}

func (o *operation) makeReply() *reply {
	r := &reply{status: o.Status}
	chosen, declared := o.replyOffer()
	if !declared || o.Method == http.MethodHead || o.Status == http.StatusNoContent {
		return r
	}
	if isConcrete(chosen.mediaType) {
		r.mediaType = bareType(chosen.mediaType)
	}
	switch result := o.def.Type; {
	case o.schema.isOurs(result, "Binary"):
		r.fill("application/octet-stream", []byte(someBytes), map[string]any{"size": json.Number(strconv.Itoa(len(someBytes)))})
	case chosen.format != asJSON && result.NamedType == "String":
		r.fill("text/plain", []byte(someText), someText)
	case chosen.format == asLines:
		o.makeLines(r, chosen)
	default:
		r.schema = chosen.schema
		value, _ := o.maker.Make(r.schema, sample.Plan{Reply: true, Branch: o.branch})
		r.fill("application/json", spec.EncodeJSON(value), value)
	}
	return r
}

func (r *reply) fill(usualType string, body []byte, value any) {
	if r.body, r.value = body, value; r.mediaType == "" {
		r.mediaType = usualType
	}
}

// makeLines takes a schema to describe one line, unless it is a list.
func (o *operation) makeLines(r *reply, chosen offer) {
	value, _ := o.maker.Make(chosen.schema, sample.Plan{Reply: true, Branch: o.branch})
	lines, isList := value.([]any)
	if !isList {
		lines = []any{value, value}
	}
	r.fill("", encodeLines(lines), lines)
}

func encodeLines(lines []any) (body []byte) {
	for _, line := range lines {
		body = append(append(body, spec.EncodeJSON(line)...), '\n')
	}
	return body
}

// replyFlaw says why the reply does not fit its schema, or returns nil.
func (o *operation) replyFlaw(r *reply) *Finding {
	flaw := o.maker.Check(r.schema, r.value, true)
	if flaw == nil {
		return nil
	}
	if _, met := o.maker.Make(r.schema, sample.Plan{Reply: true, Branch: o.branch}); met != nil {
		flaw = met
	}
	f := flawed(flaw)
	f.Kind = "reply: " + f.Kind
	return f
}

package wire

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/names"
	"github.com/skein-mcp/skein/internal/text/suggest"
	"github.com/skein-mcp/skein/internal/upstream"
)

// described returns what the document says of a status, and whether that is the reply
// that types the result. A status that it lacks is taken for that one, except for a 202,
// which says by itself that the result is still to come.
func (x *exchange) described(status int, result *graph.Type) (t *graph.Type, isUsual bool) {
	key := strconv.Itoa(status)
	other, ok := x.Others[key]
	if !ok && key != x.Reply.Status {
		other, ok = x.Others["2XX"]
	}
	isUndescribed202 := status == http.StatusAccepted && key != x.Reply.Status && strings.HasPrefix(x.Reply.Status, "20")
	switch {
	case ok && other.Shape == Acknowledged, !ok && isUndescribed202:
		return graph.JSON, false
	case ok:
		return other.Type, false
	}
	return result, true
}

// readSuccess turns a successful reply into the call's result, unless it would pass for
// the reply of another status. The note says which status came, where that matters.
func (x *exchange) readSuccess(reply *upstream.Reply, call *graph.Call, save saver) (data []byte, note string, err *graph.Error) {
	result := call.Operation.Result
	t, isUsual := x.described(reply.Status, result)
	if isUsual && x.hasOnlyAddedFields(reply.Body, result) {
		return nil, "", reply.BadReply("a "+strconv.Itoa(reply.Status)+" with none of the fields that are described for it", "act on what it says")
	}
	if isUsual && !call.Operation.WantsSelection {
		data, err = x.decode(reply, result, save)
		return data, "", err
	}
	status := strings.TrimSpace(fmt.Sprintf("%d %s", reply.Status, http.StatusText(reply.Status)))
	refuse := func(what, hint string) ([]byte, string, *graph.Error) {
		return nil, "", reply.BadReply("a "+status+" "+what, hint)
	}
	const later = "the result is not ready; ask again later"
	body := bytes.TrimSpace(reply.Body)
	isPending := reply.Status == http.StatusAccepted && !isUsual
	isEmpty := len(body) == 0 || isPending && string(body) == "{}"
	if isPending {
		note = "The API answered " + status + ", so the work may not be done yet."
	}
	switch {
	case isPending && isEmpty && !x.writes && x.Reply.Shape != Acknowledged:
		return refuse("with no content", later)
	case result == graph.JSON:
	case isEmpty && isPending && x.Reply.Shape != Acknowledged:
		return []byte("null"), note, nil
	case isEmpty, isUsual:
	case x.Reply.Shape == Acknowledged:
		note = "The API answered " + status + ": " + clip.To(reply.Excerpt(), 200)
	case t != graph.JSON && !canHold(result, t, x.writes), t == graph.JSON && isPending && !x.mayBeResult(body, result):
		return refuse("with other content than the result's type describes", "act on what it says, or ask again later")
	}
	if data, err = x.decode(reply, result, save); err != nil || isEmpty || t.Named().Kind != graph.Object {
		return data, note, err
	}
	var found fieldCount
	x.countFields(&found, call.Selection, t.Named(), data, 0)
	// A ticket may share an id with the report. Only a caller who asks for more of it expects one.
	isMistaken := found.own == 0 || isPending && found.distinctive == 0
	switch {
	case found.foreign == nil:
		return data, note, nil
	case isMistaken:
		what := "that has no " + suggest.List(found.foreign, 8) + "; its keys are " + x.request.Secrets.Text(keysOf(data))
		return refuse(what, "select the fields that it has too")
	case !isUsual, reply.Status == http.StatusAccepted:
		note = "The API answered " + status + ", which has no " + suggest.List(found.foreign, 8) + "."
	}
	return data, note, nil
}

// canHold reports whether a value of type t can be read as the result. A write may answer
// with one of the records that it lists.
func canHold(result, t *graph.Type, writes bool) bool {
	switch {
	case result == t, result == graph.JSON, t == graph.JSON, writes && result.Of == t:
		return true
	case result == Binary || t == Binary, result.Kind != t.Kind && (t.Kind > graph.Enum || result.Kind > graph.Enum):
		return false
	case result.Kind == graph.List:
		return canHold(result.Of, t.Of, false)
	}
	return true
}

// mayBeResult reports whether the content of a 202 with no schema could be the usual result.
func (x *exchange) mayBeResult(body []byte, result *graph.Type) bool {
	if result.Named().Kind != graph.Object || result == Binary {
		return result.Kind == graph.List && body[0] == '[' || x.writes && body[0] != '{'
	}
	if result.Kind == graph.List && body[0] != '[' && !x.writes {
		return false
	}
	record := firstRecord(body)
	return record == nil || x.hasField(record, result, false)
}

// hasField reports whether a record has one of the result's added fields, or one of its others.
func (x *exchange) hasField(record []byte, result *graph.Type, added bool) bool {
	return slices.ContainsFunc(result.Named().Fields, func(f *graph.Field) bool { return x.Added[f] == added && valueAt(record, f.Name) != nil })
}

// hasOnlyAddedFields reports a reply that would pass for the usual one only because the
// result's type has taken in the fields of another status.
func (x *exchange) hasOnlyAddedFields(body []byte, result *graph.Type) bool {
	if len(x.Added) == 0 || !slices.ContainsFunc(result.Named().Fields, func(f *graph.Field) bool { return x.Added[f] }) {
		return false
	}
	record := firstRecord(body)
	return x.hasField(record, result, true) && !x.hasField(record, result, false)
}

// A fieldCount sorts the selected fields by whether the status that came has them.
type fieldCount struct {
	// own counts those that it has, and distinctive those of them that the usual reply lacks.
	own, distinctive int
	foreign          []string
}

func (x *exchange) countFields(found *fieldCount, selections []graph.Selection, t *graph.Type, data []byte, depth int) {
	const deepest = 2
	record := firstRecord(data)
	if record == nil {
		found.own++
		return
	}
	for _, selection := range selections {
		for _, f := range selection.Fields {
			value := valueAt(record, f.Field.Name)
			i := slices.IndexFunc(t.Fields, func(own *graph.Field) bool { return own.Name == f.Field.Name && !x.Added[own] })
			switch {
			case i < 0 && value == nil:
				found.foreign = append(found.foreign, f.Field.Name)
			case x.Added[f.Field]:
				found.own++
				found.distinctive++
			case i >= 0 && len(f.Sub) > 0 && depth < deepest && t.Fields[i].Type.Named().Kind == graph.Object:
				x.countFields(found, f.Sub, t.Fields[i].Type.Named(), value, depth+1)
			default:
				found.own++
			}
		}
	}
}

// firstRecord returns data or its first item, if that is an object.
func firstRecord(data []byte) []byte {
	for item := range jsonscan.Items(data) {
		data = item
		break
	}
	if jsonscan.Peek(data, 0) != '{' {
		return nil
	}
	return data
}

// valueAt finds a key in any letter case, as the engine does.
func valueAt(record []byte, name string) []byte {
	for key, value := range jsonscan.Members(record) {
		if names.Fold(string(key)) == names.Fold(name) {
			return value
		}
	}
	return nil
}

func keysOf(data []byte) string {
	var keys []string
	for key := range jsonscan.Members(firstRecord(data)) {
		keys = append(keys, clip.Excerpt(key))
	}
	if keys == nil {
		return "none"
	}
	return suggest.List(keys, 20)
}

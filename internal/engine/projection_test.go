package engine_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/testkit/graphtest"
)

func TestProjection(t *testing.T) {
	for _, c := range []struct {
		name, field, reply, want string
		errs                     []string
	}{
		{name: "order asked for", field: `item(id: 1) { name id }`, reply: ` { "id" : 1 , "x" : [ {"id": 2} ] , "name" : "a" } `, want: `{"name":"a","id":1}`},
		{name: "aliases", field: `item(id: 1) { a: id b: id __typename }`, reply: `{"id":1}`, want: `{"a":1,"b":1,"__typename":"Item"}`},
		{name: "missing is null", field: `item(id: 1) { name owner { id } tags }`, reply: `{}`, want: `{"name":null,"owner":null,"tags":null}`},
		{name: "empty reply", field: `item(id: 1) { id }`, want: `null`},
		{name: "digits kept", field: `item(id: 1) { id }`, reply: `{"id":18446744073709551615.10}`, want: `{"id":18446744073709551615.10}`},
		{name: "wire name", field: `item(id: 1) { plus_1 }`, reply: `{"plus_1":0,"+1":3}`, want: `{"plus_1":3}`},
		{name: "escaped key, last wins", field: `item(id: 1) { id }`, reply: `{"id":1,"\u0069d":2}`, want: `{"id":2}`},
		{name: "JSON is compact", field: `item(id: 1) { meta }`, reply: "{\"meta\": {\n \"a b\": [1, \"x \\\" y\"] }}", want: `{"meta":{"a b":[1,"x \" y"]}}`},
		{name: "enums", field: `items { state }`, reply: `[{"state":"on hold"},{"state":"new"},{"state":4}]`, want: `[{"state":"on_hold"},{"state":"new"},{"state":4}]`},
		{name: "nested lists", field: `item(id: 1) { grid }`, reply: `{"grid":[[1,null],[],null]}`, want: `{"grid":[[1,null],[],null]}`},
		{name: "bad UTF-8", field: `item(id: 1) { name }`, reply: "{\"name\":\"a\xffb\"}", want: "{\"name\":\"a\uFFFDb\"}"},
		{name: "whole reply is believed", field: `text`, reply: `{"a": 1}`, want: `{"a":1}`},
		{name: "merged selections", field: `item(id: 1) { owner { id } ... { owner { name } } }`, reply: `{"owner":{"id":1,"name":"n"}}`, want: `{"owner":{"id":1,"name":"n"}}`},
		{name: "bare id", field: `item(id: 1) { owner { id __typename } }`, reply: `{"owner":7}`, want: `{"owner":{"id":7,"__typename":"Person"}}`},
		{
			name: "bare id asked for more", field: `item(id: 1) { owner { id name } }`, reply: `{"owner":"p7"}`,
			want: `{"owner":{"id":"p7","name":null}}`, errs: []string{"NOT_EXPANDED [shop r owner name]"},
		},
		{
			name: "wrong shapes", field: `items { id name tags parent { id } }`, reply: `[{"id":1,"name":{"a":1},"tags":"x","parent":[1]},5]`,
			want: `[{"id":1,"name":null,"tags":null,"parent":null},null]`,
			errs: []string{"BAD_REPLY [shop r 0 name]", "BAD_REPLY [shop r 0 tags]", "BAD_REPLY [shop r 0 parent]", "BAD_REPLY [shop r 1]"},
		},
		{
			name: "null climbs to a nullable parent", field: `strict { name rows { name } }`, reply: `{"name":"a","rows":[{"name":"b"},{},{}]}`,
			want: `{"name":"a","rows":null}`, errs: []string{"BAD_REPLY [shop r rows 1 name]"},
		},
		{
			name: "union", field: `find { __typename ... on Node { id } ... on Item { state } }`,
			reply: `[{"id":1,"__typename":"Person"},{"__typename":"Item","id":2,"state":"open"},{"id":3}]`,
			want:  `[{"__typename":"Person","id":1},{"__typename":"Item","id":2,"state":"open"},null]`, errs: []string{"BAD_REPLY [shop r 2]"},
		},
		{
			name: "union filtered by type", field: `find @filter(where: {__typename: "Item"}) { __typename }`,
			reply: `[{"__typename":"Person"},{"__typename":"Item"}]`, want: `[{"__typename":"Item"}]`,
		},
		{name: "interface", field: `node { id ... on Person { name } }`, reply: `{"__typename":"Item","id":1,"name":"x"}`, want: `{"id":1}`},
		{name: "truncated", field: `items { id }`, reply: `[{"id":1},{"id"`, want: `null`, errs: []string{"BAD_REPLY [shop r]"}},
		{name: "bad in what is skipped", field: `item(id: 1) { id }`, reply: `{"id":1,"x":[1,]}`, want: `null`, errs: []string{"BAD_REPLY [shop r]"}},
		{name: "trailing text", field: `item(id: 1) { id }`, reply: `{"id":1} x`, want: `null`, errs: []string{"BAD_REPLY [shop r]"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			name := strings.FieldsFunc(c.field, func(r rune) bool { return r == '(' || r == ' ' })[0]
			e := newEngine(t, &graphtest.Source{Replies: map[string]string{name: c.reply}}, usual)
			execute(t, e, `{ shop { r: `+c.field+` } }`, "").want(t, `{"shop":{"r":`+c.want+`}}`, c.errs...)
		})
	}
}

func TestNonNullOperationNullsItsDomainOnly(t *testing.T) {
	e := newEngine(t, &graphtest.Source{Replies: map[string]string{"me": `{"id":1}`, "text": `"t"`}}, usual)
	execute(t, e, `{ shop { must { name } text } people { me { id } } }`, "").
		want(t, `{"shop":null,"people":{"me":{"id":1}}}`, "BAD_REPLY [shop must]")
}

func TestErrorsOfOneReplyAreBounded(t *testing.T) {
	rows := "[" + strings.Repeat(`{"name":["`+strings.Repeat("é", 500)+`"]},`, 999) + `{"name":"ok"}]`
	r := execute(t, newEngine(t, &graphtest.Source{Replies: map[string]string{"items": rows}}, usual), `{ shop { items { name } } }`, "")
	if len(r.Errors) != 10 || len(r.Errors[0].Message) > 200 || !strings.Contains(r.Errors[9].Message, "989 more") {
		t.Errorf("got %d errors: %+v", len(r.Errors), r.Errors)
	}
	r.wantSaid(t, `["éé`)
	if !strings.HasSuffix(string(r.Data), `{"name":null},{"name":"ok"}]}}`) {
		t.Errorf("the good row is lost: %s", r.Data[len(r.Data)-60:])
	}
}

// A shape is a random selection on Item: each key maps to its sub-selection.
type shape map[string]shape

func randomShape(rng *rand.Rand, depth int) (shape, string) {
	s, text := shape{"id": nil}, "id"
	for _, name := range []string{"name", "meta", "tags"} {
		if rng.IntN(2) == 0 {
			s[name], text = nil, name+" "+text
		}
	}
	if depth > 0 && rng.IntN(3) > 0 {
		sub, subText := randomShape(rng, depth-1)
		s["parent"], text = sub, text+" parent "+subText
	}
	return s, "{ " + text + " }"
}

func randomText(rng *rand.Rand) string {
	alphabet := []rune("ab \"\\/\n\t{}[]:,é😀<\x01")
	text := make([]rune, rng.IntN(24))
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(text)
}

func randomJSON(rng *rand.Rand, depth int) any {
	switch kind := rng.IntN(6); {
	case kind == 0 && depth > 0:
		return []any{randomJSON(rng, depth-1), randomJSON(rng, depth-1)}
	case kind == 1 && depth > 0:
		return map[string]any{randomText(rng): randomJSON(rng, depth-1), "id": randomJSON(rng, depth-1)}
	default:
		return []any{nil, true, rng.NormFloat64() * 1e20, randomText(rng), []any{}, map[string]any{}}[rng.IntN(6)]
	}
}

func randomItem(rng *rand.Rand, depth int) map[string]any {
	item := map[string]any{
		"id": float64(rng.IntN(100)), "name": randomText(rng), "meta": randomJSON(rng, 3), "tags": []any{randomText(rng), nil},
		"_" + randomText(rng): randomJSON(rng, 3),
	}
	if depth > 0 {
		item["parent"] = randomItem(rng, depth-1)
	}
	delete(item, []string{"id", "name", "meta", "tags", "parent", ""}[rng.IntN(6)])
	return item
}

func (s shape) apply(value any) any {
	item, isItem := value.(map[string]any)
	if s == nil || !isItem {
		return value
	}
	out := map[string]any{}
	for name, sub := range s {
		out[name] = sub.apply(item[name])
	}
	return out
}

func TestProjectionAgreesWithAPlainDecode(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	source := &graphtest.Source{Replies: map[string]string{}}
	e := newEngine(t, source, usual)
	for range 1000 {
		item := randomItem(rng, 3)
		selection, text := randomShape(rng, 3)
		encoded, err := json.MarshalIndent(item, "", strings.Repeat(" ", rng.IntN(3)))
		if err != nil {
			t.Fatal(err)
		}
		source.Replies["item"] = string(encoded)
		r := execute(t, e, `{ shop { item(id: 1) `+text+` } }`, "")
		var got struct{ Shop struct{ Item any } }
		if err := json.Unmarshal(r.Data, &got); err != nil || r.Errors != nil || !reflect.DeepEqual(got.Shop.Item, selection.apply(item)) {
			t.Fatalf("%s of %s\ngave %s %v %v", text, encoded, r.Data, r.Errors, err)
		}
	}
}

// FuzzProjection holds that a reply is refused exactly when it is not JSON.
func FuzzProjection(f *testing.F) {
	for _, seed := range []string{`[{"id":1,"parent":{"tags":["a"]},"meta":{"a":[1e3,-0.5]}}]`, `[{"owner":"\u00e9"},]`, `[{"id":01}]`, `nul`, `[{"id":-}]`} {
		f.Add(seed)
	}
	source := &graphtest.Source{Replies: map[string]string{}}
	e := newEngine(f, source, usual)
	f.Fuzz(func(t *testing.T, data string) {
		source.Replies["items"] = data
		r := execute(t, e, `{ shop { items { id state meta grid owner { id name } parent { tags } } } }`, "")
		refused := len(r.Errors) == 1 && strings.Contains(r.Errors[0].Message, "The reply is not valid JSON")
		if valid := json.Valid([]byte(data)) || strings.Trim(data, " \t\r\n") == ""; refused == valid {
			t.Errorf("%q is valid: %t, but gave %+v", data, valid, r.Errors)
		}
	})
}

package wire

import (
	"fmt"
	"net/http"
	"testing"
)

func TestNothingEmptyIsTakenForOmitted(t *testing.T) {
	a := newAPI(t, nil)
	for _, method := range []string{"", http.MethodDelete} {
		for _, in := range allLocations {
			for _, style := range allStyles {
				for _, explode := range []bool{false, true} {
					for _, v := range []string{`[]`, `{}`, `[null]`, `["a",null]`, `{"a":null}`} {
						t.Run(fmt.Sprint(method, " ", in, " ", style, " ", explode, " ", v), func(t *testing.T) {
							endpoint := colorEndpoint(Param{In: in, Style: style, Explode: explode})
							endpoint.Method = method
							e, call := setUp(t, a.url, Config{}, endpoint, v)
							a.refuse(t, e, call)
						})
					}
				}
			}
		}
	}
}

func TestAValueThatWouldArriveAsAnotherIsRefused(t *testing.T) {
	deep, exploded := Param{In: InQuery, Style: DeepObject}, Param{In: InQuery, Style: Form, Explode: true}
	a := newAPI(t, nil)
	for _, tt := range []struct {
		p     Param
		value string
	}{
		{deep, `{"a":1,"ids":[]}`},
		{deep, `{"a":1,"b":{"c":{}}}`},
		{deep, `{"a][b":1}`},
		{exploded, `{"a":1,"ids":[]}`},
		{Param{In: InQueryString, MediaType: formType}, `{"a":1,"ids":[]}`},
		{Param{In: InQuery, Style: Form}, `{"a,b":1}`},
		{Param{In: InQuery, Style: Form}, `{"a":"1,b,2"}`},
		{Param{In: InQuery, Style: Form, AllowReserved: true}, `["100%","a%2cb"]`},
		{Param{In: InQuery, Style: TabDelimited}, `["a\tb"]`},
		{Param{In: InHeader, Style: Simple}, `["a,b"]`},
		{Param{In: InHeader, Style: Simple, Explode: true}, `{"a=b":1}`},
		{Param{In: InHeader, Style: SpaceDelimited}, `["a b"]`},
		{Param{In: InCookie, Style: Cookie}, `["a,b"]`},
		{Param{In: InPath, Style: Label}, `["a,b"]`},
		{Param{In: InPath, Style: Label, Explode: true}, `[1.5]`},
		{Param{In: InPath, Style: Matrix}, `"a;owner=b"`},
		{Param{In: InPath, Style: Matrix}, `["a,b"]`},
		{Param{In: InPath, Style: Matrix, Explode: true}, `["a;color=b"]`},
		{Param{In: InPath, Style: Matrix, Explode: true}, `{"owner=":1}`},
	} {
		t.Run(fmt.Sprint(tt.p.In, " ", tt.p.Style, " ", tt.value), func(t *testing.T) {
			e, call := setUp(t, a.url, Config{}, colorEndpoint(tt.p), tt.value)
			a.refuse(t, e, call)
		})
	}
}

func TestWhatOnlyAReadMayLeaveOut(t *testing.T) {
	exploded := Param{In: InQuery, Style: Form, Explode: true}
	a := newAPI(t, nil)
	for _, tt := range []struct {
		p           Param
		value, want string
	}{
		{exploded, `null`, ""},
		{Param{In: InHeader, Style: Simple}, `null`, ""},
		{Param{In: InCookie, Style: Form}, `null`, ""},
		{exploded, `{"a":1,"b":null}`, "a=1"},
		{Param{In: InQuery, Style: Form, Explode: true, Required: true}, `{}`, ""},
	} {
		if got := a.sendParam(t, tt.p, tt.value); got != tt.want {
			t.Errorf("a read sent %s as %q", tt.value, got)
		}
		endpoint := colorEndpoint(tt.p)
		endpoint.Method = http.MethodDelete
		e, call := setUp(t, a.url, Config{}, endpoint, tt.value)
		a.refuse(t, e, call)
	}
}

func TestAQueryParameterIsSentBesideAPlaceholderOfItsName(t *testing.T) {
	a := newAPI(t, nil)
	params := []Param{{Name: "id", In: InPath}, {Name: "id", In: InQuery, Style: Form}}
	e, call := setUp(t, a.url, Config{}, Endpoint{Path: "/x?of={id}", Params: params}, `1`, `2`)
	if got := a.send(t, e, call).target; got != "/x?of=1&id=2" {
		t.Errorf("got %s", got)
	}
}

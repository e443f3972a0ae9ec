package wire

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// The rows follow the Style Examples of OpenAPI 3.2, and add Swagger's
// delimited styles in the other locations.
func TestStyles(t *testing.T) {
	values := [3]string{`"blue"`, `["blue","black","brown"]`, `{"R":100,"G":200,"B":150}`}
	a := newAPI(t, nil)
	for _, tt := range []struct {
		in      Location
		style   Style
		explode bool
		want    [3]string
	}{
		{InPath, Matrix, false, [3]string{";color=blue", ";color=blue,black,brown", ";color=R,100,G,200,B,150"}},
		{InPath, Matrix, true, [3]string{";color=blue", ";color=blue;color=black;color=brown", ";R=100;G=200;B=150"}},
		{InPath, Label, false, [3]string{".blue", ".blue,black,brown", ".R,100,G,200,B,150"}},
		{InPath, Label, true, [3]string{".blue", ".blue.black.brown", ".R=100.G=200.B=150"}},
		{InPath, Simple, false, [3]string{"blue", "blue,black,brown", "R,100,G,200,B,150"}},
		{InPath, Simple, true, [3]string{"blue", "blue,black,brown", "R=100,G=200,B=150"}},
		{InPath, PipeDelimited, false, [3]string{"blue", "blue%7Cblack%7Cbrown", "R%7C100%7CG%7C200%7CB%7C150"}},
		{InQuery, Form, false, [3]string{"color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150"}},
		{InQuery, Form, true, [3]string{"color=blue", "color=blue&color=black&color=brown", "R=100&G=200&B=150"}},
		{InQuery, SpaceDelimited, false, [3]string{"color=blue", "color=blue%20black%20brown", "color=R%20100%20G%20200%20B%20150"}},
		{InQuery, PipeDelimited, false, [3]string{"color=blue", "color=blue%7Cblack%7Cbrown", "color=R%7C100%7CG%7C200%7CB%7C150"}},
		{InQuery, PipeDelimited, true, [3]string{"color=blue", "color=blue&color=black&color=brown", "R=100&G=200&B=150"}},
		{InQuery, TabDelimited, false, [3]string{"color=blue", "color=blue%09black%09brown", "color=R%09100%09G%09200%09B%09150"}},
		{InQuery, DeepObject, false, [3]string{"color=blue", "color%5B0%5D=blue&color%5B1%5D=black&color%5B2%5D=brown", "color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150"}},
		{InHeader, Simple, false, [3]string{"blue", "blue,black,brown", "R,100,G,200,B,150"}},
		{InHeader, Simple, true, [3]string{"blue", "blue,black,brown", "R=100,G=200,B=150"}},
		{InHeader, SpaceDelimited, false, [3]string{"blue", "blue black brown", "R 100 G 200 B 150"}},
		{InCookie, Form, false, [3]string{"color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150"}},
		{InCookie, Form, true, [3]string{"color=blue", "color=blue; color=black; color=brown", "R=100; G=200; B=150"}},
		{InCookie, Cookie, false, [3]string{"color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150"}},
		{InCookie, Cookie, true, [3]string{"color=blue", "color=blue; color=black; color=brown", "R=100; G=200; B=150"}},
	} {
		t.Run(fmt.Sprint(tt.in, " ", tt.style, " ", tt.explode), func(t *testing.T) {
			for i, v := range values {
				if got := a.sendParam(t, Param{In: tt.in, Style: tt.style, Explode: tt.explode}, v); got != tt.want[i] {
					t.Errorf("got %s, want %s", got, tt.want[i])
				}
			}
		})
	}
}

func colorEndpoint(p Param) Endpoint {
	p.Name, p.Arg = "color", "color"
	endpoint := Endpoint{Path: "/", Params: []Param{p, {Name: "owner", In: p.In}}, Security: [][]*Scheme{
		{{Name: "q", In: InQuery, Param: "api_key"}}, {{Name: "c", In: InCookie, Param: "sid"}},
	}}
	if p.In == InPath {
		endpoint.Path = "/{color}"
	}
	return endpoint
}

// sendParam returns the text that a parameter named color arrives as.
func (a *api) sendParam(t *testing.T, p Param, v string) string {
	t.Helper()
	e, call := setUp(t, a.url, Config{}, colorEndpoint(p), v)
	got := a.send(t, e, call)
	return strings.TrimLeft(got.target, "/?") + got.header.Get("Color") + got.header.Get("Cookie")
}

func TestValues(t *testing.T) {
	var (
		path     = Param{In: InPath, Style: Simple}
		query    = Param{In: InQuery, Style: Form, Explode: true}
		joined   = Param{In: InQuery, Style: Form}
		deep     = Param{In: InQuery, Style: DeepObject}
		header   = Param{In: InHeader, Style: Simple}
		cookie   = Param{In: InCookie, Style: Form, Explode: true}
		bare     = Param{In: InCookie, Style: Cookie, Explode: true}
		whole    = Param{In: InQueryString, MediaType: formType}
		reserved = Param{In: InPath, Style: Simple, AllowReserved: true}
	)
	a := newAPI(t, nil)
	for _, tt := range []struct {
		p           Param
		value, want string
	}{
		{path, `"a/é #?%;"`, "a%2F%C3%A9%20%23%3F%25%3B"},
		{path, `"v1..2"`, "v1..2"},
		{path, `"%2e%2e"`, "%252e%252e"},
		{path, `9007199254740993`, "9007199254740993"},
		{path, `""`, refused},
		{path, `[]`, refused},
		{path, `null`, refused},
		{path, `"."`, refused},
		{path, `[".."]`, refused},
		{path, `"a/../b"`, refused},
		{path, `"..\\b"`, refused},
		{reserved, `"a:b@c/d?e#%41"`, "a:b@c%2Fd%3Fe%23%41"},
		{reserved, `"%2e%2E"`, refused},
		{Param{In: InPath, Style: Label}, `""`, refused},
		{Param{In: InPath, Style: Label}, `"."`, refused},
		{Param{In: InPath, Style: Label, Explode: true}, `["",""]`, refused},
		{Param{In: InPath, Style: Matrix}, `""`, ";color"},
		{Param{In: InPath, Style: Matrix, Explode: true}, `{"owner":1}`, refused},
		{Param{In: InPath, MediaType: jsonType}, `{"a":"/"}`, "%7B%22a%22%3A%22%2F%22%7D"},

		{query, `"a&b=c+d #"`, "color=a%26b%3Dc%2Bd%20%23"},
		{query, `1.10`, "color=1.10"},
		{query, `""`, "color="},
		{query, `null`, ""},
		{query, `[1,{"a":2}]`, "color=1&color=%7B%22a%22%3A2%7D"},
		{query, `{"z":[1,2],"n":null,"a&":3}`, "z=1&z=2&a%26=3"},
		{query, `{"owner":1}`, refused},
		{query, `{"API_KEY":1}`, refused},
		{query, `{"api_key[]":1}`, refused},
		{query, `{"access_token":1}`, refused},
		{query, `{"_method":"DELETE"}`, refused},
		{joined, `[""]`, "color="},
		{joined, `["a|b","c"]`, "color=a%7Cb,c"},
		{joined, `"a,b"`, "color=a%2Cb"},
		{query, `["a,b","c"]`, "color=a%2Cb&color=c"},
		{deep, `{"a":{"b":[{"c":1}]},"n":null,"owner":2}`, "color%5Ba%5D%5Bb%5D%5B0%5D%5Bc%5D=1&color%5Bowner%5D=2"},
		{deep, strings.Repeat("[", 5000) + strings.Repeat("]", 5000), refused},
		{Param{In: InQuery, Style: Form, AllowReserved: true}, `"a/b:c=%2F%&#+; "`, "color=a/b:c=%2F%25%26%23%2B%3B%20"},
		{Param{In: InQuery, MediaType: jsonType}, `{"b":1,"a":null}`, "color=%7B%22b%22%3A1%2C%22a%22%3Anull%7D"},
		{Param{In: InQuery, MediaType: jsonType}, `"x"`, "color=%22x%22"},
		{Param{In: InQuery, MediaType: "text/plain"}, `"x y"`, "color=x%20y"},

		{whole, `{"a":"x y","b":[1,2]}`, "a=x%20y&b=1&b=2"},
		{whole, `"a=1&b=x y#"`, "a=1&b=x%20y%23"},
		{whole, `"a=1&api%5Fkey=2"`, refused},
		{whole, `{"api_key":2}`, refused},
		{whole, `"%24httpMethod=DELETE"`, refused},
		{Param{In: InQueryString, MediaType: jsonType}, `[1]`, "%5B1%5D"},

		{header, `"a b/\"c\""`, `a b/"c"`},
		{header, `null`, ""},
		{header, `"a\r\nX-More: 1"`, refused},
		{Param{In: InHeader, MediaType: jsonType}, `{"a":"\n"}`, `{"a":"\n"}`},

		{cookie, `"a; sid=1"`, "color=a%3B%20sid%3D1"},
		{cookie, `null`, ""},
		{cookie, `{"sid":1}`, refused},
		{bare, `"a%20b=="`, "color=a%20b=="},
		{bare, `"a;sid=1"`, refused},
		{bare, `{"sid=1":2}`, refused},
	} {
		t.Run(fmt.Sprintf("%s %.30s", tt.p.In, tt.value), func(t *testing.T) {
			if tt.want == refused {
				e, call := setUp(t, a.url, Config{}, colorEndpoint(tt.p), tt.value)
				a.refuse(t, e, call)
			} else if got := a.sendParam(t, tt.p, tt.value); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestTemplates(t *testing.T) {
	a := newAPI(t, nil)
	params := []Param{{Name: "a", In: InPath}, {Name: "b", In: InPath}, {Name: "q", In: InQuery, Style: Form, Explode: true}}
	for _, tt := range []struct{ base, path, a, b, q, want string }{
		{base: "/v1/", path: "/x/", want: "/v1/x/"},
		{base: "/a%2Fb?v=2", path: "x", q: `1`, want: "/a%2Fb/x?v=2&q=1"},
		{base: "/v1", path: "", want: "/v1"},
		{path: "/café 50%/{c}/$count", want: "/caf%C3%A9%2050%25/%7Bc%7D/$count"},
		{path: "/x('{a}')/{a}:run", a: `1`, want: "/x('1')/1:run"},
		{path: "/x#Action=Get", q: `1`, want: "/x?q=1"},
		{path: "/x?type={a}&all#2", a: `"&"`, q: `1`, want: "/x?type=%26&all&q=1"},
		{path: "/x?find={q}", q: `1`, want: "/x?find=1"},
		{path: "/x?find={q}&z=1", want: "/x?z=1"},
		{path: "/x?range={a}-{q}", a: `1`, want: refused},
		{path: "/x?find={q}", q: `["a,b"]`, want: refused},
		{path: "/x?find={q}", q: `[]`, want: refused},
		{path: "/x?q=", q: `1`, want: "/x?q=1"},
		{path: "/x?q=list", q: `"list"`, want: "/x?q=list"},
		{path: "/x?q=list", q: `"delete"`, want: refused},
		{path: "/x?do=list", q: `{"do":"delete"}`, want: refused},
		{path: "/x/report{a}", a: `""`, want: "/x/report"},
		{path: "/x/{a}.json", a: `""`, want: refused},
		{path: "/x/{a}{b}", a: `""`, b: `""`, want: refused},
		{path: "/x/{a}{b}/y", a: `"."`, b: `"."`, want: refused},
		{path: "/x/{a}.{b}", a: `""`, b: `"."`, want: refused},
		{path: "/x/{a};v=1", a: `".."`, want: refused},
	} {
		t.Run(tt.path, func(t *testing.T) {
			endpoint := Endpoint{Server: parse(t, a.url.String()+tt.base), Path: tt.path, Params: params}
			e, call := setUp(t, a.url, Config{}, endpoint, tt.a, tt.b, tt.q)
			if tt.want == refused {
				a.refuse(t, e, call)
			} else if got := a.send(t, e, call).target; got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestHeaderPrecedence(t *testing.T) {
	a := newAPI(t, nil)
	endpoint := Endpoint{Path: "/", Reply: Reply{MediaType: jsonType}, Params: []Param{
		{Name: "x-arg", In: InHeader}, {Name: "x-held", In: InHeader}, {Name: "x-both", In: InHeader},
		{Name: "Connection", In: InHeader}, {Name: "arg", In: InCookie}, {Name: "held", In: InCookie},
	}}
	held := http.Header{"x-held": {"held"}, "X-Both": {"held"}, "Cookie": {"held=held; both=held"}}
	e, call := setUp(t, a.url, Config{Header: held}, endpoint, `"arg"`, `"arg"`, `"arg"`, `"upgrade"`, `"arg"`, `"arg"`)
	call.Header = http.Header{"X-Both": {"caller"}, "Cookie": {"both=caller"}, "Accept": {"text/event-stream"}}
	got := a.send(t, e, call).header
	for name, want := range map[string]string{
		"X-Arg": "arg", "X-Held": "held", "X-Both": "caller", "Connection": "",
		"Cookie": "arg=arg; held=held; both=caller", "Accept": jsonType, "User-Agent": "skein",
	} {
		if strings.Join(got[name], "|") != want {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
	}
}

func TestAccept(t *testing.T) {
	for _, tt := range []struct {
		reply Reply
		want  string
	}{
		{Reply{MediaType: "application/vnd.api+json"}, "application/vnd.api+json"},
		{Reply{MediaType: "*/*"}, "application/json, */*;q=0.8"},
		{Reply{MediaType: "application/*+json"}, "application/json, */*;q=0.8"},
		{Reply{Shape: Untyped}, "application/json, */*;q=0.8"},
		{Reply{Shape: Text, MediaType: "text/csv"}, "text/csv, */*;q=0.5"},
		{Reply{Shape: Bytes, MediaType: "*/*"}, "*/*"},
	} {
		if got := accept(&tt.reply)[0]; got != tt.want {
			t.Errorf("%+v: got %s", tt.reply, got)
		}
	}
}

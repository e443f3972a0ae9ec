package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

var fragments = []string{
	"a", "Z", "7", ".", "..", "/", `\`, "?", "#", "&", "=", ";", ",", "+", " ", "%", "%2e", "%2F", "|",
	"[", "]", "{", "}", `"`, "\r\n", "\x00", "é", "世", "owner",
}

func awkward(r *rand.Rand) string {
	var s strings.Builder
	for range r.IntN(5) {
		s.WriteString(fragments[r.IntN(len(fragments))])
	}
	return s.String()
}

// received returns a call as a server would parse it, or nil if it is refused.
func received(t *testing.T, endpoint Endpoint, arg any) *http.Request {
	t.Helper()
	encoded, err := json.Marshal(arg)
	if err != nil {
		t.Fatal(err)
	}
	e, call := setUp(t, parse(t, "http://api.invalid"), Config{}, endpoint, string(encoded))
	x, refusal := e.prepare(call, previewOpener)
	if refusal != nil {
		return nil
	}
	var wire bytes.Buffer
	if err := (&http.Request{URL: x.request.URL, Header: x.request.Header}).Write(&wire); err != nil {
		t.Fatalf("%s: %v", encoded, err)
	}
	req, err := http.ReadRequest(bufio.NewReader(&wire))
	if err != nil {
		t.Fatalf("%s: %v", encoded, err)
	}
	return req
}

// splitDecoded reads a joined list as most servers do: it decodes, and then splits.
func splitDecoded(t *testing.T, joined, sep string) []string {
	t.Helper()
	decoded, err := url.PathUnescape(joined)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(decoded, sep)
}

func TestListsSurviveTheRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		want := []string{"x" + awkward(r), awkward(r), awkward(r)}
		holds := func(chars string) bool { return strings.ContainsAny(strings.Join(want, ""), chars) }
		if got := received(t, colorEndpoint(Param{In: InQuery, Style: Form, Explode: true}), want).URL.Query()["color"]; !slices.Equal(got, want) {
			t.Fatalf("exploded: got %q, want %q", got, want)
		}
		for _, tt := range []struct {
			p           Param
			prefix, sep string
		}{
			{Param{In: InQuery, Style: Form}, "/?color=", ","},
			{Param{In: InQuery, Style: PipeDelimited}, "/?color=", "|"},
			{Param{In: InQuery, Style: SpaceDelimited}, "/?color=", " "},
			{Param{In: InCookie, Style: Form}, "/color=", ","},
			{Param{In: InPath, Style: Simple}, "/", ","},
			{Param{In: InPath, Style: Label, Explode: true}, "/.", "."},
		} {
			req := received(t, colorEndpoint(tt.p), want)
			if req == nil {
				if mayClimb := tt.p.In == InPath && holds(`./\`); !holds(tt.sep) && !mayClimb {
					t.Fatalf("%+v refused %q", tt.p, want)
				}
				continue
			}
			joined := strings.TrimPrefix(req.RequestURI+req.Header.Get("Cookie"), tt.prefix)
			if got := splitDecoded(t, joined, tt.sep); !slices.Equal(got, want) {
				t.Fatalf("%+v: got %q, want %q", tt.p, got, want)
			}
		}
	}
}

var (
	allLocations = []Location{InPath, InQuery, InHeader, InCookie}
	allStyles    = []Style{Simple, Label, Matrix, Form, Cookie, SpaceDelimited, PipeDelimited, TabDelimited, DeepObject}
)

// checkContained fails if a value reaches beyond its own parameter.
func checkContained(t *testing.T, choice uint16, a, b string) {
	t.Helper()
	n := int(choice)
	p := Param{In: allLocations[n%4], Explode: n&4 != 0, AllowReserved: n&8 != 0, Style: allStyles[n>>6%len(allStyles)]}
	arg := []any{a, []string{a, b}, map[string]string{a: b}, map[string][]string{a: {b}}}[n>>4%4]
	req := received(t, colorEndpoint(p), arg)
	if req == nil {
		return
	}
	segment, _, _ := strings.Cut(req.RequestURI[1:], "?")
	query, err := url.ParseQuery(req.URL.RawQuery)
	cookies := strings.Split(req.Header.Get("Cookie"), ";")
	delete(req.Header, "Color")
	delete(req.Header, "Cookie")
	most := 1
	if n>>4%4 == 1 && p.Style == DeepObject {
		most = 2
	}
	switch {
	case strings.Contains(segment, "/"), p.In == InPath && slices.Contains([]string{"/", "/.", "/.."}, req.URL.Path):
		t.Errorf("%+v %q changed the path: %s", p, arg, req.RequestURI)
	case err != nil, len(query) > most, query.Has("owner"), p.In != InQuery && len(query) > 0, strings.Contains(req.RequestURI, "#"):
		t.Errorf("%+v %q added a parameter: %s", p, arg, req.RequestURI)
	case len(cookies) > 2, n>>4%4 != 1 && len(cookies) > 1, strings.HasPrefix(cookies[0], "owner="):
		t.Errorf("%+v %q added a cookie: %q", p, arg, cookies)
	case len(req.Header) != 2:
		t.Errorf("%+v %q added a header: %q", p, arg, req.Header)
	}
}

func TestValuesStayInTheirPlace(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 10_000 {
		checkContained(t, uint16(r.Uint32()), awkward(r), awkward(r))
	}
}

func FuzzValues(f *testing.F) {
	f.Add(uint16(0), "..", "a&b")
	f.Add(uint16(237), "owner", "\r\n")
	f.Fuzz(checkContained)
}

func FuzzTemplate(f *testing.F) {
	f.Add("/x/{a}.{a}?k={a}&{#y", "é/")
	f.Add("//{", "")
	f.Fuzz(func(t *testing.T, template, v string) {
		req := received(t, Endpoint{Path: template, Params: []Param{{Name: "a", In: InPath}}}, v)
		if req != nil && (req.Host != "api.invalid" || strings.Count(strings.Split(req.RequestURI, "?")[0], "/") > strings.Count(template, "/")+1) {
			t.Errorf("%q with %q became %s%s", template, v, req.Host, req.RequestURI)
		}
	})
}

package check

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/bench/corpus/spec"
)

const shop = "testdata/shop.yaml"

// run checks a description, with tamper between Skein and the stand-in.
func run(t *testing.T, path string, tamper roundTripper, opts Options) *Outcome {
	t.Helper()
	var sdl string
	if opts.ValidateSDL == nil {
		opts.ValidateSDL = func(text string) error { sdl = text; return nil }
		opts.PrintSDL = func(string, string) (string, error) { return sdl, nil }
	}
	c := New(opts)
	defer c.Close()
	if client := c.standIn.server.Client(); tamper != nil {
		next := client.Transport
		client.Transport = tampering{tamper, next}
	}
	out, err := c.Check(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

type roundTripper func(req *http.Request, next http.RoundTripper) (*http.Response, error)

type tampering struct {
	tamper roundTripper
	next   http.RoundTripper
}

func (t tampering) RoundTrip(req *http.Request) (*http.Response, error) {
	return t.tamper(req.Clone(req.Context()), t.next)
}

func onRequest(change func(*http.Request)) roundTripper {
	return func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
		change(req)
		return next.RoundTrip(req)
	}
}

func replaced(body io.Reader, old, with string) (io.ReadCloser, int64) {
	content, _ := io.ReadAll(body)
	content = bytes.ReplaceAll(content, []byte(old), []byte(with))
	return io.NopCloser(bytes.NewReader(content)), int64(len(content))
}

func inBody(old, with string) roundTripper {
	return onRequest(func(req *http.Request) {
		if req.ContentLength > 0 {
			req.Body, req.ContentLength = replaced(req.Body, old, with)
		}
	})
}

func inQuery(old, with string) roundTripper {
	return onRequest(func(req *http.Request) { req.URL.RawQuery = strings.ReplaceAll(req.URL.RawQuery, old, with) })
}

func has(out *Outcome, party Party, kind string) bool {
	for _, f := range out.Findings {
		if f.Party == party && strings.Contains(f.Kind, kind) {
			return true
		}
	}
	return false
}

func TestSoundDescriptionsPass(t *testing.T) {
	for path, operations := range map[string]int{shop: 3, "testdata/swagger.json": 2} {
		out := run(t, path, nil, Options{})
		if out.Counts[Operations] != operations || out.Counts[Passed] != operations || out.Findings != nil {
			t.Errorf("%s: %+v", path, out)
		}
	}
	if counts := run(t, shop, nil, Options{}).Counts; counts[TypedObject] != 1 || counts[FreeForm] != 1 || counts[Acknowledged] != 1 {
		t.Errorf("results are classed as %v", counts)
	}
}

func TestWrongExchangesAreChargedToSkein(t *testing.T) {
	for name, tt := range map[string]struct {
		tamper roundTripper
		kind   string
	}{
		"another style":         {inQuery("%7C", ","), "not in the query"},
		"an added parameter":    {inQuery("tags=", "admin=1&tags="), "not in the query"},
		"a dropped header":      {onRequest(func(req *http.Request) { req.Header.Del("X-Trace") }), "not in the headers"},
		"a dropped cookie":      {onRequest(func(req *http.Request) { req.Header.Del("Cookie") }), "not in the cookies"},
		"a slash left as it is": {onRequest(func(req *http.Request) { req.URL.RawPath = "" }), "not in the path"},
		"another method":        {onRequest(func(req *http.Request) { req.Method = "PATCH" }), "not in the method"},
		"GraphQL's name":        {inBody("unit-price", "unit_price"), "not in the body"},
		"a rounded integer":     {inBody("9007199254740993", "9007199254740992"), "not in the body"},
		"a renamed part":        {inBody(`name="photo"`, `name="file"`), "not in the body"},
		"another media type":    {onRequest(func(req *http.Request) { req.Header.Set("Content-Type", "text/plain") }), wrongMediaType},
		"no credential":         {onRequest(func(req *http.Request) { req.Header.Del("X-Key") }), "a credential is missing"},
		"a value lost from the reply": {func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
			resp, err := next.RoundTrip(req)
			if err == nil {
				sent := resp.Body
				resp.Body, resp.ContentLength = replaced(sent, "unit-price", "other")
				err = sent.Close()
			}
			return resp, err
		}, "the result differs"},
	} {
		t.Run(name, func(t *testing.T) {
			if out := run(t, shop, tt.tamper, Options{}); !has(out, Skein, tt.kind) || out.Counts[Passed] == out.Counts[Operations] {
				t.Errorf("want %q among %+v", tt.kind, out.Findings)
			}
		})
	}
}

func TestFaultsOfTheWholeSchema(t *testing.T) {
	out := run(t, shop, nil, Options{
		ValidateSDL: func(string) error { return errors.New("invalid") },
		PrintSDL:    func(string, string) (string, error) { return "other", nil },
	})
	if out.Counts[ValidSDL]+out.Counts[Repeatable] != 0 || !has(out, Skein, "graphql-js") || !has(out, Skein, "second run") {
		t.Errorf("%+v", out)
	}
}

// The validator is given a cut document, which must still let it refuse.
func TestValidatorRefusesValuesThatBreakTheSchema(t *testing.T) {
	content, err := os.ReadFile(shop)
	if err != nil {
		t.Fatal(err)
	}
	for name, tt := range map[string]struct{ old, with, kind string }{
		"a body behind a reference": {"minLength: 2", "minLength: 2, maxLength: 1", "minLength is above maxLength"},
		"a parameter":               {"maximum: 9", "maximum: 9, minimum: 10", "no number is within"},
		"a part":                    {"caption: {type: string}", "caption: {type: string, pattern: '/^a$/'}", "between slashes"},
	} {
		t.Run(name, func(t *testing.T) {
			path := t.TempDir() + "/api.yaml"
			if err := os.WriteFile(path, bytes.Replace(content, []byte(tt.old), []byte(tt.with), 1), 0o600); err != nil {
				t.Fatal(err)
			}
			if out := run(t, path, nil, Options{}); !has(out, Description, tt.kind) || out.Counts[Accepted] != 2 {
				t.Errorf("%+v", out)
			}
		})
	}
}

func TestOnlyTheStandInIsCalled(t *testing.T) {
	s, other := newStandIn(), newStandIn()
	defer s.server.Close()
	defer other.server.Close()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, other.server.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	received := other.during(&reply{status: http.StatusOK}, func() {
		if resp, err := s.RoundTrip(req); err == nil {
			t.Error("the request was answered", resp.Body.Close())
		}
	})
	if len(received) > 0 {
		t.Error("the request was sent")
	}
}

func TestStylesAsTheSpecificationShowsThem(t *testing.T) {
	list, object := []any{"blue", "black"}, map[string]any{"G": "200", "R": "100"}
	for _, tt := range []struct {
		style   string
		explode bool
		value   any
		want    string
	}{
		{"simple", false, object, "G,200,R,100"}, {"simple", true, object, "G=200,R=100"},
		{"label", false, list, ".blue,black"}, {"label", true, list, ".blue.black"},
		{"matrix", false, list, ";color=blue,black"}, {"matrix", true, list, ";color=blue;color=black"},
		{"matrix", true, object, ";G=200;R=100"},
	} {
		if got := (given{spec.Parameter{Name: "color", Style: tt.style, Explode: tt.explode}, tt.value}).text(); got != tt.want {
			t.Errorf("%+v: got %s", tt, got)
		}
	}
}

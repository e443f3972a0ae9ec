package wire

import (
	"cmp"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/upstream"
)

func answering(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = nil
		if contentType != "" {
			w.Header().Set("Content-Type", contentType)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestReplies(t *testing.T) {
	const (
		bad  = "BAD_REPLY"
		page = "<!DOCTYPE html><title>Sign in</title>"
	)
	for _, tt := range []struct {
		name, method            string
		shape                   Shape
		result                  *graph.Type
		status                  int
		contentType, body, want string
	}{
		{name: "JSON", contentType: "application/vnd.x+json; v=2", body: " {\"a\":1.10}\n", want: `{"a":1.10}`},
		{name: "JSON as text", contentType: "text/plain", body: `{"a":1}`, want: `{"a":1}`},
		{name: "JSON as HTML", contentType: "text/html", body: `[1]`, want: `[1]`},
		{name: "JSON unlabelled", body: `12`, want: `12`},
		{name: "JSON as bytes", contentType: bytesType, body: `[1]`, want: `[1]`},
		{name: "JSON for text", shape: Text, result: graph.String, contentType: jsonType, body: `{"a":1}`, want: `{"a":1}`},
		{name: "text for JSON", contentType: "text/plain", body: "fine", want: `"fine"`},
		{name: "digits for a string", result: graph.String, contentType: "text/plain", body: "4711", want: `"4711"`},
		{name: "bare string", result: graph.String, contentType: jsonType, body: "pong", want: `"pong"`},
		{name: "text stays text", shape: Text, contentType: "text/plain", body: "[1]\n", want: `"[1]\n"`},
		{name: "undeclared JSON", shape: Untyped, contentType: "text/plain", body: `[1]`, want: `[1]`},
		{name: "undeclared text", shape: Untyped, contentType: "text/plain", body: `1.10`, want: `"1.10"`},
		{name: "declared page", shape: Text, contentType: "text/html", body: page, want: `"` + page + `"`},
		{name: "page for JSON", contentType: "text/html", body: page, want: bad},
		{name: "page labelled JSON", contentType: jsonType, body: page, want: bad},
		{name: "cut JSON", contentType: jsonType, body: `{"a":[1,`, want: bad},
		{name: "cut JSON of a write", method: "POST", contentType: jsonType, body: `{"a":{"b":1}`, want: bad},
		{name: "bytes labelled JSON", contentType: jsonType, body: "\x00\x01", want: bad},

		{name: "mark", contentType: jsonType, body: "\xef\xbb\xbf[1]", want: `[1]`},
		{name: "UTF-16", contentType: jsonType, body: "\xff\xfe\"\x00\xe9\x00\"\x00", want: `"é"`},
		{name: "Latin-1", contentType: "application/json; charset=ISO-8859-1", body: "[\"\xe9\"]", want: `["é"]`},
		{name: "Shift JIS", shape: Text, contentType: "text/csv;charset=Shift_JIS", body: "\x82\xa0", want: `"あ"`},
		{name: "XML declaration", shape: Text, contentType: "text/xml", body: "<?xml encoding='koi8-r'?>\xc1", want: `"<?xml encoding='koi8-r'?>а"`},
		{name: "unlabelled Latin-1", shape: Text, contentType: "text/plain", body: "caf\xe9", want: `"café"`},
		{name: "one bad byte", contentType: jsonType, body: "[\"é\xff\"]", want: "[\"é\uFFFD\"]"},

		{name: "lines", shape: Untyped, contentType: "application/x-ndjson", body: "{\"a\":1}\r\n\n[2]\n", want: `[{"a":1},[2]]`},
		{name: "one line", shape: Lines, contentType: "application/jsonl", body: "[1]", want: `[[1]]`},
		{name: "sequence", shape: Lines, contentType: "application/json-seq", body: "\x1e1\n\x1e2\n", want: `[1,2]`},
		{name: "lines as JSON", shape: Lines, contentType: jsonType, body: "{}\n{}", want: `[{},{}]`},
		{name: "array for lines", shape: Lines, contentType: jsonType, body: "[{}]", want: `[{}]`},
		{name: "cut line", shape: Lines, contentType: "application/x-ndjson", body: "{}\n{\"a", want: bad},

		{name: "binary", shape: Bytes, contentType: "application/pdf", body: "%PDF", want: `{"media_type":"application/pdf","size":4}`},
		{name: "binary for text", shape: Text, contentType: "text/plain", body: "a\x00b", want: `{"media_type":"text/plain","size":3}`},
		{name: "unlabelled binary", shape: Untyped, body: "\xff\xd8\xff", want: `{"media_type":"application/octet-stream","size":3}`},
		{name: "text file", shape: Bytes, contentType: jsonType, body: "[1]", want: `{"media_type":"application/json","size":3,"text":"[1]"}`},

		{name: "empty typed", contentType: jsonType, want: "null"},
		{name: "empty untyped", shape: Untyped, body: "\n", want: "true"},
		{name: "empty text", shape: Text, want: `""`},
		{name: "no text", shape: Text, status: 204, want: "null"},
		{name: "empty lines", shape: Lines, want: "[]"},
		{name: "acknowledged", shape: Acknowledged, status: 202, body: "queued", want: "true"},
		{name: "HEAD", method: "HEAD", shape: Untyped, body: "x", want: "true"},
		{name: "HEAD typed", method: "HEAD", contentType: jsonType, body: "{}", want: "null"},
		{name: "HEAD file", method: "HEAD", shape: Bytes, contentType: "image/png", body: "12345", want: `{"media_type":"image/png","size":5}`},
		{name: "failure", status: 404, contentType: jsonType, body: `{"message":"gone"}`, want: "HTTP_404"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			a := newAPI(t, answering(cmp.Or(tt.status, 200), tt.contentType, tt.body))
			e, call := setUp(t, a.url, Config{}, Endpoint{Method: tt.method, Path: "/", Reply: Reply{Shape: tt.shape}})
			call.Operation.Result = tt.result
			result := e.Execute(t.Context(), call)
			got := string(result.Data)
			if result.Err != nil {
				got = result.Err.Code
				if strings.Contains(result.Err.Message, "was applied") != (tt.method == "POST") {
					t.Errorf("message: %s", result.Err.Message)
				}
			}
			if got != tt.want {
				t.Errorf("got %s (%v), want %s", got, result.Err, tt.want)
			}
		})
	}
}

func TestFileWhereJSONIsDeclared(t *testing.T) {
	for _, tt := range []struct {
		method            string
		shape             Shape
		contentType, want string
	}{
		{"GET", Typed, "image/png", "The reply is a file (image/png, 3 bytes), not the JSON that the API describes"},
		{"GET", Lines, "", "a file (no media type, 3 bytes)"},
		{"POST", Typed, bytesType, "was applied"},
	} {
		a := newAPI(t, answering(200, tt.contentType, "\x00\x01\x02"))
		e, call := setUp(t, a.url, Config{}, Endpoint{Method: tt.method, Path: "/", Reply: Reply{Shape: tt.shape}})
		if tt.method == "GET" {
			call.Effect = graph.Read
		}
		if err := e.Execute(t.Context(), call).Err; err == nil || err.Code != "BAD_REPLY" || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %+v, want %q", err, tt.want)
		}
	}
}

func TestReadableHeaders(t *testing.T) {
	a := newAPI(t, func(w http.ResponseWriter, r *http.Request) {
		for _, name := range []string{"ETag", "X-RateLimit-Remaining", "X-Next-Page-Token", "X-Chosen", "Server", "Set-Cookie", "X-Auth-Token"} {
			w.Header().Set(name, "v")
		}
		w.Header().Set("Link", "</x?page=2&t="+r.Header.Get("X-Api-Key")+">; rel=next")
		w.Header().Set("Content-Disposition", "attachment; filename*=UTF-8''..%2F..%5C%C3%A9.bin")
	})
	reply := Reply{Shape: Bytes, Headers: []string{"x-next-page-token", "Set-Cookie", "X-Auth-Token"}}
	e, call := setUp(t, a.url, Config{ResponseHeaders: []string{"x-chosen"}}, Endpoint{Path: "/", Reply: reply})
	call.Header = http.Header{"X-Api-Key": {"callers-own-key"}}
	if result := e.Execute(t.Context(), call); result.Header != nil || !strings.Contains(string(result.Data), `"filename":"é.bin"`) {
		t.Errorf("unasked: %v %s", result.Header, result.Data)
	}
	call.WantHeader = true
	want := http.Header{
		"Etag": {"v"}, "X-Ratelimit-Remaining": {"v"}, "X-Next-Page-Token": {"v"}, "X-Chosen": {"v"},
		"Link": {"</x?page=2&t=[redacted]>; rel=next"},
	}
	if got := e.Execute(t.Context(), call).Header; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(uint8(Lines), "application/json-seq", "\x1e{}\n[")
	f.Add(uint8(Text), "text/plain; charset=utf-16le", "a\x00")
	f.Fuzz(func(t *testing.T, shape uint8, contentType, body string) {
		d := decoder{
			Reply:    &upstream.Reply{Status: 200, Body: []byte(body), Applied: true},
			declared: &Reply{Shape: Shape(shape % 6)}, contentType: contentType, wantString: shape > 127,
		}
		if data, err := d.decode(); err == nil && !value(data).IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Errorf("got %q", data)
		}
	})
}

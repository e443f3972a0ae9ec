package wire

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"strings"
	"testing"
)

const pngBase64 = "iVBORw0KGgo="

func TestBodies(t *testing.T) {
	form := Body{Format: FormBody, MediaType: formType, Fields: map[string]Encoding{
		"deep": {Style: DeepObject}, "csv": {Style: Form}, "flat": {Style: Form, Explode: true},
		"json": {ContentType: jsonType}, "file": {File: true}, "url": {Style: Form, AllowReserved: true},
	}}
	image := Body{Format: FileBody, MediaType: "image/*"}
	a := newAPI(t, nil)
	for _, tt := range []struct {
		body                     Body
		input, want, contentType string
	}{
		{Body{MediaType: "application/merge-patch+json"}, `{"z":null,"a":1.10}`, `{"z":null,"a":1.10}`, "application/merge-patch+json"},
		{Body{MediaType: "application/*+json"}, `null`, "null", jsonType},
		{Body{MediaType: jsonType}, ``, "", ""},
		{Body{Format: LinesBody, MediaType: "application/jsonl"}, `[{"a":1},null]`, "{\"a\":1}\nnull\n", "application/jsonl"},
		{Body{Format: LinesBody, MediaType: "application/json-seq"}, `[1,2]`, "\x1e1\n\x1e2\n", "application/json-seq"},
		{Body{Format: TextBody, MediaType: "application/xml"}, `"<a b=\"é\"/>\n"`, "<a b=\"é\"/>\n", "application/xml"},
		{Body{Format: TextBody, MediaType: "text/*"}, `"x"`, "x", textType},
		{Body{Format: TextBody, MediaType: "text/*"}, `null`, "", ""},
		{Body{Format: TextBody, MediaType: "text/csv; charset=latin1"}, `"é"`, "\xe9", "text/csv; charset=latin1"},
		{Body{Format: TextBody, MediaType: "text/csv; charset=latin1"}, `"世"`, refused, ""},
		{form, `{"z":"a&b","list":[1,2],"object":{"a":1},"none":null}`, "z=a%26b&list=1&list=2&object=%7B%22a%22%3A1%7D&none=", formType},
		{form, `{"deep":{"a":[{"b":1}],"c":null,"d":[]}}`, "deep%5Ba%5D%5B0%5D%5Bb%5D=1&deep%5Bc%5D=&deep%5Bd%5D=", formType},
		{form, `{"z":1,"deep":{"a":{}}}`, refused, ""},
		{form, `{"z":1,"list":[]}`, refused, ""},
		{form, `{"z":1,"flat":[]}`, refused, ""},
		{form, `{"z":1,"file":[]}`, refused, ""},
		{form, `{"csv":["a,b"]}`, refused, ""},
		{form, `{"csv":{"a":1,"b":null}}`, refused, ""},
		{form, `{"csv":[],"flat":{"a":null}}`, "csv=&a=", formType},
		{form, `{"csv":[1,2],"flat":{"a":1},"json":"x","url":"/a&b"}`, "csv=1,2&a=1&json=%22x%22&url=/a%26b", formType},
		{form, `{"json":"{\"a\":1}","file":{"base64":"AP8"}}`, "json=%7B%22a%22%3A1%7D&file=%00%FF", formType},
		{form, `{"flat":{"csv":1}}`, refused, ""},
		{form, `[1]`, refused, ""},
		{image, `{"base64":"` + pngBase64 + `"}`, "\x89PNG\r\n\x1a\n", "image/png"},
		{image, `{"text":"<svg/>","filename":"a.svg"}`, "<svg/>", "image/svg+xml"},
		{image, `{"text":"x","base64":"","media_type":"image/x-own"}`, "x", "image/x-own"},
		{image, `{"base64":"data:image/x;base64,-_8\n"}`, "\xfb\xff", bytesType},
		{Body{Format: FileBody, MediaType: bytesType}, `{"text":""}`, "", bytesType},
		{image, `{}`, refused, ""},
		{image, `{"text":"a","base64":"YQ=="}`, refused, ""},
		{image, `{"base64":"not base64!"}`, refused, ""},
		{image, `{"text":"a","media_type":"a/b\r\nX: 1"}`, refused, ""},
	} {
		t.Run(tt.input, func(t *testing.T) {
			e, call := setUp(t, a.url, Config{}, Endpoint{Method: "POST", Path: "/", Body: &tt.body}, tt.input)
			if tt.want == refused {
				a.refuse(t, e, call)
			} else if got := a.send(t, e, call); got.body != tt.want || got.header.Get("Content-Type") != tt.contentType {
				t.Errorf("got %q as %s", got.body, got.header.Get("Content-Type"))
			}
		})
	}
}

// partsOf lists the parts of a request as name|filename|type|content.
func partsOf(t *testing.T, request seen) (parts []string) {
	t.Helper()
	_, params, err := mime.ParseMediaType(request.header.Get("Content-Type"))
	if err != nil {
		t.Fatal(err)
	}
	reader := multipart.NewReader(strings.NewReader(request.body), params["boundary"])
	for {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts
		}
		if err != nil {
			t.Fatal(err)
		}
		content, _ := io.ReadAll(part)
		parts = append(parts, fmt.Sprintf("%s|%s|%s|%s", part.FormName(), part.FileName(), part.Header.Get("Content-Type"), content))
	}
}

func TestMultipart(t *testing.T) {
	body := Body{Format: MultipartBody, MediaType: "multipart/form-data", Fields: map[string]Encoding{
		"doc": {File: true}, "photos": {File: true, ContentType: "image/jpeg, image/png"},
		"xml": {ContentType: "application/xml"}, "pipes": {Style: PipeDelimited}, "deep": {Style: DeepObject},
	}}
	a := newAPI(t, nil)
	for input, want := range map[string][]string{
		`{"z":true,"tags":["a","b"],"meta":{"a":1},"doc":null}`: {"z|||true", "tags|||a", "tags|||b", `meta||application/json|{"a":1}`},
		`{"xml":"<a/>","pipes":["a b","c&"],"deep":{"k":1}}`:    {"xml||application/xml|<a/>", "pipes|||a b|c&", "deep[k]|||1"},
		`{"doc":{"text":"hi"}}`:                                 {"doc|doc|text/plain; charset=utf-8|hi"},
		`{"photos":[{"base64":"` + pngBase64 + `","filename":"a"},{"text":"?"}]}`: {
			"photos|a|image/png|\x89PNG\r\n\x1a\n", "photos|photos|image/jpeg|?",
		},
		`{"a\"\r\n\\":"\r\n--x\r\n","doc":{"text":"","filename":"\"; name=\"b","media_type":"a/b"}}`: {
			"a%22%0D%0A\\|||\r\n--x\r\n", "doc|%22; name=%22b|a/b|",
		},
		`[{"a":1},"x"]`: {`||application/json|{"a":1}`, "|||x"},
	} {
		e, call := setUp(t, a.url, Config{}, Endpoint{Method: "POST", Path: "/", Body: &body}, input)
		if got := partsOf(t, a.send(t, e, call)); !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", input, got, want)
		}
	}
	for _, input := range []string{`{"tags":[]}`, `{"photos":[]}`, `{"pipes":["a|b"]}`, `{"deep":{}}`} {
		e, call := setUp(t, a.url, Config{}, Endpoint{Method: "POST", Path: "/", Body: &body}, input)
		a.refuse(t, e, call)
	}
}

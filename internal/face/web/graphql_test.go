package web

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/engine"
)

func TestRequestReachesTheEngine(t *testing.T) {
	const variables = `{"n":9007199254740993}`
	values := url.Values{"query": {"{ é }"}, "operationName": {"A"}, "variables": {variables}, "extensions": {"{}"}}
	for only, r := range map[engine.Only]*http.Request{
		engine.Reads: newRequest(http.MethodGet, "/graphql?"+values.Encode(), ""),
		engine.ReadsAndWrites: newRequest(http.MethodPost, "/graphql",
			`{"query":"{ é }","operationName":"A","variables": `+variables+`,"extensions":null,"other":1}`,
			"Content-Type: application/json; charset=UTF-8"),
	} {
		s := newSite(t, Options{})
		if w := s.do(r); w.Code != http.StatusOK || w.Body.String() != data || w.Header().Get("Cache-Control") != "no-store" {
			t.Fatalf("%s gave %d %v %s", r.Method, w.Code, w.Header(), w.Body)
		}
		if got := s.requests[0]; got.Query != "{ é }" || got.OperationName != "A" || string(got.Variables) != variables || got.Only != only || got.Lenient {
			t.Errorf("%s became %+v", r.Method, got)
		}
	}
}

func TestResponseMediaType(t *testing.T) {
	for accept, want := range map[string]string{
		"":                                      mediaJSON,
		"*/*":                                   mediaJSON,
		"application/*":                         mediaJSON,
		"text/html, */*;q=0.8":                  mediaJSON,
		mediaJSON:                               mediaJSON,
		mediaGraphQL:                            mediaGraphQL,
		mediaGraphQL + "; charset=utf-8":        mediaGraphQL,
		mediaJSON + ", " + mediaGraphQL:         mediaGraphQL,
		mediaGraphQL + ";q=0.5, " + mediaJSON:   mediaJSON,
		mediaGraphQL + ", " + mediaJSON + ";q=": mediaGraphQL,
		"text/html":                             "",
		mediaJSON + ";q=0, */*":                 "",
		mediaJSON + "; charset=utf-16":          "",
	} {
		w := newSite(t, Options{}).post("/graphql", query, "Accept: "+accept)
		if want == "" {
			wantRefusal(t, w, "/graphql", http.StatusNotAcceptable)
		} else if got := w.Header().Get("Content-Type"); w.Code != http.StatusOK || got != want+"; charset=utf-8" {
			t.Errorf("Accept %q gave %d %s, want %s", accept, w.Code, got, want)
		}
	}
}

func TestStatusFollowsMediaType(t *testing.T) {
	for refusal, newer := range map[string]int{
		"":                  http.StatusOK, // executed, though every call failed
		code.ParseFailed:    http.StatusBadRequest,
		code.Invalid:        http.StatusBadRequest,
		code.WritesDisabled: http.StatusForbidden,
		code.Internal:       http.StatusInternalServerError,
	} {
		s := newSite(t, Options{})
		s.response = engine.Response{JSON: []byte(`{"errors":[]}`), Refusal: refusal, HasErrors: true, Failed: true}
		for accept, want := range map[string]int{mediaJSON: http.StatusOK, mediaGraphQL: newer} {
			if w := s.post("/graphql", query, "Accept: "+accept); w.Code != want || w.Body.String() != `{"errors":[]}` {
				t.Errorf("%q as %s gave %d %s, want %d", refusal, accept, w.Code, w.Body, want)
			}
		}
	}
}

func TestMutationByGET(t *testing.T) {
	s := newSite(t, Options{})
	s.response = engine.Response{Refusal: code.WrongTool}
	w := s.do(newRequest(http.MethodGet, "/graphql?query=mutation%7Bid%7D", ""))
	wantRefusal(t, w, "/graphql", http.StatusMethodNotAllowed)
	if got := w.Header().Get("Allow"); got != "POST" {
		t.Errorf("Allow is %q", got)
	}
}

func TestMalformedRequestsRunNothing(t *testing.T) {
	s := newSite(t, Options{})
	for _, body := range []string{
		``, `{`, `null`, `{}`, `[` + query + `]`, query + query, `{"query":null}`, `{"query":1}`, `{"Query":"{ id }"}`,
		`{"query":"{ id }","operationName":1}`, `{"query":"{ id }","variables":"{}"}`,
		`{"query":"{ id }","variables":[]}`, `{"query":"{ id }","extensions":false}`,
		`{"query":"{ id }","variables":{"a":1},"variables":{}}`,
	} {
		wantRefusal(t, s.post("/graphql", body), "/graphql", http.StatusBadRequest)
	}
	for _, rawQuery := range []string{"", "query=%zz", "query=a&variables=%7B", "query=a&variables=1", "query=a&extensions=x"} {
		wantRefusal(t, s.do(newRequest(http.MethodGet, "/graphql?"+rawQuery, "")), "/graphql", http.StatusBadRequest)
	}
	for _, contentType := range []string{
		"", "text/plain", "text/plain; application/json", "application/x-www-form-urlencoded",
		"multipart/form-data; boundary=x", "application/graphql", "application/json; charset=latin1",
	} {
		w := s.do(newRequest(http.MethodPost, "/graphql", query, "Content-Type: "+contentType))
		wantRefusal(t, w, "/graphql", http.StatusUnsupportedMediaType)
	}
	wantRefusal(t, s.do(newRequest(http.MethodPut, "/graphql", query)), "/graphql", http.StatusMethodNotAllowed)
	if len(s.requests) > 0 {
		t.Errorf("executed %+v", s.requests)
	}
}

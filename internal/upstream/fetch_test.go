package upstream

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestFetch(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		w.WriteHeader(http.StatusTeapot)
		_, _ = io.WriteString(w, "auth:"+r.Header.Get("Authorization"))
	})
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, other.URL+"/doc", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, "auth:"+r.Header.Get("Authorization"))
	})
	f, header := NewFetcher(nil, nil), http.Header{"Authorization": {"Bearer hidden-1"}}
	withUser := parse(t, strings.Replace(own.URL, "//", "//kim:hidden-2@", 1)+"/?token=hidden-3")

	if got, err := f.Get(t.Context(), parse(t, own.URL), header, 0); err != nil || string(got.Body) != "auth:Bearer hidden-1" {
		t.Errorf("with a header: %+v, %v", got, err)
	}
	if got, err := f.Get(t.Context(), withUser, nil, 0); err != nil || string(got.Body) != "auth:Basic "+BasicToken("kim", "hidden-2") {
		t.Errorf("with user information: %+v, %v", got, err)
	}
	got, err := f.Get(t.Context(), parse(t, own.URL+"/moved"), header, 0)
	if err != nil || string(got.Body) != "auth:" || got.Status != http.StatusTeapot ||
		got.ContentType != "application/yaml" || got.URL.String() != other.URL+"/doc" {
		t.Errorf("redirected: %+v, %v", got, err)
	}
	_, err = f.Get(t.Context(), withUser, header, 5)
	if err == nil || !strings.Contains(err.Error(), "Options.Limits.DescriptionBytes") || strings.Contains(err.Error(), "hidden") {
		t.Errorf("too large: %v", err)
	}
	if len(header) != 1 {
		t.Errorf("the caller's header changed: %v", header)
	}
}

func TestSameOrigin(t *testing.T) {
	for _, tt := range []struct {
		a, b string
		want bool
	}{
		{"https://a.test/x", "https://A.test:443/y", true},
		{"http://a.test", "http://a.test:80", true},
		{"http://[::1]:1", "http://[::1]:1/", true},
		{"http://a.test", "https://a.test", false},
		{"http://a.test:443", "https://a.test", false},
		{"https://a.test", "https://a.test:8443", false},
		{"https://a.test", "https://b.a.test", false},
		{"/x", "/x", false},
	} {
		if got := SameOrigin(parse(t, tt.a), parse(t, tt.b)); got != tt.want {
			t.Errorf("%s, %s: %v", tt.a, tt.b, got)
		}
	}
	if SameOrigin(nil, parse(t, "https://a.test")) {
		t.Error("nil has an origin")
	}
}

func TestDisplay(t *testing.T) {
	for address, want := range map[string]string{
		"https://kim:pw@a.test/a%2Fb?v=2#x":             "https://a.test/a%2Fb?v=2",
		"https://a.test?api%5Fkey=1&author=kim&sig=2":   "https://a.test?api%5Fkey=[redacted]&author=kim&sig=[redacted]",
		"https://a.test?t=0a1b2c3d4e5f6a7b&pageToken=3": "https://a.test?t=[redacted]&pageToken=3",
		"https://a.test?0a1b2c3d4e5f6a7b":               "https://a.test?[redacted]",
	} {
		if got := Display(parse(t, address)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

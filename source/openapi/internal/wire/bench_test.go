package wire

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph"
)

// canned is a transport without a network, so that only our own work is timed.
type canned struct {
	header http.Header
	body   string
}

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: http.StatusOK, Header: c.header,
		Body: io.NopCloser(strings.NewReader(c.body)), ContentLength: int64(len(c.body)),
	}, nil
}

func listOf(items int) string {
	const item = `{"id":12345,"title":"A title of an ordinary length","url":"https://api.invalid/items/12345","open":true}`
	return "[" + strings.Repeat(item+",", items-1) + item + "]"
}

var listIssues = Endpoint{Path: "/repos/{owner}/{repo}/issues", Reply: Reply{MediaType: jsonType}, Security: [][]*Scheme{{bearer}}, Params: []Param{
	{Name: "owner", In: InPath}, {Name: "repo", In: InPath}, {Name: "state", In: InQuery}, {Name: "page", In: InQuery},
}}

func benchmark(b *testing.B, origin string, cfg Config, forwarded http.Header, size int) {
	e, call := setUp(b, parse(b, origin), cfg, listIssues, `"acme"`, `"tools"`, `"open"`, `2`)
	call.Header = forwarded
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		result := e.Execute(b.Context(), call)
		if len(result.Data) != size {
			b.Fatal(result.Err)
		}
		result.Release()
	}
}

func BenchmarkExecute(b *testing.B) {
	const origin, token = "https://api.invalid", "tok_4f9a8b7c6d5e4f3a2b1c"
	header := http.Header{"Content-Type": {"application/json; charset=utf-8"}}
	small, large := canned{header, listOf(10)}, canned{header, listOf(10_000)}
	held := env("BEARERAUTH", token)
	b.Run("1KB", func(b *testing.B) { benchmark(b, origin, Config{Transport: small}, nil, len(small.body)) })
	b.Run("1KB/held", func(b *testing.B) { benchmark(b, origin, Config{Transport: small, Getenv: held}, nil, len(small.body)) })
	b.Run("1KB/forwarded", func(b *testing.B) {
		benchmark(b, origin, Config{Transport: small}, http.Header{"Authorization": {"Bearer " + token}}, len(small.body))
	})
	b.Run("1MB/held", func(b *testing.B) { benchmark(b, origin, Config{Transport: large, Getenv: held}, nil, len(large.body)) })
	b.Run("1KB/loopback", func(b *testing.B) {
		server := httptest.NewServer(answering(http.StatusOK, jsonType, small.body))
		defer server.Close()
		benchmark(b, server.URL, Config{}, nil, len(small.body))
	})
}

func BenchmarkNewExecutor(b *testing.B) {
	cfg := Config{Endpoints: map[*graph.Operation]*Endpoint{}, Origin: parse(b, "https://api.invalid"), Getenv: env()}
	for range 22_000 {
		endpoint := listIssues
		endpoint.Server = cfg.Origin
		cfg.Endpoints[&graph.Operation{}] = &endpoint
	}
	b.ReportAllocs()
	for b.Loop() {
		if e, err := NewExecutor(cfg); err != nil || len(e.Notes()) != 1 {
			b.Fatal(err)
		}
	}
}

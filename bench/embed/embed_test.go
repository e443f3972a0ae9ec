//go:build unix

package embed

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const description = `
openapi: 3.1.0
paths:
  /products:
    get:
      operationId: list
      parameters: [{name: count, in: query, schema: {type: integer}}]
      responses:
        "200":
          content:
            application/json:
              schema:
                type: array
                items:
                  properties:
                    id: {type: integer}
                    name: {type: string}
                    about: {type: string}
                    price: {type: integer}
                    tags: {type: array, items: {type: string}}
`

var counts = []int{1, 100}

func listProducts(w http.ResponseWriter, r *http.Request) {
	type product struct {
		ID    int      `json:"id"`
		Name  string   `json:"name"`
		About string   `json:"about"`
		Price int      `json:"price"`
		Tags  []string `json:"tags"`
	}
	count, _ := strconv.Atoi(r.URL.Query().Get("count"))
	products := make([]product, count)
	for i := range products {
		products[i] = product{i, "Merino", "A soft four-ply yarn, dyed by hand in small batches.", 950, []string{"wool", "dyed"}}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(products)
}

func get(ctx context.Context, service http.Handler, count int) string {
	w := httptest.NewRecorder()
	service.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/products?count="+strconv.Itoa(count), nil))
	return w.Body.String()
}

// handWritten is the least that a tool can do: it passes the reply on unread,
// with no guards or limits. Its transport is set up as Skein's is.
func handWritten(service http.Handler) http.Handler {
	type input struct {
		Count int `json:"count"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "list"}, func(ctx context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: get(ctx, service, in.Count)}}}, nil, nil
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
}

// callTool posts one call to a streamable HTTP endpoint. No socket or client is
// involved, since their cost would be the same for both and flatter the ratio.
func callTool(ctx context.Context, endpoint http.Handler, params string) string {
	message := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + params + `}`
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/mcp", strings.NewReader(message))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	r.Header.Set("Mcp-Protocol-Version", "2025-11-25")
	w := httptest.NewRecorder()
	endpoint.ServeHTTP(w, r)
	return w.Body.String()
}

// A way is one route to a list of products.
type way struct {
	name string
	call func() string
}

// ways all ask for every field. The last has a new document for each call, so
// that Skein has never parsed or planned it.
func ways(tb testing.TB, count int) []way {
	ctx, service := tb.Context(), http.NewServeMux()
	service.HandleFunc("GET /products", listProducts)
	source := openapi.New("shop", &openapi.Options{Document: []byte(description), Handler: service})
	server, err := skein.New(ctx, []graph.Source{source}, &skein.Options{OutputDir: tb.TempDir()})
	if err != nil {
		tb.Fatal(err)
	}
	ours, err := server.MCPHandler(nil)
	if err != nil {
		tb.Fatal(err)
	}
	query := func(name int) string {
		return fmt.Sprintf(`{"name":"graphql_query","arguments":{"query":"query Q%d { products { list(count: %d) { id name about price tags } } }"}}`, name, count)
	}
	tool, toolParams := handWritten(service), fmt.Sprintf(`{"name":"list","arguments":{"count":%d}}`, count)
	repeated, sent := query(0), 0
	return []way{
		{"handler", func() string { return get(ctx, service, count) }},
		{"tool", func() string { return callTool(ctx, tool, toolParams) }},
		{"skein", func() string { return callTool(ctx, ours, repeated) }},
		{"skein-new-document", func() string { sent++; return callTool(ctx, ours, query(sent)) }},
	}
}

func TestEveryWayGivesTheSameProducts(t *testing.T) {
	for _, count := range counts {
		all := ways(t, count)
		products := strings.TrimSpace(all[0].call())
		for _, w := range all[1:] {
			if got := w.call(); !strings.Contains(got, strings.ReplaceAll(products, `"`, `\"`)) {
				t.Errorf("%s gave %.500s, want %.500s", w.name, got, products)
			}
		}
	}
}

// cpuNanoseconds counts the collector's work, and not the wait for a busy machine.
func cpuNanoseconds(b *testing.B) int64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// BenchmarkRatio gives the ways short turns, so that a change in the machine's
// load falls on all alike, and reports each one's CPU time over the tool's.
func BenchmarkRatio(b *testing.B) {
	const callsInATurn = 100
	for _, count := range counts {
		b.Run(fmt.Sprintf("products=%d", count), func(b *testing.B) {
			all, spent := ways(b, count), map[string]float64{}
			for b.Loop() {
				for _, w := range all {
					before := cpuNanoseconds(b)
					for range callsInATurn {
						w.call()
					}
					spent[w.name] += float64(cpuNanoseconds(b) - before)
				}
			}
			for name, time := range spent {
				b.ReportMetric(time/spent["tool"], name+"/tool")
			}
		})
	}
}

func BenchmarkCall(b *testing.B) {
	for _, count := range counts {
		for _, w := range ways(b, count) {
			b.Run(fmt.Sprintf("products=%d/%s", count, w.name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					w.call()
				}
			})
		}
	}
}

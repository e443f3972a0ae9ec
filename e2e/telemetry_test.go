//go:build e2e

package e2e

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	metrics "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	traces "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// A receiver takes OTLP, over HTTP or gRPC.
type receiver struct {
	traces.UnimplementedTraceServiceServer
	mu      sync.Mutex
	spans   []*trace.Span
	metrics []string
}

func (c *receiver) Export(_ context.Context, req *traces.ExportTraceServiceRequest) (*traces.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range req.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			c.spans = append(c.spans, scope.Spans...)
		}
	}
	return &traces.ExportTraceServiceResponse{}, nil
}

func (c *receiver) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var spans traces.ExportTraceServiceRequest
	var figures metrics.ExportMetricsServiceRequest
	if r.URL.Path == "/v1/traces" && proto.Unmarshal(body, &spans) == nil {
		_, _ = c.Export(r.Context(), &spans)
	} else if proto.Unmarshal(body, &figures) == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.metrics = append(c.metrics, figures.String())
	}
}

// tree writes the spans below a parent, with their events.
func (c *receiver) tree(parent string) string {
	var children []string
	for _, span := range c.spans {
		if hex.EncodeToString(span.ParentSpanId) == parent && hex.EncodeToString(span.TraceId) == callersTrace {
			text := span.Name
			for _, event := range span.Events {
				text += " !" + event.Name
			}
			children = append(children, "("+text+c.tree(hex.EncodeToString(span.SpanId))+")")
		}
	}
	slices.Sort(children)
	return strings.Join(children, "")
}

const callersTrace = "0af7651916cd43dd8448eb211c80319c"

func traceparent(span string) string { return "00-" + callersTrace + "-" + span + "-01" }

// tracedAPI returns the flags of an API whose /echo answers with its trace headers,
// and whose /stall never answers.
func tracedAPI(t *testing.T) []string {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/stall") {
			<-r.Context().Done()
		}
		_, _ = fmt.Fprint(w, r.Header["Traceparent"], r.Header["Tracestate"], r.Header["Baggage"])
	}))
	t.Cleanup(api.Close)
	const get = `get: {tags: [t], operationId: %s, parameters: [{name: id, in: path, required: true, schema: {type: string}}], responses: {"200": {content: {text/plain: {}}}}}`
	file := filepath.Join(t.TempDir(), "api.yaml")
	text := fmt.Sprintf("openapi: 3.0.3\npaths:\n  /echo/{id}:\n    "+get+"\n  /stall/{id}:\n    "+get+"\n", "echo", "stall")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{"--openapi", file, "--base-url", api.URL, "--forward-header", "none"}
}

func TestAnOTLPReceiverShowsOneTraceFromTheCallerToTheAPI(t *testing.T) {
	c := &receiver{}
	collector := httptest.NewServer(c)
	defer collector.Close()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || free.Close() != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	base, server := listen(t, withEnv(skein(t, append([]string{"serve", "--max-in-flight", "1", "--timeout", "2s"}, tracedAPI(t)...)...),
		"OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_METRICS_EXPORTER=otlp,prometheus",
		"OTEL_EXPORTER_PROMETHEUS_HOST=127.0.0.1", "OTEL_EXPORTER_PROMETHEUS_PORT="+port))
	const byHeader, byMeta, stalling = "1111111111111111", "2222222222222222", "3333333333333333"
	agent := newerClient.connect(t, endpoint{URL: base + "/mcp", Headers: map[string]string{"traceparent": traceparent(byHeader), "tracestate": "a=1", "baggage": "team=blue"}})
	echo := object{"query": `{ t { echo(id: "private") } }`}
	wantContains(t, agent.call(t, "graphql_query", echo), "[00-"+callersTrace, "[a=1] [team=blue]")
	wantContains(t, agent.do(t, "callTool", object{"name": "graphql_query", "arguments": echo,
		"_meta": object{"traceparent": traceparent(byMeta), "tracestate": "b=2", "baggage": "team=red"}}), "[b=2] [team=red]")
	agent.do(t, "callTool", object{"name": "graphql_query", "_meta": object{"traceparent": traceparent(stalling)},
		"arguments": object{"query": `{ t { a: stall(id: "1") b: stall(id: "2") } }`}})

	resp, err := http.Get("http://127.0.0.1:" + port + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	scraped, _ := io.ReadAll(resp.Body)
	_ = resp.Body.Close()
	wantContains(t, string(scraped), `skein_tool_calls_total{gen_ai_tool_name="graphql_query"} 3`, "skein_upstream_duration_seconds_bucket",
		`skein_upstream_errors_total{error_type="TIMEOUT",skein_operation="t.stall"} 2`, "skein_upstream_received_bytes_total", "skein_tool_sent_bytes_total")

	_ = server.Cmd.Process.Signal(syscall.SIGTERM)
	<-server.Exited
	c.mu.Lock()
	defer c.mu.Unlock()
	wantEqual(t, c.tree(byHeader), "(tools/call(graphql.execute(GET /echo/{id})))")
	wantEqual(t, c.tree(byMeta), c.tree(byHeader))
	wantEqual(t, c.tree(stalling), "(tools/call(graphql.execute(GET /stall/{id} !route.queue !route.timeout)(GET /stall/{id} !route.timeout)))")
	wantContains(t, strings.Join(c.metrics, ""), "skein.upstream.calls", "skein.graphql.duration")
	if all := fmt.Sprint(c.spans, c.metrics); len(c.spans) != 10 || strings.Contains(all, "private") {
		t.Errorf("the receiver has %s", all)
	}
}

func TestTracesGoOverGRPCAndNowhereUnlessConfigured(t *testing.T) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c, collector := &receiver{}, grpc.NewServer()
	traces.RegisterTraceServiceServer(collector, c)
	go collector.Serve(ln) //nolint:errcheck // It ends with Stop.
	defer collector.Stop()
	query := append([]string{"query", `{ t { echo(id: "1") } }`}, tracedAPI(t)...)
	wantContains(t, output(t, skein(t, query...)), "[] [] []")
	wantContains(t, output(t, withEnv(skein(t, query...), "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://"+ln.Addr().String(), "OTEL_EXPORTER_OTLP_PROTOCOL=grpc")), "[00-")
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.spans) != 2 {
		t.Errorf("the receiver has %v", c.spans)
	}
}

package mcpserver_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

const recordsAPI = `{"openapi":"3.0.3","info":{"title":"Records","version":"1"},"paths":{"/records":{"get":{
"operationId":"list","tags":["records"],"responses":{"200":{"description":"","content":{"application/json":{"schema":
{"type":"array","items":{"type":"object","properties":{"id":{"type":"integer"},"name":{"type":"string"},"done":{"type":"boolean"}}}}}}}}}}}}`

// lastRecord is in every good answer, and nowhere else.
const lastRecord = "record 19"

// BenchmarkAgainstProxy takes turns between one graphql_query of 20 records and
// the same call through a bare reverse proxy, and reports Skein's figures as
// ratios to the proxy's. The clients and the API speak canned HTTP, so that their
// own cost hides little of the difference. GOGC is set in Skein's turns only.
func BenchmarkAgainstProxy(b *testing.B) {
	api := cannedAPI(b)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: api})
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 16}
	bare := target{listen(b, proxy), "GET /records HTTP/1.1\r\nHost: localhost\r\n\r\n", 100}
	address := listen(b, recordsHandler(b, api))

	const (
		call = `"name":"graphql_query","arguments":{"query":"{ records { list { id name done } } }"}`
		meta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
			`"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}`
		older = "Mcp-Protocol-Version: 2025-11-25\r\n"
		newer = "Mcp-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: graphql_query\r\n"
	)
	for _, c := range []struct {
		name, header, params string
		gogc                 int
	}{
		// A member that means nothing sends a call to the SDK.
		{"sdk", older, call + `,"x":0`, 100},
		{"sdk", older, call + `,"x":0`, 400},
		{"sdk", older, call + `,"x":0`, 1600}, // a heap floor of 64 MiB
		{"2025-11-25", older, call, 100},
		{"2025-11-25", older, call, 400},
		{"2026-07-28", newer, call + meta, 100},
		{"2026-07-28", newer, call + meta, 400},
	} {
		body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{` + c.params + `}}`
		request := fmt.Sprintf("POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"+
			"Accept: application/json, text/event-stream\r\n%sContent-Length: %d\r\n\r\n%s", c.header, len(body), body)
		for _, clients := range []int{1, 16} {
			b.Run(fmt.Sprintf("%s/gogc=%d/clients=%d", c.name, c.gogc, clients), func(b *testing.B) {
				var ours, theirs tally
				for b.Loop() {
					theirs.turn(b, bare, clients)
					ours.turn(b, target{address, request, c.gogc}, clients)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(theirs.turns)/median(ours.turns), "throughput/proxy")
				b.ReportMetric(median(ours.calls)/median(theirs.calls), "p50/proxy")
				b.ReportMetric(float64(ours.allocations)/float64(len(ours.calls)), "allocs/call")
				b.ReportMetric(float64(theirs.allocations)/float64(len(theirs.calls)), "proxy-allocs/call")
			})
		}
	}
}

func recordsHandler(b *testing.B, api string) http.Handler {
	source := openapi.New("records.json", &openapi.Options{Document: []byte(recordsAPI), BaseURL: "http://" + api})
	server, err := skein.New(b.Context(), []graph.Source{source}, &skein.Options{OutputDir: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	handler, err := server.Handler(nil)
	if err != nil {
		b.Fatal(err)
	}
	return handler
}

func listen(b *testing.B, h http.Handler) (address string) {
	server := httptest.NewServer(h)
	b.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// cannedAPI answers every request with the records.
func cannedAPI(b *testing.B) (address string) {
	records := make([]string, 20)
	for i := range records {
		records[i] = fmt.Sprintf(`{"id":%d,"name":"record %d","done":false}`, i, i)
	}
	body := "[" + strings.Join(records, ",") + "]"
	reply := fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = ln.Close() })
	go func() {
		for conn, err := ln.Accept(); err == nil; conn, err = ln.Accept() {
			go func() {
				defer func() { _ = conn.Close() }()
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					if len(lines.Bytes()) == 0 {
						_, _ = conn.Write(reply) // a failure ends the next read
					}
				}
			}()
		}
	}()
	return ln.Addr().String()
}

type target struct {
	address, request string
	gogc             int
}

// A tally is what one side's turns took.
type tally struct {
	turns, calls []time.Duration
	allocations  uint64
}

func (t *tally) turn(b *testing.B, to target, clients int) {
	const calls = 1600
	defer debug.SetGCPercent(debug.SetGCPercent(to.gogc))
	runtime.GC() // neither side collects the other's garbage
	took := make([]time.Duration, calls)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var wg sync.WaitGroup
	start := time.Now()
	for share := range slices.Chunk(took, calls/clients) {
		wg.Go(func() {
			if err := to.call(share); err != nil {
				b.Error(err)
			}
		})
	}
	wg.Wait()
	t.turns, t.calls = append(t.turns, time.Since(start)), append(t.calls, took...)
	runtime.ReadMemStats(&after)
	t.allocations += after.Mallocs - before.Mallocs
}

// call fills took with the times of calls made on one connection.
func (t target) call(took []time.Duration) error {
	conn, err := net.Dial("tcp", t.address)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	request, reply := []byte(t.request), make([]byte, 4<<10)
	for i := range took {
		start := time.Now()
		if _, err := conn.Write(request); err != nil {
			return err
		}
		n, err := conn.Read(reply) // the server sends so short a reply in one piece
		if err != nil {
			return err
		}
		if took[i] = time.Since(start); !bytes.Contains(reply[:n], []byte(lastRecord)) {
			return fmt.Errorf("got %q, want the records", reply[:n])
		}
	}
	return nil
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

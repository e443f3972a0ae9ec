package skein_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
)

// stopsMidWrite returns a server whose write ends the returned context, and then
// takes a while unless it is cancelled.
func stopsMidWrite(t *testing.T) (context.Context, *desk) {
	ctx, stop := context.WithCancel(t.Context())
	d := newDesk(t, skein.Options{})
	d.source.Answer = func(call context.Context, _ *graph.Call) graph.Result {
		stop()
		select {
		case <-call.Done():
			return graph.Result{Err: &graph.Error{Code: "CANCELLED"}}
		case <-time.After(50 * time.Millisecond):
			return graph.Result{Data: []byte(`"finished"`)}
		}
	}
	return ctx, d
}

func TestStdioFinishesAndAnswersAMutationBeforeItStops(t *testing.T) {
	ctx, d := stopsMidWrite(t)
	open, client := io.Pipe()
	defer client.Close() //nolint:errcheck // It only frees the reader.
	in := io.MultiReader(strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}
{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"graphql_mutate","arguments":{"query":"mutation { a: add b: add }"}}}
`), open)
	var out syncBuffer
	if err := d.ServeStdio(ctx, in, &out); err != nil {
		t.Fatal(err)
	}
	wantContains(t, out.String(), `\"a\":\"finished\",\"b\":\"finished\"`)
}

func TestHTTPFinishesAndAnswersAMutationBeforeItStops(t *testing.T) {
	ctx, d := stopsMidWrite(t)
	answer := make(chan string, 1)
	err := d.ListenAndServe(ctx, ":0", &skein.HTTPOptions{Listening: func(addr net.Addr) {
		go func() {
			defer close(answer)
			resp, err := http.Post("http://"+addr.String()+"/graphql", "application/json", strings.NewReader(`{"query":"mutation { a: add b: add }"}`))
			if err == nil {
				body, _ := io.ReadAll(resp.Body)
				answer <- string(body)
				_ = resp.Body.Close()
			}
		}()
	}})
	if err != nil {
		t.Fatal(err)
	}
	wantContains(t, <-answer, `"a":"finished","b":"finished"`)
}

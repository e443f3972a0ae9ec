package skein_test

import (
	"context"
	"errors"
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

// A goneClient fails to take the answer to a ping.
type goneClient struct{}

func (goneClient) Write(line []byte) (int, error) {
	if !strings.Contains(string(line), `"id":"ping"`) {
		return len(line), nil
	}
	return 0, io.ErrClosedPipe
}

// afterwards is input that comes once something is done.
type afterwards struct {
	done <-chan struct{}
	rest io.Reader
}

func (a afterwards) Read(p []byte) (int, error) {
	<-a.done
	return a.rest.Read(p)
}

func TestStdioFinishesAMutationWhoseClientHasGone(t *testing.T) {
	begun, d := stopsMidWrite(t)
	in := io.MultiReader(strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}
{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"graphql_mutate","arguments":{"query":"mutation { a: add b: add }"}}}
`), afterwards{begun.Done(), strings.NewReader(`{"jsonrpc":"2.0","id":"ping","method":"ping"}`)})
	if err := d.ServeStdio(t.Context(), in, goneClient{}); !errors.Is(err, io.ErrClosedPipe) || len(d.source.Calls()) != 2 {
		t.Errorf("got %v after the calls %v", err, d.source.Calls())
	}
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

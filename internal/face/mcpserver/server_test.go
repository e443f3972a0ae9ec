package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/engine"
)

func TestGreeting(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		message := initialize(c.revision)
		if c.revision == newest {
			message = request(newest, "server/discover")
		}
		raw := c.send(newServer(t, &fakeBackend{}, Options{Title: "Shop", Version: "1.2.3"}), message).Result
		got := decode[struct {
			Capabilities json.RawMessage
			Instructions string
		}](t, raw)
		want := `{"resources":{},"tools":{}}`
		if strings.Contains(t.Name(), "stdio") { // Only there can a client be told of a reload.
			want = `{"resources":{},"tools":{"listChanged":true}}`
		}
		if string(got.Capabilities) != want {
			t.Errorf("capabilities are %s, want %s", got.Capabilities, want)
		}
		if !strings.HasPrefix(got.Instructions, "Shop ") || strings.Contains(got.Instructions, "graphql_mutate") {
			t.Errorf("instructions are %q, want the title and no writes", got.Instructions)
		}
		for _, want := range []string{`"` + c.revision + `"`, `"version":"1.2.3"`} {
			if !bytes.Contains(raw, []byte(want)) {
				t.Errorf("%s lacks %s", raw, want)
			}
		}
	})
}

func TestQueryReachesTheBackendAndBack(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		backend := &fakeBackend{}
		const variables = `{"big":9223372036854775807,"exact":0.10000000000000000001}`
		r := c.send(newServer(t, backend, Options{}), toolCall(c.revision, "graphql_query", `{"query":"{ id }","operationName":"A","variables":`+variables+`}`))
		if got := toolResult(t, r); got != (answer{text: fakeData}) {
			t.Errorf("got %+v, want %s", got, fakeData)
		}
		req := backend.executed[0]
		if req.Query != "{ id }" || req.OperationName != "A" || string(req.Variables) != variables || req.Only != engine.Reads || !req.Lenient {
			t.Errorf("the backend got %+v with the variables %s", req, req.Variables)
		}
	})
}

func TestWritesDisabled(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		backend := &fakeBackend{}
		s := newServer(t, backend, Options{})
		if list := c.send(s, request(c.revision, "tools/list")).Result; list == nil || bytes.Contains(list, []byte("graphql_mutate")) {
			t.Errorf("tools/list is %s, want a list without graphql_mutate", list)
		}
		r := c.send(s, toolCall(c.revision, "graphql_mutate", `{"query":"mutation { id }"}`))
		wantRefusal(t, toolResult(t, r), code.WritesDisabled, "read-only")
		if len(backend.executed) > 0 {
			t.Error("the mutation was executed")
		}
		if c.revision == newest && !bytes.Contains(r.Result, []byte(`"resultType":"complete"`)) {
			t.Errorf("%s lacks its resultType", r.Result)
		}
	})
}

func TestSchemaResource(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		s := newServer(t, &fakeBackend{}, Options{})
		if list := c.send(s, request(c.revision, "resources/list")).Result; !bytes.Contains(list, []byte(`"uri":"graphql://schema"`)) {
			t.Errorf("resources/list is %s", list)
		}
		got := decode[struct{ Contents []struct{ Text string } }](t, c.send(s, request(c.revision, "resources/read", `"uri":"graphql://schema"`)).Result)
		if len(got.Contents) != 1 || got.Contents[0].Text != fakeSDL {
			t.Errorf("got %+v, want the SDL", got)
		}
		if r := c.send(s, request(c.revision, "resources/read", `"uri":"graphql://other"`)); r.Error.Code == 0 {
			t.Errorf("an unknown resource gave %s", r.Result)
		}
	})
}

func TestNothingIsCachedPublicly(t *testing.T) {
	s := newServer(t, &fakeBackend{}, Options{})
	if body := serve(s, post(newest, request(newest, "tools/list"))).Body.String(); !strings.Contains(body, `"resultType":"complete"`) {
		t.Errorf("tools/list gave %s", body)
	}
	for _, message := range []string{
		request(newest, "server/discover"),
		request(newest, "tools/list"),
		request(newest, "resources/list"),
		request(newest, "resources/read", `"uri":"graphql://schema"`),
	} {
		if body := serve(s, post(newest, message)).Body.String(); !strings.Contains(body, `"cacheScope":"private"`) {
			t.Errorf("%s gave %s", message, body)
		}
	}
}

func TestUnknownMethodAndTool(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		s := newServer(t, &fakeBackend{}, Options{})
		if r := c.send(s, request(c.revision, "no/such")); r.Error.Code != jsonrpc.CodeMethodNotFound || string(r.ID) != "1" {
			t.Errorf("an unknown method gave %+v with the id %s", r.Error, r.ID)
		}
		if r := c.send(s, toolCall(c.revision, "no_such", "{}")); r.Error.Code != jsonrpc.CodeInvalidParams {
			t.Errorf("an unknown tool gave %+v", r.Error)
		}
	})
}

func TestPanicFailsOneCall(t *testing.T) {
	eachClient(t, func(t *testing.T, c client) {
		var log bytes.Buffer
		s := newServer(t, &fakeBackend{
			execute: func(context.Context, engine.Request) engine.Response { panic("token s3cret") },
			sdl:     func() string { panic("token s3cret") },
		}, Options{AllowWrite: true, Logger: slog.New(slog.NewTextHandler(&log, nil))})

		read := toolResult(t, c.send(s, toolCall(c.revision, "graphql_query", `{"query":"{ id }"}`)))
		wantRefusal(t, read, code.Internal, "graphql_query")
		write := toolResult(t, c.send(s, toolCall(c.revision, "graphql_mutate", `{"query":"mutation { id }"}`)))
		if !strings.Contains(write.text, "may have been applied") || strings.Contains(read.text, "applied") {
			t.Errorf("only a write should warn of its effect: %s, %s", read.text, write.text)
		}
		if r := c.send(s, request(c.revision, "resources/read", `"uri":"graphql://schema"`)); r.Error.Code != jsonrpc.CodeInternalError {
			t.Errorf("reading the resource gave %+v", r.Error)
		}
		if got := toolResult(t, c.send(s, toolCall(c.revision, "graphql_schema", "{}"))); got.isError {
			t.Errorf("the next call gave %+v", got)
		}
		if strings.Count(log.String(), "msg=panic") != 3 || strings.Contains(log.String()+read.text, "s3cret") {
			t.Errorf("want three panics logged without their value, got %s", &log)
		}
	})
}

func TestToolsIsWhatAClientGets(t *testing.T) {
	s := newServer(t, &fakeBackend{}, Options{AllowWrite: true})
	got, err := s.Tools(t.Context())
	want := decode[reply](t, serve(s, post(lastHandshake, request(lastHandshake, "tools/list"))).Body.Bytes()).Result
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Tools(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v from a cancelled context", err)
	}
}

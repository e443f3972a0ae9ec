package skein_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
)

func TestTheAuditLogSaysWhoCalledWhatAndHowItEnded(t *testing.T) {
	var log syncBuffer
	d, guarded := newDesk(t, skein.Options{Audit: slog.New(slog.NewJSONHandler(&log, nil))}), &skein.HTTPOptions{Guard: nameGuard{upstream: true}}
	d.source.Answer = func(_ context.Context, call *graph.Call) graph.Result {
		if call.Effect == graph.Read {
			return graph.Result{Data: []byte(`"private reply"`)}
		}
		return graph.Result{Err: &graph.Error{Code: "HTTP_409", Message: "private reason"}}
	}
	d.ask(guarded, "ann:use", "{ note }")
	d.ask(guarded, "bo:use", `mutation { add(text: "private argument") }`)
	d.ask(guarded, "bo:use", `{ private }`)
	type record struct{ Msg, Subject, Address, Kind, Outcome string }
	var got []record
	for line := range strings.Lines(log.String()) {
		got = append(got, decode[record](t, []byte(line)))
	}
	want := []record{{"call", "ann", "note", "query", "OK"}, {"call", "bo", "add", "mutation", "HTTP_409"}, {"refused", "bo", "", "", "VALIDATION_FAILED"}}
	if text := log.String(); !slices.Equal(got, want) || strings.Contains(text, "private") || strings.Contains(text, ":use") || strings.Contains(text, "token of") {
		t.Errorf("the log is\n%s", text)
	}
}

func TestAQuestionIsNotAuditedAndItsAnswerIsOnce(t *testing.T) {
	for action, want := range map[string]string{"accept": `"msg":"call"`, "decline": `"outcome":"NOT_CONFIRMED","addresses":["wipe"]`} {
		var log syncBuffer
		d := newDesk(t, skein.Options{ConfirmDestructive: true, Audit: slog.New(slog.NewJSONHandler(&log, nil))}, withWipe(t))
		call := func(more string) []byte {
			return d.tell(nil, "k", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"graphql_mutate","arguments":{"query":"mutation { wipe }"},`+more+
				`"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}}}`,
				"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "graphql_mutate").Body.Bytes()
		}
		state := decode[struct{ Result struct{ RequestState string } }](t, call("")).Result.RequestState
		if state == "" || log.String() != "" {
			t.Fatalf("the question has the state %q, and the log is\n%s", state, log.String())
		}
		call(`"requestState":"` + state + `","inputResponses":{"confirm":{"action":"` + action + `"}},`)
		if text := log.String(); strings.Count(text, "\n") != 1 || !strings.Contains(text, want) || (len(d.source.Calls()) == 1) != (action == "accept") {
			t.Errorf("after %s the calls are %v, and the log is\n%s", action, d.source.Calls(), text)
		}
	}
}

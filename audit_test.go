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

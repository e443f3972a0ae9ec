package telemetry

import "testing"

func TestASpanAllocatesNothingUntilAProviderIsSet(t *testing.T) {
	ctx := t.Context()
	if n := testing.AllocsPerRun(10, func() {
		ctx, span := StartCall(ctx, "GET /notes")
		span.Queued()
		span.TimedOut()
		span.End(ctx, Ending{Subject: "notes.list", Code: "TIMEOUT"})
	}); n != 0 {
		t.Errorf("a span took %v allocations", n)
	}
}

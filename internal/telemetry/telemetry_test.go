package telemetry

import (
	"strconv"
	"testing"
)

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

func TestMadeUpCodesCannotGrowTheLabelsForEver(t *testing.T) {
	var codes codeLabels
	labels := map[string]bool{codes.label("TIMEOUT"): true}
	for i := range 10 * mostCodes {
		labels[codes.label("NO_USER_"+strconv.Itoa(i))] = true
	}
	if len(labels) != mostCodes+1 || !labels[otherCode] || codes.label("TIMEOUT") != "TIMEOUT" {
		t.Errorf("got %d labels", len(labels))
	}
}

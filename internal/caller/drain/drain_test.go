package drain_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/skein-mcp/skein/internal/caller/drain"
)

func TestStopWaitsForAWriteHoweverLongAndRefusesTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, writes := drain.With(t.Context())
		start := time.Now()
		time.AfterFunc(time.Hour, drain.Begin(ctx))
		if waited := writes.Stop(); !waited || time.Since(start) != time.Hour {
			t.Errorf("Stop returned %t after %v", waited, time.Since(start))
		}
		if drain.Begin(ctx) != nil {
			t.Error("a write began after the stop")
		}
	})
}

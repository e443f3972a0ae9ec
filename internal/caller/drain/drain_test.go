package drain_test

import (
	"context"
	"strings"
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

func TestAStreamHasTimeToAnswerAWriteThatHasJustEnded(t *testing.T) {
	for since, lasts := range map[time.Duration]bool{time.Millisecond: true, time.Minute: false} {
		synctest.Test(t, func(t *testing.T) {
			ctx, signal := context.WithCancel(t.Context())
			calls, _, stop := drain.Stream(ctx, strings.NewReader(""))
			defer stop()
			drain.Begin(calls)()
			time.Sleep(since)
			signal()
			if time.Sleep(time.Second); (calls.Err() == nil) != lasts {
				t.Errorf("%v after a write, calls have ended with %v", since, calls.Err())
			}
		})
	}
}

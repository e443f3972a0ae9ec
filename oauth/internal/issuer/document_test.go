package issuer

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestADocumentIsRefreshedAndOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var version int
		var outage error
		d := newDocument(func(context.Context) (*int, error) {
			version++
			return new(version), outage
		})
		after := func(wait time.Duration, want int) {
			t.Helper()
			time.Sleep(wait)
			got, err := d.get(t.Context(), nil)
			if synctest.Wait(); (err != nil) != (want == 0) || err == nil && *got != want {
				t.Fatalf("after %s: got %v, %v, want version %d", wait, got, err, want)
			}
		}
		after(0, 1)
		after(fresh, 1)
		after(time.Second, 1) // and the next is fetched meanwhile
		after(0, 2)
		after(time.Hour, 3) // An idle copy is not used once more.
		outage = errors.New("down")
		after(time.Hour, 3)
		after(stale, 0)
		outage = nil
		after(0, 6)
	})
}

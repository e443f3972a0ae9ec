package skein

import (
	"testing"
)

func TestZeroLimitsAreDefaultsAndNoLimitIsNone(t *testing.T) {
	if got := (&Options{Limits: Limits{Depth: 3, Calls: NoLimit, Timeout: NoLimit}}).config().Limits; got.Depth != 3 || got.Calls != 0 || got.Timeout != 0 || got.Fields != 500 {
		t.Errorf("got %+v", got)
	}
}

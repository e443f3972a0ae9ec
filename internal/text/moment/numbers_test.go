package moment

import (
	"math"
	"testing"
	"time"
)

func TestNumbersAreReadByTheirSize(t *testing.T) {
	for number, want := range map[float64]string{
		0:                   "1970-01-01T00:00:00Z",
		-86400:              "1969-12-31T00:00:00Z",
		1896082200.25:       "2030-01-31T09:30:00.25Z",
		1896082200123:       "2030-01-31T09:30:00.123Z",
		1896082200123456:    "2030-01-31T09:30:00.123456Z",
		1896082200e9:        "2030-01-31T09:30:00Z",
		-631152000000:       "1950-01-01T00:00:00Z",
		253402300799000:     "9999-12-31T23:59:59Z",
		2462532.89583333333: "2030-01-31T09:30:00Z",
	} {
		if got, ok := FromNumber(number); !ok || !got.IsInstant() || got.Start.Format(time.RFC3339Nano) != want {
			t.Errorf("%v is %v, want %s", number, got, want)
		}
	}
	for _, number := range []float64{math.NaN(), math.Inf(1), 1e30, -1e30} {
		if got, ok := FromNumber(number); ok {
			t.Errorf("%v is %v", number, got)
		}
	}
}

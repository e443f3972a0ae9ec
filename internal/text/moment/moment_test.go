package moment

import (
	"testing"
	"time"
)

func TestEverySpellingIsOneInstant(t *testing.T) {
	want := time.Date(2030, 3, 5, 14, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2030-03-05T14:00:00Z", "2030-03-05t14:00:00z", "2030-03-05 14:00:00", "2030-03-05T14:00", "2030-03-05T14:00:00,000Z",
		"2030-03-05T09:00:00.000-0500", "2030-03-05 09:00:00-05", "2030-03-05 09:00:00 -05:00", "2030-03-05 09:00:00 -0500 EST",
		"2030-03-05 14:00:00 UTC", "2030-03-05T15:00:00+01:00[Europe/Paris]", "Tue, 05 Mar 2030 14:00:00 GMT", "Tue, 5 Mar 2030 09:00:00 -0500",
	} {
		if got, ok := Instant(text); !ok || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "soon", "2030-13", "2030-02-30", "2030-03-05 and more", "2030-03-05 09:00:00 EST", "2030-03-05T25:00:00Z"} {
		if got, ok := Parse(text); ok {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestADayStandsForAllOfItself(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"2030-01-31T00:00:00Z", "2030-01-31", 0},
		{"2030-01-31T23:59:59.999Z", "2030-01-31", 0},
		{"2030-02-01T00:00:00Z", "2030-01-31", 1},
		{"2030-01-31T23:00:00-05:00", "2030-01-31", 1},
		{"2030-01-30", "2030-01-31", -1},
		{"2030-01-31", "2030-01", 0},
		{"2029-12", "2030", -1},
		{"2030-01-31T09:30:00Z", "2030-01-31 10:30+01", 0},
		{"2030-01-31T09:30:00Z", "2030-01-31T09:30:00.001Z", -1},
	} {
		a, _ := Parse(c.a)
		b, _ := Parse(c.b)
		if a.Compare(b) != c.want || b.Compare(a) != -c.want {
			t.Errorf("%s against %s: got %d and %d, want %d", c.a, c.b, a.Compare(b), b.Compare(a), c.want)
		}
	}
}

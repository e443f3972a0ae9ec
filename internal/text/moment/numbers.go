package moment

import (
	"math"
	"time"
)

// Earliest and Latest bound the instants that four digits of year can spell.
var (
	Earliest = time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
	Latest   = time.Date(9999, time.December, 31, 23, 59, 59, 999_999_999, time.UTC)
)

// A Scale is a way to write an instant as a number, from Least up to but not including Most.
type Scale struct {
	Least, Most float64

	// epoch is the number for the start of 1970, and perSecond what a second adds.
	epoch, perSecond float64

	// grain is as fine as a float64 can be trusted on this scale.
	grain time.Duration
}

const (
	firstJulianDay, lastJulianDay = 1721059.5, 5373484.5

	// firstSecond and endSecond are Earliest and Latest in Unix time.
	firstSecond, endSecond = -62_167_219_200, 253_402_300_800

	// As seconds this is in the year 5138, and as milliseconds in 1973.
	firstMillisecond = 1e11
)

// Scales are Julian days, and Unix time in seconds or their thousandths and so on. They are
// told apart by their size, and the commonest are first.
var Scales = []Scale{
	{Least: lastJulianDay, Most: firstMillisecond, perSecond: 1, grain: time.Microsecond},
	{Least: firstMillisecond, Most: endSecond * 1e3, perSecond: 1e3, grain: time.Microsecond},
	{Least: firstJulianDay, Most: lastJulianDay, epoch: 2440587.5, perSecond: 1.0 / (24 * 60 * 60), grain: time.Millisecond},
	{Least: endSecond * 1e3, Most: endSecond * 1e6, perSecond: 1e6, grain: time.Microsecond},
	{Least: endSecond * 1e6, Most: LargestNumber, perSecond: 1e9, grain: time.Microsecond},
	{Least: pastYears, Most: firstJulianDay, perSecond: 1, grain: time.Microsecond},
	{Least: firstSecond, Most: 1, perSecond: 1, grain: time.Microsecond},
	{Least: SmallestNumber, Most: firstSecond, perSecond: 1e3, grain: time.Microsecond},
}

// A number from 1 up to pastYears is far more often a year or a month than a time in 1970's first hours.
const pastYears = 10000

// The other numbers from SmallestNumber up to LargestNumber are each on one of the scales.
const (
	SmallestNumber = firstSecond * 1e3
	LargestNumber  = 1e19
)

// Number returns what the scale calls a Unix time.
func (s Scale) Number(seconds float64) float64 { return s.epoch + seconds*s.perSecond }

// FromNumber reads a number that is known to stand for an instant.
func FromNumber(number float64) (Span, bool) {
	for _, s := range Scales {
		if s.Least <= number && number < s.Most {
			units := number - s.epoch
			seconds := math.Floor(units / s.perSecond)
			fraction := (units - seconds*s.perSecond) / s.perSecond
			at := time.Unix(int64(seconds), int64(fraction*float64(time.Second))).Round(s.grain).UTC()
			return Span{at, at}, true
		}
	}
	return Span{}, false
}

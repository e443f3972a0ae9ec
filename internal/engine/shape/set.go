package shape

import (
	"slices"
	"time"

	"github.com/skein-mcp/skein/internal/text/moment"
)

// A scalarSet finds whether a value matches any of many operands, in a time that does not
// grow with their number. The zero value is empty.
type scalarSet struct {
	// members has the identity of each operand, and aligned that of each as a number or a
	// time, if [align] would make it one.
	members, aligned map[scalar]bool

	// within has the days, months and years in which the operands that are times lie.
	within map[scalar]bool
}

func (set *scalarSet) add(s scalar) {
	if set.members == nil {
		set.members, set.aligned, set.within = map[scalar]bool{}, map[scalar]bool{}, map[scalar]bool{}
	}
	set.members[s.identity()] = true
	if s.class == instant {
		set.members[scalar{class: text, text: s.text}] = true
	}
	for _, other := range []scalar{s.asNumber(), s.asTime()} {
		if (s.class == text || s.class == number) && other.class != s.class {
			set.aligned[other.identity()] = true
		}
	}
	for _, period := range s.periods() {
		set.within[period] = true
	}
}

func (set *scalarSet) matches(s scalar) bool {
	has := func(s scalar) bool { return set.members[s] || set.aligned[s] }
	id := s.identity()
	isListedNumber := s.class == text && set.members[s.asNumber().identity()]
	return has(id) || isListedNumber || set.within[id] || slices.ContainsFunc(s.periods(), has)
}

// periods returns the identities of the day, the month and the year that hold a time.
func (s scalar) periods() []scalar {
	if s.class != instant {
		return nil
	}
	year, month, day := s.start().Date()
	var periods []scalar
	for _, period := range []moment.Span{
		{Start: utcDay(year, month, day), End: utcDay(year, month, day+1)},
		{Start: utcDay(year, month, 1), End: utcDay(year, month+1, 1)},
		{Start: utcDay(year, 1, 1), End: utcDay(year+1, 1, 1)},
	} {
		if holder := (scalar{}).at(period); holder.days > s.days {
			periods = append(periods, holder)
		}
	}
	return periods
}

func (s scalar) start() time.Time { return time.Unix(int64(s.approx), int64(s.nanos)).UTC() }

func utcDay(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

package shape

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// A class is a kind of value. Values of unlike classes are never equal, and
// sort in this order.
type class uint8

const (
	boolean class = iota
	number
	instant
	text
	container
	null
)

// A scalar is a value made ready to compare.
type scalar struct {
	class class
	text  string

	// approx is a number, whose text has its every digit, and at an instant.
	approx float64
	at     time.Time

	// dated reports that the text is of a type for dates.
	dated bool
}

// scalarOf reads a value of type t. A string counts as a number or an instant
// where its type says that it is one.
func scalarOf(value []byte, t *schema.Type) scalar {
	if jsonscan.IsNull(value) {
		return scalar{class: null}
	}
	s := scalar{class: text, text: string(jsonscan.Unquote(value))}
	switch value[0] {
	case 't', 'f':
		s.class = boolean
	case '{', '[':
		s.class, s.text = container, string(jsonscan.AppendCompact(nil, value))
	case '"':
		if t == schema.Int || t == schema.Float || t == schema.Decimal {
			return s.asNumber()
		}
		s.dated = t == schema.DateTime || t == schema.Date
		if s.dated {
			if at, err := time.Parse(time.RFC3339, s.text); err == nil {
				s.class, s.at = instant, at
			}
		}
	default:
		return s.asNumber()
	}
	return s
}

// asNumber returns s as a number, if its text is one.
func (s scalar) asNumber() scalar {
	if digits := strings.TrimPrefix(s.text, "-"); digits != "" && '0' <= digits[0] && digits[0] <= '9' {
		if f, err := strconv.ParseFloat(s.text, 64); err == nil {
			s.class, s.approx = number, f
		}
	}
	return s
}

// align makes two scalars one class where an API's looseness explains why they
// are not: an id as a string and a number, or a date against an instant.
func align(a, b scalar) (scalar, scalar) {
	switch {
	case a.class == number && b.class == text:
		b = b.asNumber()
	case a.class == text && b.class == number:
		a = a.asNumber()
	case (a.dated || b.dated) && (a.class == text || b.class == text) && a.text != "" && b.text != "":
		// A day or a month stands for all of itself, as the other side writes it.
		n := min(len(a.text), len(b.text))
		return scalar{class: text, text: a.text[:n]}, scalar{class: text, text: b.text[:n]}
	}
	return a, b
}

func compare(a, b scalar) int {
	switch {
	case a.class != b.class:
		return cmp.Compare(a.class, b.class)
	case a.class == instant:
		return a.at.Compare(b.at)
	case a.class != number:
		return strings.Compare(a.text, b.text)
	case a.approx != b.approx || a.text == b.text:
		return cmp.Compare(a.approx, b.approx)
	}
	// Large ids differ past the digits that a float64 holds.
	const precision = 256
	x, _, errA := big.ParseFloat(a.text, 10, precision, big.ToNearestEven)
	y, _, errB := big.ParseFloat(b.text, 10, precision, big.ToNearestEven)
	if errA != nil || errB != nil {
		return 0
	}
	return x.Cmp(y)
}

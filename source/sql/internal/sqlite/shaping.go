package sqlite

import (
	"database/sql/driver"
	"errors"
	"math"
	"math/big"

	"modernc.org/sqlite"

	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

func init() {
	sqlite.MustRegisterFunction("skein_sum", &sqlite.FunctionImpl{NArgs: 1, Deterministic: true,
		MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return &exactSum{}, nil },
	})
}

var (
	integerType = &catalog.Type{Kind: catalog.Int}
	decimalType = &catalog.Type{Kind: catalog.Decimal}
)

func (dialect) Shown(column string, t *catalog.Type) (query.SortKey, bool) {
	if t.Kind == catalog.Text {
		return query.SortKey{SQL: "(" + column + " COLLATE BINARY)", Type: textType}, !t.Mixed
	}
	return query.SortKey{SQL: column, Type: t}, !t.Mixed && (t.Numeric() || t.Kind == catalog.Bool || isDeclaredTime(t))
}

// Astray relies on numbers sorting before text, and text before blobs, so that an index serves it.
// A time that is neither one nor a blank fails the functions that read it.
func (dialect) Astray(column string, t *catalog.Type) string {
	switch {
	case t.Kind == catalog.Text:
		return column + " < '' OR " + column + " >= x''"
	case isDeclaredTime(t):
		return column + " = '' OR " + column + " BETWEEN '" + zeroDate + "' AND '" + zeroDate + "~'"
	case t.Kind == catalog.Bool:
		return column + " NOT IN (0, 1)"
	case t.Numeric():
		return column + " >= ''"
	}
	return ""
}

// ExactSum uses SQLite's own sum for a column of integers, which is an integer only if they all are.
func (dialect) ExactSum(value string, t *catalog.Type) (query.SortKey, bool) {
	if t.Kind != catalog.Int {
		return query.SortKey{SQL: "skein_sum(" + value + ")", Type: decimalType}, t.Numeric()
	}
	const overflow = "abs(-9223372036854775807 - 1)"
	sum := "sum(" + value + ")"
	return query.SortKey{SQL: "iif(typeof(" + sum + ") = 'real', " + overflow + ", " + sum + ")", Type: integerType}, true
}

var errNoNumber = errors.New("a column of numbers has a value that is none")

// An exactSum is skein_sum, which adds the decimals that are shown for reals, and gives text. It keeps
// millionths apart from the rest, since most amounts are those and they need no big number.
type exactSum struct {
	hasValue   bool
	millionths int64
	rest       big.Rat
}

func (s *exactSum) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	const million, small = 1e6, 1e8
	var digits string
	switch value := args[0].(type) {
	case nil:
		return nil
	case string:
		digits = value
	case int64:
		if -small < value && value < small {
			s.add(value * million)
			return nil
		}
		digits = big.NewInt(value).String()
	case float64:
		if whole := math.Round(value * million); math.Abs(value) < small && whole/million == value {
			s.add(int64(whole))
			return nil
		}
		digits = string(appendFloat(nil, value))
	}
	if !number().MatchString(digits) {
		return errNoNumber
	}
	exact, isInRange := new(big.Rat).SetString(digits)
	if !isInRange {
		return errNoNumber
	}
	s.hasValue = true
	s.rest.Add(&s.rest, exact)
	return nil
}

func (s *exactSum) add(millionths int64) {
	s.hasValue, s.millionths = true, s.millionths+millionths
	if s.millionths > math.MaxInt64/2 || s.millionths < math.MinInt64/2 {
		s.carry()
	}
}

func (s *exactSum) carry() {
	s.rest.Add(&s.rest, big.NewRat(s.millionths, 1e6))
	s.millionths = 0
}

func (s *exactSum) WindowInverse(*sqlite.FunctionContext, []driver.Value) error {
	return errors.ErrUnsupported
}

func (s *exactSum) WindowValue(*sqlite.FunctionContext) (sum driver.Value, _ error) {
	if s.carry(); s.hasValue {
		digits, _ := s.rest.FloatPrec() // A sum of decimals is one.
		sum = s.rest.FloatString(digits)
	}
	return sum, nil
}

func (*exactSum) Final(*sqlite.FunctionContext) {}

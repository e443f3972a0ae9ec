package sqlite

import (
	"cmp"
	"database/sql/driver"

	"modernc.org/sqlite"

	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

func init() {
	sqlite.MustRegisterDeterministicScalarFunction("skein_period", 3, period)
	sqlite.MustRegisterDeterministicScalarFunction("skein_times_are", 5, timesAre)
}

// Period gives text, and for a column that was only found to hold times, its other values as they are.
func (dialect) Period(value, unit string, t *catalog.Type) query.SortKey {
	if t.Numeric() {
		t = &catalog.Type{Kind: catalog.DateTime}
	}
	return query.SortKey{SQL: "skein_period(" + timeArguments(value, t) + ", '" + unit + "')", Type: textType}
}

// period is skein_period(value, declared, unit).
func period(_ *sqlite.FunctionContext, args []driver.Value) (result driver.Value, err error) {
	unit, _ := args[2].(string)
	span, isTime, err := stored(args)
	if write := moment.Periods[unit]; isTime && write != nil {
		result = write(span.Start.UTC())
	} else if isDeclared := args[1] == int64(1); !isDeclared && args[0] != "" {
		result = args[0]
	}
	return result, err
}

func (dialect) CompareValues(left query.SortKey, operator query.Operator, right query.SortKey) string {
	test := operator.Between(left.SQL, right.SQL)
	isOrdered := operator != query.Equal && operator != query.NotEqual
	switch {
	case left.Type.Dated() || right.Type.Dated():
		times := timeArguments(left.SQL, left.Type) + ", " + timeArguments(right.SQL, right.Type)
		return "coalesce(skein_times_are(" + times + ", '" + string(operator) + "'), " + test + ")"
	case isOrdered && (left.Type.Kind != catalog.Text || right.Type.Kind != catalog.Text):
		// SQLite takes any text, such as a blank from a spreadsheet, to be greater than a number.
		return "(" + test + " AND (+" + left.SQL + " < '') = (+" + right.SQL + " < ''))"
	}
	return test
}

// timesAre is skein_times_are(value, declared, other, declared, operator). It is null if either
// is null or neither is a time. Other text is unequal to every time.
func timesAre(_ *sqlite.FunctionContext, args []driver.Value) (result driver.Value, err error) {
	operator, _ := args[4].(string)
	left, leftIsTime, leftErr := stored(args)
	right, rightIsTime, rightErr := stored(args[2:])
	if leftIsTime && rightIsTime {
		result = query.Operator(operator).Accepts(left.Compare(right))
	} else if leftIsTime != rightIsTime && args[0] != nil && args[2] != nil {
		result = query.Operator(operator) == query.NotEqual
	}
	return result, cmp.Or(leftErr, rightErr)
}

package sqlite

import (
	"database/sql/driver"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

// SQLite has no type for times, and its own functions read few spellings and keep only
// milliseconds. So times are compared by functions in Go. They are registered with the
// shared driver, where a program that embeds Skein may have put those that its views need.
func init() {
	sqlite.MustRegisterDeterministicScalarFunction("skein_instant", 1, instant)
	sqlite.MustRegisterDeterministicScalarFunction("skein_time_is", 3, timeIs)
	sqlite.MustRegisterDeterministicScalarFunction("skein_bound", 3, bound)
	for name, sign := range map[string]int{"skein_min_time": -1, "skein_max_time": 1} {
		sqlite.MustRegisterFunction(name, &sqlite.FunctionImpl{NArgs: 1, Deterministic: true,
			MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return &extreme{sign: sign}, nil },
		})
	}
}

// stored reads a column's value as a time.
func stored(value driver.Value) (moment.Span, bool) {
	switch value := value.(type) {
	case string:
		// Four digits are a number here, whatever the column's affinity has made of them.
		span, ok := moment.Parse(value)
		return span, ok && len(value) > len("2030")
	case int64:
		return moment.FromNumber(float64(value))
	case float64:
		return moment.FromNumber(value)
	}
	return moment.Span{}, false
}

// key spells an instant so that text sorts as time does.
func key(at time.Time) string {
	if at.After(moment.Latest) {
		at = moment.Latest
	}
	return at.UTC().Format("2006-01-02T15:04:05.000000000Z")
}

// spell returns the start that the keys of a span's instants have in common.
func spell(span moment.Span) string {
	const day = 24 * time.Hour
	switch length := span.End.Sub(span.Start); {
	case length == 0:
		return key(span.Start)
	case length == day:
		return span.Start.Format(time.DateOnly)
	case length <= 31*day:
		return span.Start.Format("2006-01")
	}
	return span.Start.Format("2006")
}

// instant is skein_instant(value): the key of a time's start, or null for anything else.
func instant(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	var result driver.Value
	if span, isTime := stored(args[0]); isTime {
		result = key(span.Start)
	}
	return result, nil
}

// timeIs is skein_time_is(value, operator, span). What is not a time is unequal to every time.
func timeIs(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	operator, _ := args[1].(string)
	text, _ := args[2].(string)
	other, _ := moment.Parse(text) // spell wrote it.
	var result driver.Value
	if span, isTime := stored(args[0]); isTime {
		result = query.Operator(operator).Accepts(span.Compare(other))
	} else if args[0] != nil {
		result = query.Operator(operator) == query.NotEqual
	}
	return result, nil
}

// An extreme finds the earliest or the latest time, and gives it as it is stored.
type extreme struct {
	sign  int
	at    time.Time
	value driver.Value
}

func (e *extreme) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	if span, isTime := stored(args[0]); isTime && (e.value == nil || span.Start.Compare(e.at) == e.sign) {
		e.at, e.value = span.Start, args[0]
	}
	return nil
}

func (e *extreme) WindowValue(*sqlite.FunctionContext) (driver.Value, error) { return e.value, nil }

func (*extreme) WindowInverse(*sqlite.FunctionContext, []driver.Value) error {
	return errors.ErrUnsupported
}

func (*extreme) Final(*sqlite.FunctionContext) {}

// A region is a stretch of a column's index in which times are spelt one way, and so are
// nearly in order. It returns a value below, or with upper above, those near an instant.
type region func(at time.Time, upper bool) driver.Value

// regions hold every value that is a time. The commonest are first.
var regions = func() []region {
	all := []region{isoText}
	for _, scale := range moment.Scales {
		all = append(all, func(at time.Time, upper bool) driver.Value {
			// The second of slack is for fractions, and for the rounding of Julian days.
			seconds := float64(at.Unix() - 1)
			if upper {
				seconds += 3
			}
			return math.Min(math.Max(scale.Number(seconds), scale.Least), scale.Most)
		})
	}
	return append(all, mailText)
}()

func isoText(at time.Time, upper bool) driver.Value {
	const widestOffset = 25 * time.Hour
	if upper {
		return key(at.Add(widestOffset))[:len(time.DateOnly)] + "~"
	}
	return key(at.Add(-widestOffset))[:len(time.DateOnly)]
}

// mailText is for dates that start with a weekday, and so are in no order.
func mailText(_ time.Time, upper bool) driver.Value {
	if upper {
		return "~"
	}
	return "A"
}

// bound is skein_bound(region, instant, upper).
func bound(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	index, _ := args[0].(int64)
	text, _ := args[1].(string)
	at, isTime := moment.Instant(text)
	if !isTime || index < 0 || index >= int64(len(regions)) {
		return nil, errors.New("skein_bound takes a region and an instant")
	}
	return regions[index](at, args[2] == int64(1)), nil
}

// within returns the two tests for the values of a region that are near a range of instants.
func within(column string, region int, from, to string) (lower, upper string) {
	call := "skein_bound(" + strconv.Itoa(region) + ", "
	return column + " >= " + call + from + ", 0)", column + " < " + call + to + ", 1)"
}

func (dialect) Near(column, from, to string) string {
	tests := make([]string, len(regions))
	for i := range regions {
		lower, upper := within(column, i, from, to)
		if i > 0 {
			// A column seldom has two spellings, so the planner is to reckon with one range.
			lower = "likelihood(" + lower + ", 0.001)"
		}
		tests[i] = lower + " AND " + upper
	}
	// A bare month sorts before its days, though it lasts through them.
	return "(" + strings.Join(tests, " OR ") + " OR " + column + " = substr(" + from + ", 1, 7))"
}

// Edge takes the rows from the first region that has enough.
func (dialect) Edge(column, from, to, rows, enough string, descending bool) string {
	last, direction := "max", ""
	if descending {
		last, direction = "min", " DESC"
	}
	edges := make([]string, 1+len(moment.Scales))
	for i := range edges {
		lower, upper := within(column, i, from, to)
		first := "SELECT " + column + " AS at FROM " + rows + " AND " + lower + " AND " + upper + " ORDER BY " + column + direction + " LIMIT " + enough
		edges[i] = "(SELECT " + last + "(skein_instant(at)) FROM (" + first + ") HAVING count(*) = " + enough + ")"
	}
	return "coalesce(" + strings.Join(edges, ", ") + ")"
}

// Span takes a number too, as a row may give one.
func (dialect) Span(text string) (moment.Span, bool) {
	span, isTime := moment.Parse(text)
	if number, err := strconv.ParseFloat(text, 64); !isTime && err == nil {
		return moment.FromNumber(number)
	}
	return span, isTime
}

func (dialect) IsSpecialTime(string) bool { return false }

func (dialect) CompareTime(column string, operator query.Operator, span moment.Span, _ *catalog.Type, bind query.Bind) string {
	return "skein_time_is(" + column + ", '" + string(operator) + "', " + bind(spell(span)) + ")"
}

func (dialect) InTimes(column string, spans []moment.Span, _ *catalog.Type, bind query.Bind) []string {
	spelt, lengths := make([][]byte, len(spans)), map[int]bool{}
	for i, span := range spans {
		text := spell(span)
		spelt[i], lengths[len(text)] = diag.AppendString(nil, text), true
	}
	list := " FROM json_each(" + bind(string(jsonscan.Array(spelt))) + "))"
	var tests []string
	for _, length := range []int{len("2030"), len("2030-01"), len(time.DateOnly), len(key(moment.Latest))} {
		if lengths[length] {
			start := "substr(skein_instant(" + column + "), 1, " + strconv.Itoa(length) + ")"
			tests = append(tests, "coalesce("+start+", '') IN (SELECT value"+list)
		}
	}
	// A stored day or month is equal to whatever lies within it.
	for _, length := range []string{"7", "10"} {
		tests = append(tests, "+"+column+" IN (SELECT substr(value, 1, "+length+")"+list)
	}
	return tests
}

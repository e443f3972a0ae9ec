package sqlite

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

// SQLite has no type for times, and its own functions read few spellings and keep only
// milliseconds. So times are compared by functions in Go. They are registered with the
// shared driver, where a program that embeds Skein may have put those that its views need.
func init() {
	sqlite.MustRegisterDeterministicScalarFunction("skein_instant", 2, instant)
	sqlite.MustRegisterDeterministicScalarFunction("skein_time_is", 4, timeIs)
	sqlite.MustRegisterDeterministicScalarFunction("skein_bound", 3, bound)
	for name, sign := range map[string]int{"skein_min_time": -1, "skein_max_time": 1} {
		sqlite.MustRegisterFunction(name, &sqlite.FunctionImpl{NArgs: 2, Deterministic: true,
			MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return &extreme{sign: sign}, nil },
		})
	}
}

// isDeclaredTime reports whether a column is meant for times, and not just found to hold them.
// Then a number is a time too, and a value that is none is an error.
func isDeclaredTime(t *catalog.Type) bool {
	return t.Kind == catalog.Date || t.Kind == catalog.DateTime
}

// timeArguments returns those that the functions start with: a value, and whether it is declared a time.
func timeArguments(value string, t *catalog.Type) string {
	if isDeclaredTime(t) {
		return value + ", 1"
	}
	return value + ", 0"
}

func instantOf(value string, t *catalog.Type) string {
	return "skein_instant(" + timeArguments(value, t) + ")"
}

const (
	unknownForm = "A column of times has a value that is in no known form"

	// zeroDate is what MySQL's dumps have for no date.
	zeroDate = "0000-00-00"
)

// stored reads the arguments that [timeArguments] wrote. A blank is no time and no error.
func stored(args []driver.Value) (span moment.Span, isTime bool, err error) {
	isDeclared, isBlank := args[1] == int64(1), args[0] == nil
	switch value := args[0].(type) {
	case string:
		span, isTime = parseText(value)
		isBlank = value == "" || strings.HasPrefix(value, zeroDate)
	case int64:
		span, isTime = moment.FromNumber(float64(value))
		isTime = isTime && isDeclared
	case float64:
		span, isTime = moment.FromNumber(value)
		isTime = isTime && isDeclared
	}
	if isDeclared && !isTime && !isBlank {
		err = errors.New(unknownForm + ": " + clip.Excerpt(fmt.Sprint(args[0])))
	}
	return span, isTime, err
}

// parseText reads stored text, in which four digits are not taken for a year.
func parseText(text string) (moment.Span, bool) {
	if len(text) == len(time.DateTime) && text[len(time.DateOnly)] == ' ' {
		// This is how SQLite writes a time, and RFC 3339 is several times as quick to read.
		text = text[:len(time.DateOnly)] + "T" + text[len(time.DateOnly)+1:] + "Z"
	}
	span, isTime := moment.Parse(text)
	return span, isTime && len(text) > len("2030")
}

// key spells an instant so that text sorts as time does.
func key(at time.Time) string {
	if at.After(moment.Latest) {
		at = moment.Latest
	}
	// Go writes RFC 3339 several times as fast as a layout with a fixed fraction.
	seconds := at.UTC().AppendFormat(make([]byte, 0, 32), time.RFC3339)
	point := len(seconds) - len("Z")
	text := strconv.AppendInt(seconds[:point], int64(time.Second)+int64(at.Nanosecond()), 10)
	text[point] = '.'
	return string(append(text, 'Z'))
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

// instant is skein_instant(value, declared): the key of a time's start, or else null.
func instant(_ *sqlite.FunctionContext, args []driver.Value) (result driver.Value, err error) {
	span, isTime, err := stored(args)
	if isTime {
		result = key(span.Start)
	}
	return result, err
}

// timeIs is skein_time_is(value, declared, operator, span). Other text is unequal to every time.
func timeIs(_ *sqlite.FunctionContext, args []driver.Value) (result driver.Value, err error) {
	operator, _ := args[2].(string)
	text, _ := args[3].(string)
	other, _ := moment.Parse(text) // spell wrote it.
	span, isTime, err := stored(args)
	if isTime {
		result = query.Operator(operator).Accepts(span.Compare(other))
	} else if args[0] != nil {
		result = query.Operator(operator) == query.NotEqual
	}
	return result, err
}

// An extreme finds the earliest or the latest time, and gives it as it is stored.
type extreme struct {
	sign  int
	at    time.Time
	value driver.Value
}

func (e *extreme) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	span, isTime, err := stored(args)
	if isTime && (e.value == nil || span.Start.Compare(e.at) == e.sign) {
		e.at, e.value = span.Start, args[0]
	}
	return err
}

func (e *extreme) WindowValue(*sqlite.FunctionContext) (driver.Value, error) { return e.value, nil }

func (*extreme) WindowInverse(*sqlite.FunctionContext, []driver.Value) error {
	return errors.ErrUnsupported
}

func (*extreme) Final(*sqlite.FunctionContext) {}

// Span takes a number too, as a row may give one.
func (dialect) Span(text string, t *catalog.Type) (moment.Span, bool) {
	span, isTime := moment.Parse(text)
	if number, err := strconv.ParseFloat(text, 64); !isTime && err == nil && isDeclaredTime(t) {
		return moment.FromNumber(number)
	}
	return span, isTime
}

func (dialect) TakesAsIs(text string, t *catalog.Type) bool { return !isDeclaredTime(t) || text == "" }

// CompareTime spares the call to Go where text says enough: for a time as SQLite itself writes
// one, and for a date that is days from the span, whatever its offset.
func (d dialect) CompareTime(column string, operator query.Operator, span moment.Span, t *catalog.Type, bind query.Bind) string {
	against := func(comparison query.Operator, value driver.Value) string {
		return comparison.Between(column, d.Comparand(bind(value), t))
	}
	verdict := func(sign int) string {
		return map[bool]string{false: " THEN 0", true: " THEN 1"}[operator.Accepts(sign)]
	}
	last := span.End
	if !span.IsInstant() {
		last = last.Add(-time.Nanosecond)
	}
	isDate := " AND " + column + " GLOB '[1-9]???-??-??*'"
	return "CASE WHEN " + column + " GLOB '[1-9]???-??-?? ??:??:??' THEN CASE" +
		" WHEN " + against(query.Less, asSQLiteWrites(span.Start)) + verdict(-1) +
		" WHEN " + against(query.Greater, asSQLiteWrites(last)) + verdict(1) + " WHEN 1" + verdict(0) + " END" +
		" WHEN " + against(query.Less, isoText(span.Start, false)) + isDate + verdict(-1) +
		" WHEN " + against(query.Greater, isoText(span.End, true)) + isDate + verdict(1) +
		" ELSE skein_time_is(" + timeArguments(column, t) + ", '" + string(operator) + "', " + bind(spell(span)) + ") END"
}

func asSQLiteWrites(at time.Time) string {
	return strings.Replace(strings.TrimSuffix(strings.TrimRight(key(at), "0Z"), "."), "T", " ", 1)
}

func (dialect) InTimes(column string, spans []moment.Span, t *catalog.Type, bind query.Bind) []string {
	spelt, lengths := make([][]byte, len(spans)), map[int]bool{}
	for i, span := range spans {
		text := spell(span)
		spelt[i], lengths[len(text)] = diag.AppendString(nil, text), true
	}
	list := " FROM json_each(" + bind(string(jsonscan.Array(spelt))) + "))"
	var tests []string
	for _, length := range []int{len("2030"), len("2030-01"), len(time.DateOnly), len(key(moment.Latest))} {
		if lengths[length] {
			start := "substr(" + instantOf(column, t) + ", 1, " + strconv.Itoa(length) + ")"
			tests = append(tests, "coalesce("+start+", '') IN (SELECT value"+list)
		}
	}
	// A stored day or month is equal to whatever lies within it.
	for _, length := range []string{"7", "10"} {
		tests = append(tests, "+"+column+" IN (SELECT substr(value, 1, "+length+")"+list)
	}
	return tests
}

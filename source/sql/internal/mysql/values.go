package mysql

import (
	"bytes"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/query"
)

var (
	decimal   = lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
	timeOfDay = lazy.Regexp(`^-?([0-7]?\d?\d|8[0-2]\d|83[0-8]):[0-5]\d(:[0-5]\d(\.\d+)?)?$`)
	uuid      = lazy.Regexp(`^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$`)
)

const zeroDate = "0000-00-00"

// Param checks each value itself, since in a comparison the servers make a zero or a null of one
// that they cannot read, and only warn.
func (dialect) Param(value []byte, t *catalog.Type) (driver.Value, error) {
	text := string(jsonscan.Unquote(value))
	switch t.Kind {
	case catalog.JSON:
		return string(value), nil
	case catalog.Blob:
		blob, err := query.Blob(value)
		return hex.EncodeToString(blob), err
	case catalog.Bool:
		return map[bool]int64{true: 1}[text == "true"], nil
	case catalog.Int:
		return integer(text, t)
	case catalog.Float:
		return float(text, t)
	case catalog.Decimal:
		return exactDecimal(text, t)
	case catalog.Date, catalog.DateTime:
		return instant(text, t)
	case catalog.Time:
		return text, unless(timeOfDay().MatchString(text), "is not a time such as 09:30:00")
	case catalog.UUID:
		return text, unless(uuid().MatchString(text), "is not a UUID")
	case catalog.Enum:
		return text, unless(slices.Contains(t.Enum.Values, text), "is not one of its labels")
	case catalog.Array:
		return members(value, t.Elem.Enum.Values)
	default:
		return text, nil
	}
}

func unless(isValid bool, fault string) error {
	if isValid {
		return nil
	}
	return errors.New(fault)
}

func integer(text string, t *catalog.Type) (driver.Value, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		// The servers would take 30 for 2030.
		return n, unless(t.Name != "year" || n < 1 || n > 99, "is not a year of four digits")
	}
	n, err := strconv.ParseUint(text, 10, 64)
	return n, unless(err == nil, "is not an integer of at most 64 bits")
}

// float rounds a value for a FLOAT as the column does, so that it equals what was written.
func float(text string, t *catalog.Type) (driver.Value, error) {
	f, err := strconv.ParseFloat(text, 64)
	if t.Name == "float" && math.Abs(f) <= math.MaxFloat32 {
		f = float64(float32(f))
	}
	return f, unless(err == nil && !math.IsNaN(f) && !math.IsInf(f, 0), "is not a finite number")
}

// exactDecimal writes a number with no exponent, and refuses one that its cast would round.
func exactDecimal(text string, t *catalog.Type) (driver.Value, error) {
	if !decimal().MatchString(text) {
		return "", errors.New("is not a number")
	}
	digits, decimals := mostDigits, mostDecimals
	_, _ = fmt.Sscanf(t.SQL, "DECIMAL(%d, %d)", &digits, &decimals) // That of a sum is the widest.
	number, _ := new(big.Rat).SetString(text)
	needed, _ := number.FloatPrec()
	text = number.FloatString(needed)
	whole, _, _ := strings.Cut(strings.TrimLeft(text, "-0"), ".")
	return text, unless(needed <= decimals && len(whole) <= digits-decimals, "has more digits than the database can compare")
}

func instant(text string, t *catalog.Type) (driver.Value, error) {
	if !t.ZeroIsNull && strings.HasPrefix(text, zeroDate) {
		return zeroDate, nil // A key is given as it is read.
	}
	span, isTime := moment.Parse(text)
	year := span.Start.UTC().Year()
	return spell(span.Start, t), unless(isTime && span.IsWithinDay() && year >= 0 && year <= lastYear, "is not a day or a time, such as 2030-01-31 or 2030-01-31T09:30:00Z")
}

const lastYear = 9999

// spell writes an instant in UTC, which is the session's zone.
func spell(at time.Time, t *catalog.Type) string {
	if t.Kind == catalog.Date {
		return at.UTC().Format(time.DateOnly)
	}
	return at.UTC().Format("2006-01-02 15:04:05.999999")
}

// members returns a list of labels as a SET spells it, which is in their declared order.
func members(list []byte, labels []string) (driver.Value, error) {
	var given []string
	for item := range jsonscan.Items(list) {
		given = append(given, string(jsonscan.Unquote(item)))
	}
	isUnknown := func(label string) bool { return !slices.Contains(labels, label) }
	chosen := slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return !slices.Contains(given, label) })
	return strings.Join(chosen, ","), unless(list[0] == '[' && !slices.ContainsFunc(given, isUnknown), "is not a list of its labels")
}

func (d dialect) Keeps(value []byte, t *catalog.Type) bool {
	param, _ := d.Param(value, t) // The write itself reports a bad value.
	text, _ := param.(string)
	switch t.Kind {
	case catalog.Int, catalog.Bool, catalog.Enum, catalog.UUID, catalog.Date, catalog.Array, catalog.Blob:
		return t.Name != "vector"
	case catalog.Text:
		return !strings.HasSuffix(text, " ")
	case catalog.DateTime, catalog.Time, catalog.Decimal:
		return !strings.Contains(text, ".")
	default:
		return false
	}
}

func (dialect) AppendJSON(out, cell []byte, t *catalog.Type) []byte {
	switch text := bytes.Trim(cell, `"`); {
	case t.Kind == catalog.Blob:
		return query.AppendBlob(out, text)
	case t.Kind == catalog.Bool && (string(cell) == "0" || string(cell) == "1"):
		return strconv.AppendBool(out, cell[0] == '1')
	case t.Kind == catalog.Float:
		f, _ := strconv.ParseFloat(string(cell), 64) // The server wrote the number.
		return jsontext.AppendFloat(out, f, map[bool]int{true: 32, false: 64}[t.Name == "float"])
	case isComputedNumber(t):
		return append(out, trimZeros(cell)...)
	case t.ZeroIsNull && bytes.HasPrefix(text, []byte(zeroDate)):
		return append(out, "null"...)
	case t.Kind == catalog.DateTime, t.Kind == catalog.Time:
		out = append(append(out, '"'), bytes.Replace(trimZeros(text), []byte(" "), []byte("T"), 1)...)
		if t.Name == "timestamp" {
			out = append(out, "+00:00"...)
		}
		return append(out, '"')
	case t.Kind == catalog.JSON:
		if document := jsonscan.Unquote(cell); jsontext.Value(document).IsValid(jsontext.AllowDuplicateNames(true)) {
			return jsonscan.AppendCompact(out, bytes.TrimSpace(document))
		}
	case t.Kind == catalog.Array:
		var items [][]byte
		for label := range strings.FieldsFuncSeq(string(jsonscan.Unquote(cell)), func(r rune) bool { return r == ',' }) {
			items = append(items, diag.AppendString(nil, label))
		}
		return append(out, jsonscan.Array(items)...)
	}
	return append(out, cell...)
}

func (dialect) CellParam(cell []byte, t *catalog.Type) (driver.Value, bool) {
	text := string(jsonscan.Unquote(cell))
	switch t.Kind {
	case catalog.Int, catalog.Bool:
		n, err := integer(text, t)
		return n, err == nil
	case catalog.Float:
		f, err := strconv.ParseFloat(text, 64)
		return f, err == nil
	case catalog.Enum:
		// An enum sorts by its labels' numbers, but compares with text as text.
		at := slices.Index(t.Enum.Values, text)
		return int64(at + 1), at >= 0
	default:
		// A question mark stands in for a byte that Unicode has no character for.
		mayBeInexact := t.Collation != "" && !strings.HasPrefix(t.Collation, "utf") && strings.Contains(text, "?")
		return text, utf8.ValidString(text) && !mayBeInexact
	}
}

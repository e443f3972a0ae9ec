// Package cmdline holds what the skein command and the cobra noun share: the
// values of their flags, and the report that they print.
package cmdline

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
)

// A choice is a flag with a few possible values.
type choice struct {
	value  *string
	values []string
}

// Choice returns a flag that takes one of values.
func Choice(value *string, values ...string) pflag.Value { return choice{value, values} }

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.values, "|") }

func (c choice) Set(text string) error {
	if !slices.Contains(c.values, text) {
		return errors.New("give " + strings.Join(c.values, " or "))
	}
	*c.value = text
	return nil
}

// A limit is a flag for which 0 means no limit.
type limit[T ~int | ~int64] struct {
	value  *T
	kind   string
	parse  func(string) (T, error)
	format func(T) string
}

func (l limit[T]) String() string { return l.format(max(*l.value, 0)) }
func (l limit[T]) Type() string   { return l.kind }

func (l limit[T]) Set(text string) error {
	value, err := l.parse(strings.TrimSpace(text))
	if err != nil {
		return err
	}
	if *l.value = value; value == 0 {
		*l.value = skein.NoLimit
	}
	return nil
}

// CountLimit returns a flag that takes a whole number, or 0 for no limit.
func CountLimit(value *int) pflag.Value {
	return limit[int]{value, "N", func(text string) (int, error) {
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return 0, errors.New("give a whole number, or 0 for no limit")
		}
		return int(n), nil
	}, strconv.Itoa}
}

// TimeLimit returns a flag that takes a time such as 30s, or 0 for no limit.
func TimeLimit(value *time.Duration) pflag.Value {
	return limit[time.Duration]{value, "TIME", func(text string) (time.Duration, error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		d, err := time.ParseDuration(text)
		if err != nil || d < 0 {
			return 0, errors.New("give a time such as 30s or 500ms, or 0 for no limit")
		}
		return d, nil
	}, time.Duration.String}
}

var sizeUnits = []struct {
	name  string
	bytes int64
}{{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"GB", 1e9}, {"MB", 1e6}, {"KB", 1e3}, {"B", 1}, {"", 1}}

// SizeLimit returns a flag that takes a size such as 256KiB, or 0 for no limit.
func SizeLimit(value *int64) pflag.Value { return limit[int64]{value, "SIZE", parseSize, formatSize} }

func parseSize(text string) (int64, error) {
	for _, unit := range sizeUnits {
		digits, ok := strings.CutSuffix(strings.ToUpper(text), strings.ToUpper(unit.name))
		if n, err := strconv.ParseInt(strings.TrimSpace(digits), 10, 64); ok && err == nil && n >= 0 && n <= math.MaxInt64/2/unit.bytes {
			return n * unit.bytes, nil
		}
	}
	return 0, errors.New("give a size such as 65536, 256KiB or 32MiB, or 0 for no limit")
}

func formatSize(n int64) string {
	for _, unit := range sizeUnits[:3] {
		if n > 0 && n%unit.bytes == 0 {
			return strconv.FormatInt(n/unit.bytes, 10) + unit.name
		}
	}
	return strconv.FormatInt(n, 10)
}

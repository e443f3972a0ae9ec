package main

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/suggest"
)

// perCall lists the flags that belong to one use of a command, and so have no
// environment variable.
var perCall = map[string]bool{
	"help": true, "version": true, "variables": true, "operation-name": true, "json": true, "limit": true,
	"name": true, "output": true, "project": true, "print": true, "merge": true,
}

func variableOf(f *pflag.Flag) string {
	return "SKEIN_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
}

// applyEnvironment gives each flag that was not set the value of its variable.
func applyEnvironment(flags *pflag.FlagSet, getenv func(string) string) error {
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		name := variableOf(f)
		text := strings.TrimSpace(getenv(name))
		if f.Changed || text == "" || perCall[f.Name] {
			return
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			if err := f.Value.Set(line); err != nil {
				errs = append(errs, fmt.Errorf("%s is not a valid --%s: %w", name, f.Name, err))
			}
		}
	})
	return errors.Join(errs...)
}

func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near := suggest.Near(unknown.GetSpecifiedName(), names); len(near) > 0 {
			return fmt.Errorf("%w; did you mean --%s?", err, near[0])
		}
	}
	return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
}

// A list is a flag that may be repeated or hold commas. It keeps an empty item,
// so that --include "$UNSET" is refused rather than taken for no filter.
type list struct {
	items *[]string
	kind  string
}

func (l list) String() string { return strings.Join(*l.items, ",") }
func (l list) Type() string   { return l.kind }

func (l list) Set(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		*l.items = append(*l.items, strings.TrimSpace(item))
	}
	return nil
}

// A choice is a flag with a few possible values.
type choice struct {
	value  *string
	values []string
}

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

func countLimit(value *int) pflag.Value {
	return limit[int]{value, "N", func(text string) (int, error) {
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return 0, errors.New("give a whole number, or 0 for no limit")
		}
		return int(n), nil
	}, strconv.Itoa}
}

func timeLimit(value *time.Duration) pflag.Value {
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

func sizeLimit(value *int64) pflag.Value { return limit[int64]{value, "SIZE", parseSize, formatSize} }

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

// parseHeaders reads "Name: value" lines. Its errors never quote one.
func parseHeaders(flag string, lines []string) (http.Header, error) {
	var header http.Header
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("%s number %d is not a header; write it on one line as 'Name: value', with the quotes", flag, i+1)
		}
		if header == nil {
			header = http.Header{}
		}
		header.Add(name, value)
	}
	return header, nil
}

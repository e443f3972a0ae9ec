package sample

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/pb33f/jsonschema/v6"
)

var patterns sync.Map // Source text to jsonschema.Regexp.

// CompilePattern compiles a schema's pattern, with the look-arounds of ECMAScript
// if it needs them. It is a [jsonschema.RegexpEngine].
func CompilePattern(pattern string) (jsonschema.Regexp, error) {
	if re, ok := patterns.Load(pattern); ok {
		return re.(jsonschema.Regexp), nil
	}
	if re, err := regexp.Compile(pattern); err == nil {
		patterns.Store(pattern, re)
		return re, nil
	}
	dialect := regexp2.ECMAScript
	if strings.Contains(pattern, `\p{`) || strings.Contains(pattern, `\A`) {
		dialect = regexp2.None
	}
	re, err := regexp2.Compile(pattern, dialect)
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = time.Second
	patterns.Store(pattern, backtracking{re})
	return backtracking{re}, nil
}

type backtracking struct{ *regexp2.Regexp }

func (b backtracking) MatchString(s string) bool {
	matched, err := b.Regexp.MatchString(s)
	return matched && err == nil
}

// These rewrite a pattern into one that Go can parse, and that is near enough
// to suggest strings. Each suggestion is then matched against the real one.
var (
	unicodeEscape = regexp.MustCompile(`\\u([0-9a-fA-F]{4})`)
	lookAround    = regexp.MustCompile(`\(\?<?[=!](\\.|[^()\\]|\([^()]*\))*\)`)
	longRepeat    = regexp.MustCompile(`,\d{3,}\}`)
)

var withDelimiters = regexp.MustCompile(`^/\^.*/[a-z]*$`)

// search returns a string that the rule allows.
func (r textRule) search() (string, *Flaw) {
	if _, err := CompilePattern(r.pattern); err != nil {
		return "x", contradiction("a pattern is not a regular expression of ECMAScript", r.pattern)
	}
	if withDelimiters.MatchString(r.pattern) {
		return "x", contradiction("a pattern is written between slashes, so nothing matches it", r.pattern)
	}
	near := unicodeEscape.ReplaceAllString(strings.ReplaceAll(r.pattern, `\Z`, "$"), `\x{$1}`)
	near = longRepeat.ReplaceAllString(lookAround.ReplaceAllString(near, ""), ",}")
	if tree, err := syntax.Parse(near, syntax.Perl); err == nil {
		w := writer{random: rand.New(rand.NewPCG(1, 1))}
		for try := range 60 {
			w.Reset()
			w.repeats = []int{2, 1, r.least, r.least - 1, r.least / 2, w.random.IntN(r.least + 4)}[try%6]
			w.write(tree)
			// A pattern may fix only the start.
			for _, text := range []string{w.String(), w.String() + strings.Repeat("x", max(1, r.least-w.Len()))} {
				if r.allows(text) {
					return text, nil
				}
			}
		}
	}
	return "x", &Flaw{Kind: "no string that matches a pattern was found", Detail: r.pattern}
}

// A writer writes one string of a pattern's language.
type writer struct {
	strings.Builder
	random  *rand.Rand
	repeats int
}

func (w *writer) write(re *syntax.Regexp) {
	const tooLong = 1 << 15
	switch re.Op {
	case syntax.OpLiteral:
		w.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		w.writeOneOf(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		w.WriteByte('a')
	case syntax.OpAlternate:
		w.write(re.Sub[w.random.IntN(len(re.Sub))])
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		for n := w.times(re); n > 0 && w.Len() < tooLong; n-- {
			w.write(re.Sub[0])
		}
	default:
		for _, sub := range re.Sub {
			w.write(sub)
		}
	}
}

func (w *writer) times(re *syntax.Regexp) int {
	switch {
	case re.Op == syntax.OpQuest:
		return w.random.IntN(2)
	case re.Op == syntax.OpPlus:
		return max(1, w.repeats)
	case re.Op == syntax.OpRepeat && re.Max >= 0:
		return min(max(re.Min, w.repeats), re.Max)
	}
	return max(re.Min, w.repeats)
}

// writeOneOf prefers a letter or a digit, then any visible character.
func (w *writer) writeOneOf(ranges []rune) {
	for _, alphabet := range []string{"abcxyzABCXYZ0123456789", "-_:@/.+=,!~*"} {
		allowed := slices.DeleteFunc([]rune(alphabet), func(c rune) bool {
			i, found := slices.BinarySearch(ranges, c)
			return !found && i%2 == 0
		})
		if len(allowed) > 0 {
			w.WriteRune(allowed[w.random.IntN(len(allowed))])
			return
		}
	}
	if len(ranges) > 0 {
		w.WriteRune(ranges[len(ranges)-1])
	}
}

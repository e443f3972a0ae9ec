package program

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/program/manifest"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// pagingFlags are the parameters that page a command's output. Any may be nil.
type pagingFlags struct {
	size, number, offset, cursor, every *pagingFlag

	// otherSizes may cut the list too, as --page-size may beside --limit.
	otherSizes []*pagingFlag
}

// A pagingFlag counts even if it is hidden or pinned, since it cuts the list all the
// same. Skein sets only one that the agent could.
type pagingFlag struct {
	*manifest.Param

	// arg is the argument's index, or noArg.
	arg int

	// fixed is what the manifest passes when the caller gives nothing.
	fixed string
}

// pagingFlagsOf looks among all that a call of c could pass, or leave to its default.
func (b *builder) pagingFlagsOf(c *command, def *manifest.Command) (found pagingFlags) {
	passed := slices.Concat(b.Args, def.JSON.Args)
	declared := slices.Concat(def.Flags, def.Positionals, b.Flags)
	for _, arg := range passed {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") {
			declared = append(declared, manifest.Param{Name: name})
		}
	}
	params := slices.Concat(c.flags, c.positionals, c.globals)
	seen := map[string]bool{}
	for i := range declared {
		f := &pagingFlag{Param: &declared[i], arg: noArg}
		role := f.PagingRole()
		if role == "" || seen[f.Name] {
			continue
		}
		seen[f.Name], f.fixed = true, valuePassed(passed, f.Param)
		if i := slices.IndexFunc(params, func(p *param) bool { return p.Name == f.Name }); i >= 0 {
			f.arg, f.fixed = params[i].arg, strings.Join(params[i].pinned, ",")
		}
		found.add(f, role)
	}
	return found
}

// valuePassed returns the value that args give a flag, or "".
func valuePassed(args []string, flag *manifest.Param) string {
	for i, arg := range args {
		name, value, isJoined := strings.Cut(arg, "=")
		switch {
		case name != flag.Name:
		case isJoined:
			return value
		case flag.IsSwitch():
			return "true"
		case i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}

func (p *pagingFlags) add(f *pagingFlag, role manifest.Paging) {
	switch role {
	case manifest.PageNumber:
		p.number = cmp.Or(p.number, f)
	case manifest.PageOffset:
		p.offset = cmp.Or(p.offset, f)
	case manifest.PageCursor:
		p.cursor = cmp.Or(p.cursor, f)
	case manifest.EveryPage:
		p.every = cmp.Or(p.every, f)
	case manifest.PageSize:
		// Beside a limit, a page size is mostly that of the program's own requests.
		if p.size == nil || strings.Contains(p.size.Name, "page") && !strings.Contains(f.Name, "page") {
			p.size, f = f, p.size
		}
		if f != nil {
			p.otherSizes = append(p.otherSizes, f)
		}
	}
}

func (p *pagingFlags) hasPosition() bool { return cmp.Or(p.number, p.offset, p.cursor) != nil }

func (p *pagingFlags) hasAny() bool { return p.hasPosition() || cmp.Or(p.size, p.every) != nil }

// arguments returns the flags that the agent can set, or nil if there are none.
func (p *pagingFlags) arguments(op *graph.Operation) *graph.Paging {
	paths := func(flags ...*pagingFlag) (all [][]string) {
		for _, f := range flags {
			if f.isSettable() {
				all = append(all, []string{op.Args[f.arg].Name})
			}
		}
		return all
	}
	paging := &graph.Paging{Positions: paths(p.number, p.offset, p.cursor), Sizes: append(paths(p.size), paths(p.otherSizes...)...)}
	if paging.Positions == nil && paging.Sizes == nil {
		return nil
	}
	return paging
}

func (f *pagingFlag) isSettable() bool { return f != nil && f.arg != noArg }

// passed returns the value that a call passes for the flag, or "".
func (f *pagingFlag) passed(call *graph.Call) string {
	if f == nil {
		return ""
	}
	if f.arg == noArg || jsonscan.IsNull(call.Args[f.arg]) {
		return f.fixed
	}
	return string(jsonscan.Unquote(call.Args[f.arg]))
}

// argument returns value as the flag's argument takes it.
func (f *pagingFlag) argument(value string) json.RawMessage {
	if f.IsText() || !json.Valid([]byte(value)) {
		return diag.AppendString(nil, value)
	}
	return json.RawMessage(value)
}

// The values of a limit that is no number of items.
const (
	unknownLimit = 0
	noLimit      = -1
)

var (
	zeroIsAll    = lazy.Regexp(`(?i)\b(0|zero)\b.{0,24}\b(all|every\w*|unlimited|no limit|disables?)\b|\b(all|unlimited|no limit)\b.{0,12}\b(0|zero)\b`)
	allByDefault = lazy.Regexp(`(?i)\bdefaults?( is| to)?[\s:=]*(all|unlimited|no limit)\b`)
)

// limit returns how many items a size flag lets through in a call.
func (f *pagingFlag) limit(call *graph.Call) int {
	if f == nil {
		return unknownLimit
	}
	n, err := strconv.Atoi(f.passed(call))
	isStated := err == nil
	if !isStated {
		n, isStated = f.DefaultNumber()
	}
	isLifted := n == 0 && isStated && zeroIsAll().MatchString(f.Help)
	if n < 0 || isLifted || !isStated && allByDefault().MatchString(f.Help) {
		return noLimit
	}
	return n
}

// within returns the largest size up to wanted that the flag is known to take.
func (f *pagingFlag) within(wanted int) int {
	if most, ok := f.MostNumber(); ok {
		wanted = min(wanted, most)
	}
	if len(f.Choices) == 0 {
		return wanted
	}
	best := 0
	for _, choice := range f.Choices {
		if n, err := strconv.Atoi(choice); err == nil && n <= wanted {
			best = max(best, n)
		}
	}
	return best
}

// mayCapAt reports whether the program may stop at n items though it was asked for more.
func (f *pagingFlag) mayCapAt(n int, isCap func(int) bool) bool {
	most, hasMost := f.MostNumber()
	byDefault, _ := f.DefaultNumber()
	// The range of an integer type, such as 2^31-1, says nothing of the program.
	isTypeRange := most > 100 && most&(most+1) == 0
	if hasMost && !isTypeRange {
		return n == most
	}
	return n > 0 && n == byDefault || n > byDefault && isCap(n)
}

// isRound reports whether n is a number that programs and APIs choose for the size of a page.
func isRound(n int) bool {
	digits := strings.TrimRight(strconv.Itoa(n), "0")
	isPowerOfTwo := n >= 32 && n&(n-1) == 0
	return n >= 10 && (len(digits) == 1 || digits == "25") || isPowerOfTwo || slices.Contains([]int{99, 150, 255, 999, 9999}, n)
}

package manifest

import (
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// A Paging says what a parameter does to the list that its command prints.
type Paging string

// The parts that a parameter can play. NotPaging declares that it plays none.
const (
	NotPaging  Paging = "no"
	PageSize   Paging = "size"   // --limit 30
	PageNumber Paging = "page"   // --page 2
	PageOffset Paging = "offset" // --skip 30
	PageCursor Paging = "cursor" // --page-token abc
	EveryPage  Paging = "all"    // --paginate
)

// Patterns for names are matched against lower-case words joined by hyphens.
var (
	sizeName = lazy.Regexp(`^((page|result|results|row|item|query|list|search)-?)?limit$|^(per-?page|page-?(size|len|length))$` +
		`|^(max|num)-?(count|results?|items|records|rows|entries|hits|matches|keys)$|^(items|results|rows)-per-page$`)
	shortSizeName = lazy.Regexp(`^(n|max|top|first|head|take)$`)
	vagueSizeName = lazy.Regexp(`^(l|count|size|num|number|rows|lines|results|last|latest|tail|recent|(max|num)-\w+)$`)
	sizeHelp      = lazy.Regexp(`(?i)\b(number of|how many|the most|max(imum)?)\b.*\b(to (be )?(fetch|list|show|return|display|print|retriev|output|get)|returned|shown|listed|per page)` +
		`|\b(show|list|print|return|fetch|display|output)s? (only |just )?(at most|up to|no more than|(the )?(first|top) (n|\S*num\w*)\b)` +
		`|^limits? (the )?(number|results|output|list)\b|\bpage size\b|\b(results|items|rows) per page\b|^max(imum)?( number of)? (results|items|rows|records|entries)\b`)
	countHelp   = lazy.Regexp(`(?i)^$|\b(number of|how many|at most|max(imum)?|limit|last|latest|recent)\b`)
	notSizeHelp = lazy.Regexp(`(?i)\b(bytes?|[kmg]i?b|characters|seconds|minutes|hours|days|rate|bandwidth|depth|levels|memory|cpu|concurren\w+|parallel\w*|threads|workers|retries|context|columns|digits` +
		`|for each|to (generate|create|send|keep|skip))\b`)

	pageName      = lazy.Regexp(`^page(-?(number|num|no|index))?$`)
	offsetName    = lazy.Regexp(`^(offset|skip|start-?(at|index))$`)
	offsetHelp    = lazy.Regexp(`(?i)\b(number of|how many) \w+ to skip\b|^(the )?(offset|index) of the first\b`)
	notOffsetHelp = lazy.Regexp(`(?i)\b(bytes?|characters|seconds|minutes|hours|days|time|timezone|utc|date)\b`)
	cursorName    = lazy.Regexp(`^((page|next|next-page|continuation|pagination|starting)-?(token|cursor)|cursor|starting-after|start-after)$`)
	vagueCursor   = lazy.Regexp(`^(after|next|continue|marker|page|offset)$`)
	cursorHelp    = lazy.Regexp(`(?i)\b(cursor|token|next page|paginat\w+)\b`)
	everyPageHelp = lazy.Regexp(`(?i)\b(all|every) (the )?(\w+ )?pages?\b`)
	everyPageName = lazy.Regexp(`^(paginate|auto-paginate|all-pages|page-all)$`)

	statedDefault = lazy.Regexp(`(?i)\bdefaults?(?: value)?(?: is| to| of)?[\s:=]*["']?(-?\d+)\b|\b(\d+) by default\b`)
	statedMost    = lazy.Regexp(`(?i)\b(?:max(?:imum)?(?: is| of)?|at most|up to|capped at|1 ?(?:-|to|and|\.\.=?))[\s:=]*(\d+)(?:[^\d,]|,\D|$)`)
	statedFirst   = lazy.Regexp(`(?i)\b([01])-(?:based|indexed)\b|\b(?:from|(?:starts?|starting) at) ([01])\b`)
)

// PagingRole returns the part that the parameter plays, as declared or else as its name
// and help suggest. It returns "" if it plays none.
func (p *Param) PagingRole() Paging {
	if p.Paging == NotPaging {
		return ""
	}
	if p.Paging != "" {
		return p.Paging
	}
	name := p.nameWords()
	if p.Type == Boolean && (everyPageName().MatchString(name) || name == "all" && everyPageHelp().MatchString(p.Help)) {
		return EveryPage
	}
	if p.IsSwitch() || p.List || p.Split {
		return ""
	}
	_, hasNumber := p.DefaultNumber()
	isNumber := !p.IsText() || hasNumber
	// Help that shows no types leaves a number as a string.
	mayBeNumber := isNumber || p.Default == "" && len(p.Choices) == 0
	switch {
	case cursorName().MatchString(name), !isNumber && vagueCursor().MatchString(name) && cursorHelp().MatchString(p.Help) && !sizeHelp().MatchString(p.Help):
		return PageCursor
	case !mayBeNumber:
		return ""
	case pageName().MatchString(name) && (isNumber || name != "page" || strings.Contains(strings.ToLower(p.Help), "number")):
		return PageNumber
	case offsetHelp().MatchString(p.Help), offsetName().MatchString(name) && (isNumber || name == "offset"):
		if notOffsetHelp().MatchString(p.Help) {
			return ""
		}
		return PageOffset
	case p.looksLikeSize(name, isNumber):
		return PageSize
	}
	return ""
}

func (p *Param) looksLikeSize(name string, isNumber bool) bool {
	byDefault, _ := p.DefaultNumber()
	switch {
	case sizeName().MatchString(name) && sizeHelp().MatchString(p.Help):
		return true
	case notSizeHelp().MatchString(p.Help):
		return false
	case sizeName().MatchString(name), sizeHelp().MatchString(p.Help):
		return true
	case shortSizeName().MatchString(name):
		return isNumber && countHelp().MatchString(p.Help) || byDefault > 0
	}
	// Without a default, a flag such as --last cuts only what its caller means it to.
	return vagueSizeName().MatchString(name) && byDefault > 0 && countHelp().MatchString(p.Help)
}

// DefaultNumber returns the whole number that an omitted parameter stands for, as
// declared or as its help says.
func (p *Param) DefaultNumber() (int, bool) {
	if n, err := strconv.Atoi(p.Default); err == nil {
		return n, true
	}
	return numberIn(statedDefault().FindStringSubmatch(p.Help))
}

// MostNumber returns the largest value that the parameter takes, as declared or as its help says.
func (p *Param) MostNumber() (int, bool) {
	if p.Max != nil {
		return int(min(*p.Max, 1<<31-1)), true
	}
	return numberIn(statedMost().FindStringSubmatch(p.Help))
}

// FirstNumber returns the number of the first page, or the offset of the first item, if
// that is stated. A page's default of 0 states nothing, since it often means "not set".
func (p *Param) FirstNumber() (int, bool) {
	if n, ok := p.DefaultNumber(); ok && (n > 0 || n == 0 && p.PagingRole() == PageOffset) {
		return n, true
	}
	if p.Min != nil && *p.Min == 1 {
		return 1, true
	}
	return numberIn(statedFirst().FindStringSubmatch(p.Help))
}

// numberIn returns the number in the one group of a match that has any text.
func numberIn(match []string) (int, bool) {
	if match == nil {
		return 0, false
	}
	n, err := strconv.Atoi(strings.Join(match[1:], ""))
	return n, err == nil
}

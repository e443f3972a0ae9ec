package program

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// A printout is a program's JSON, read as one part of a list.
type printout struct {
	// path leads to the list, and is empty if the output is the list.
	path  []string
	items [][]byte

	// hasRival reports another list that is as likely to be the one that was cut.
	hasRival bool

	// saysMore and saysEnd report what an envelope states, and token is its next cursor.
	saysMore, saysEnd bool
	token             string
	total             int

	// vagueTotal is a "total" or a "count" of a command with no pages, which may be of anything.
	vagueTotal int

	// hasTokenKey reports a place for a cursor, and hasOtherText a string that could be one by another name.
	hasTokenKey, hasOtherText bool
}

// Patterns for keys are matched against their letters in lower case.
var (
	moreKey   = lazy.Regexp(`^(has(more|next)(page|pages|results|items)?|more(results|available)|(is)?truncated|incompleteresults)$`)
	lastKey   = lazy.Regexp(`^islast(page)?$`)
	tokenKey  = lazy.Regexp(`^(next(page)?(token|cursor|marker)|(next)?continuationtoken|lastevaluatedkey)$`)
	nextKey   = lazy.Regexp(`^next(page|offset|link|url|pageurl)$`)
	totalKey  = lazy.Regexp(`^total(count|items|results|records|entries|elements|hits|rows)$`)
	itemsKey  = lazy.Regexp(`^(items|results|data|records|entries|rows|nodes|hits|values?|list)$`)
	cursorKey = lazy.Regexp(`^((end)?cursor|after|continue|marker|pagetoken)$`)

	// A pageKey is one whose value may differ between the pages of one list.
	pageKey = lazy.Regexp(`page|paging|pagination|cursor|token|^(next|prev|has|total|start)|^(count|offset|limit|size|after|continue|marker|links|meta|metadata|islast|(is)?truncated|more)$`)
)

var punctuation = strings.NewReplacer("_", "", "-", "", "@", "", ".", "")

func lettersOf(key []byte) string { return strings.ToLower(punctuation.Replace(string(key))) }

// readPrintout finds the list at a known path in data, or else the one that is most likely
// to have been cut at limit. It reports false if there is none.
func readPrintout(data []byte, known []string, flags *pagingFlags, limit int) (l printout, found bool) {
	if jsonscan.Peek(data, 0) == '[' {
		return printout{items: slices.Collect(jsonscan.Items(data))}, known == nil
	}
	l.path = known
	var visit func(object []byte, path []string)
	visit = func(object []byte, path []string) {
		const deepest = 4
		for key, value := range jsonscan.Members(object) {
			at := append(slices.Clip(path), string(key))
			switch {
			case value[0] == '{' && len(at) < deepest:
				visit(value, at)
			case value[0] != '[':
				isAboutPages := len(path) == 0 || pageKey().MatchString(lettersOf([]byte(path[len(path)-1])))
				l.note(lettersOf(key), value, flags, isAboutPages)
			case known == nil || slices.Equal(at, known):
				items := slices.Collect(jsonscan.Items(value))
				order := slices.Compare(likelihood(items, limit), likelihood(l.items, limit))
				if !found || order > 0 {
					l.path, l.items, l.hasRival, found = at, items, false, true
				} else if order == 0 {
					l.hasRival = true
				}
			}
		}
	}
	visit(data, nil)
	if found && l.vagueTotal > len(l.items) && l.isEnvelope(data) && !addsUpTo(l.items, l.vagueTotal) {
		l.total = max(l.total, l.vagueTotal)
	}
	return l, found
}

// isEnvelope tells output that is there for its list from a record that holds one, as an order does.
func (l *printout) isEnvelope(data []byte) bool {
	hasOthers := false
	for key := range jsonscan.Members(data) {
		name := lettersOf(key)
		if name == "id" {
			return false
		}
		hasOthers = hasOthers || string(key) != l.path[0] && !pageKey().MatchString(name)
	}
	return !hasOthers || itemsKey().MatchString(lettersOf([]byte(l.path[len(l.path)-1])))
}

// addsUpTo reports whether total is the sum of the items, or of a member of theirs.
func addsUpTo(items [][]byte, total int) bool {
	sums := map[string]float64{}
	add := func(key, value []byte) {
		// Ids are no amounts, though they may chance to add up.
		if n, err := strconv.ParseFloat(string(value), 64); err == nil && lettersOf(key) != "id" {
			sums[string(key)] += n
		}
	}
	for _, item := range items {
		add(nil, item)
		for key, value := range jsonscan.Members(item) {
			add(key, value)
		}
	}
	return slices.Contains(slices.Collect(maps.Values(sums)), float64(total))
}

// likelihood ranks a full list first, then one of records, and then the longer.
func likelihood(items [][]byte, limit int) []int {
	switch n := len(items); {
	case n > 0 && n == limit:
		return []int{2, n}
	case n > 0 && isObject(items[0]):
		return []int{1, n}
	default:
		return []int{0, n}
	}
}

// note takes in a member that may say whether the list goes on. A word such as "total"
// or "next" has other meanings, so it is taken on trust only for a command that has pages.
func (l *printout) note(key string, value []byte, flags *pagingFlags, isAboutPages bool) {
	text := string(jsonscan.Unquote(value))
	isBlank := slices.Contains([]string{"", "null", "false", "0"}, text)
	isPaged := flags.hasAny() && isAboutPages
	switch {
	case moreKey().MatchString(key):
		// That a search was not cut short, or a reply truncated, does not make it the last page.
		provesEnd := strings.HasPrefix(key, "has") || strings.HasPrefix(key, "more")
		l.saysMore, l.saysEnd = l.saysMore || text == "true", l.saysEnd || text == "false" && provesEnd
	case lastKey().MatchString(key):
		l.saysMore, l.saysEnd = l.saysMore || text == "false", l.saysEnd || text == "true"
	case tokenKey().MatchString(key), key == "next" && isPaged:
		l.hasTokenKey = true
		if !isBlank {
			l.token = text
		}
	case cursorKey().MatchString(key) && flags.cursor != nil && isAboutPages:
		if !isBlank && l.token == "" {
			l.token = text
		}
	case nextKey().MatchString(key):
		l.saysMore = l.saysMore || !isBlank
	case totalKey().MatchString(key) && isAboutPages, isPaged && (key == "total" || key == "count"):
		n, _ := strconv.Atoi(text) // Anything else is no total.
		l.total = max(l.total, n)
	case isAboutPages && (key == "total" || key == "count"):
		n, _ := strconv.Atoi(text) // Anything else is no total.
		l.vagueTotal = max(l.vagueTotal, n)
	case value[0] == '"' && !isBlank:
		l.hasOtherText = true
	}
}

// isEmptyPage reports whether output with no list stands for a page with no items, as
// null does, or an envelope that leaves an empty list out.
func isEmptyPage(data []byte) bool {
	for key := range jsonscan.Members(data) {
		if slices.Contains([]string{"error", "errors", "message", "ok"}, lettersOf(key)) {
			return false
		}
	}
	return jsonscan.IsNull(data) || data[0] == '{'
}

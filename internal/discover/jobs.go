package discover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// A job is a kind of request that a directive does, and that a model would otherwise do by hand.
type job struct {
	// cue matches the request in lower case.
	cue func() *regexp.Regexp

	// forWrites requires the request to ask for a change, on a server that allows some.
	forWrites bool

	// names ask graphql_schema for the lessons, and usage is the gist of them.
	names, usage string
}

const (
	periods = `(year|quarter|month|week|day|hour)`
	numbers = `(\d+|two|three|four|five|six|seven|eight|nine|ten|twenty)`
)

// jobs has the more particular first, since a pointer names only a few.
var jobs = []job{{
	cue:   lazy.Regexp(`\b(wait(s|ing)? (for|until|till)|(until|till) .*\b(ends?|done|finish\w*|complete\w*|ready|over|succeeds?|fails?)|poll(ing)? (until|till|for|the))\b`),
	names: "@until", usage: `@until(where: {…}) repeats a read until it matches`,
}, {
	cue:   lazy.Regexp(`\b(all|every|each|bulk|in batch)\b`),
	names: "@each", usage: `@each writes for every item of a list that _read has exported`, forWrites: true,
}, {
	cue: lazy.Regexp(`\b(totals?|sums?|add up|average|avg|how much|how many (hours|minutes|seconds|bytes)|group(ed)? by|breakdown|distinct|(per|by|each|which|busiest) ` + periods +
		`|(how many|number of|count) .*\b(per|each)|by each)\b`),
	names: "@aggregate", usage: `@aggregate(by: […], sum: […], sort: […], first: 3) on a list groups and totals it`,
}, {
	cue:   lazy.Regexp(`\b(how many|number of|count)\b`),
	names: "@count", usage: `@count @first(n: 0) on a list counts all its pages`,
}, {
	cue:   lazy.Regexp(`\b((top|bottom|first|last) ` + numbers + `|most|least|fewest|largest|biggest|smallest|highest|lowest|longest|oldest|cheapest)\b`),
	names: "@sort @aggregate", usage: `@sort(by: […]) @first(n: 3) ranks a whole list, and @aggregate ranks groups by a count or a sum`,
}, {
	cue:   lazy.Regexp(`\b(whose|join(ed)? (.* )?with|cross.?(check|reference))\b`),
	names: "_read", usage: `@filter goes through relations, and _read joins what has none`,
}, {
	cue:   lazy.Regexp(`\b(then|and \w+( \w+)? (it|them))\b`),
	names: "@export", usage: `@export(as: "x") passes a result on to a later call as $x`,
}}

// quotedText matches what a request only quotes, such as a title.
var quotedText = lazy.Regexp(`"[^"]*"|“[^”]*”`)

// pointer returns one line on the directives that do the job of a request, or "".
func pointer(request string, writes bool) string {
	const most, readBytes = 2, 1000
	request = quotedText().ReplaceAllString(strings.ToLower(request[:min(len(request), readBytes)]), " ")
	var names, usages []string
	for _, j := range jobs {
		if len(usages) < most && (writes || !j.forWrites) && j.cue().MatchString(request) {
			names, usages = append(names, strings.Fields(j.names)...), append(usages, j.usage)
		}
	}
	if names == nil {
		return ""
	}
	slices.Sort(names)
	return "# In one call: " + strings.Join(usages, "; ") + ". See graphql_schema " + strings.Join(slices.Compact(names), ", ") + ".\n"
}

// Package prose cuts other people's descriptions down for a model to read, and
// words our own counts.
package prose

import (
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// markup lists what to remove from Markdown and HTML, in order. Angle brackets
// that are not a known tag stay, since they often mark a placeholder.
var markup = []struct {
	// needs has the characters of which a match holds at least one.
	needs   string
	pattern func() *regexp.Regexp
	with    string
}{
	{"<", lazy.Regexp(`(?is)<!--.*?-->|<style\b.*?</style>|<script\b.*?</script>`), " "},
	{"<", lazy.Regexp(`(?i)</?(a|b|i|u|em|strong|code|tt|span|sup|sub|small|font|kbd|abbr)(\s[^<>]*)?>`), ""},
	{"<", lazy.Regexp(`(?i)</?(p|br|hr|div|pre|img|ul|ol|li|dl|dt|dd|h[1-6]|table|thead|tbody|tr|td|th|blockquote|details|summary|note|important)(\s[^<>]*)?/?>`), " "},
	{"[", lazy.Regexp(`!\[[^\]]*\]\([^)]*\)`), ""},
	{"[", lazy.Regexp(`\[([^\]]+)\]\((?:[^()\s]|\([^()]*\))*(?:\s+"[^"]*")?\)`), "$1"},
	{">#`-=[", lazy.Regexp("(?m)^[ \t>]*(\\[![A-Z]+\\]|#{1,6}[ \t]|```\\w*|[-|: ]{4,}$|={4,}$)|^[ \t]*>+"), " "},
	{"*", lazy.Regexp(`\*\*([^*]+)\*\*`), "$1"},
	{"*_", lazy.Regexp(`(^|\s)(?:\*([^*\s][^*\n]*)\*\B|_{1,2}([^_\s][^_\n]*)_{1,2}\b)`), "$1$2$3"},
}

// Plain returns text on one line, without Markdown or HTML.
func Plain(text string) string {
	for _, m := range markup {
		if strings.ContainsAny(text, m.needs) {
			text = m.pattern().ReplaceAllString(text, m.with)
		}
	}
	return OneLine(html.UnescapeString(strings.ReplaceAll(text, "`", "")))
}

// OneLine turns each run of white space into one space, and trims the ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Brief returns plain text of at most about limit bytes: whole sentences if any
// fit, and otherwise whole words.
func Brief(text string, limit int) string {
	if limit <= 0 {
		return ""
	}
	// Markup can hide a lot, but there is no need to clean pages for a line.
	text = Plain(strings.ToValidUTF8(text[:min(len(text), 400+3*limit)], ""))
	if len(text) <= limit {
		return text
	}
	text = strings.ToValidUTF8(text[:limit+1], "")
	for end := strings.LastIndex(text, ". "); end >= limit/5; end = strings.LastIndex(text[:end], ". ") {
		if !strings.HasSuffix(text[:end], "e.g") && !strings.HasSuffix(text[:end], "i.e") {
			return text[:end+1]
		}
	}
	if end := strings.LastIndexByte(text, ' '); end > limit/2 {
		text = text[:end]
	}
	return strings.TrimRight(text, ",;:") + "…"
}

// Count returns n and a noun that takes a plain s: "1 row", "2 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Package prose cuts other people's descriptions down for a model to read.
package prose

import (
	"html"
	"regexp"
	"strings"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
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
	text = strings.ReplaceAll(text, "`", "")
	return strings.Join(strings.Fields(html.UnescapeString(text)), " ")
}

// Brief returns plain text of at most about limit bytes: whole sentences if any
// fit, and otherwise whole words.
func Brief(text string, limit int) string {
	if limit <= 0 {
		return ""
	}
	// Markup can hide a lot, but there is no need to clean pages for a line.
	text = Plain(diag.Prefix(text, 400+3*limit))
	if len(text) <= limit {
		return text
	}
	text = diag.Prefix(text, limit+1)
	for end := len(text); ; {
		if end = strings.LastIndex(text[:end], ". "); end < limit/5 {
			break
		}
		if !strings.HasSuffix(text[:end], "e.g") && !strings.HasSuffix(text[:end], "i.e") {
			return text[:end+1]
		}
	}
	if end := strings.LastIndexByte(text, ' '); end > limit/2 {
		text = text[:end]
	}
	return strings.TrimRight(text, ",;:") + "…"
}

// Field returns a field's description cut to limit bytes, followed by its rules
// cut to rulesLimit. A description that only repeats the name is dropped.
func Field(f *schema.Field, limit, rulesLimit int) string {
	if f.Operation != nil {
		return Operation(f.Operation, limit)
	}
	text := Brief(strings.TrimSuffix(f.Description, f.Rules), limit)
	if strings.EqualFold(letters(text), letters(f.Name)) {
		text = ""
	}
	if rules := strings.Join(strings.Fields(f.Rules), " "); rules != "" && rulesLimit > 0 {
		if len(rules) > rulesLimit {
			rules = diag.Prefix(rules, rulesLimit) + "…"
		}
		text = strings.TrimSpace(text + " " + rules)
	}
	return text
}

func letters(s string) string { return separators.Replace(s) }

var separators = strings.NewReplacer(" ", "", "_", "", ".", "", "-", "")

// Summary returns one line on what an operation does.
func Summary(op *schema.Operation, limit int) string {
	if op.Def.Summary != "" {
		return Brief(op.Def.Summary, limit)
	}
	return Brief(op.Def.Description, limit)
}

// Operation returns an operation's summary, and as much of its description as
// the limit leaves room for.
func Operation(op *schema.Operation, limit int) string {
	const worthStarting = 40
	summary := Brief(op.Def.Summary, limit)
	if summary == "" {
		return Brief(op.Def.Description, limit)
	}
	if room := limit - len(summary); room >= worthStarting {
		if rest := Brief(op.Def.Description, room); rest != "" {
			return strings.TrimSuffix(summary, ".") + ". " + rest
		}
	}
	return summary
}

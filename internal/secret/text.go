package secret

import (
	"bytes"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// MaskReply is [Place.Mask] for the whole of a reply. One that is text may be a page of
// settings or of XML, whose names count as those in JSON do.
func (p Place) MaskReply(value []byte) ([]byte, bool) {
	value, found := p.Mask(value)
	if p.shown || jsonscan.Peek(value, 0) != '"' || string(value) == quotedMarker {
		return value, found
	}
	text := jsonscan.Unquote(value)
	if jsonscan.Value(text, 0) == len(text) {
		return value, found
	}
	if masked, more := replace(text, byName(nil, text, Named)); more {
		return diag.AppendString(nil, string(masked)), true
	}
	return value, found
}

// MaskMessage masks what a source said beside its data, which may quote a reply in
// part. fields are the names of more secrets, beyond those that say so themselves.
func MaskMessage(message string, fields []string) string {
	text := []byte(message)
	isSecret := func(name string) bool { return Named(name) || slices.Contains(fields, name) }
	if mentions(message, isSecret) {
		// A label may be anywhere in a broken record, so every payload goes too.
		named := isSecret
		isSecret = func(name string) bool { return named(name) || IsPayload(name) }
	}
	masked, _ := replace(text, byName(byForm(nil, text), text, isSecret))
	return string(masked)
}

// mentions reports whether the name of a secret is among the quoted words of a message.
func mentions(message string, isSecret func(name string) bool) bool {
	for part := range strings.FieldsFuncSeq(message, func(r rune) bool { return r == '"' || r == '\'' || r == '\\' }) {
		if len(part) < len(message) && !strings.Contains(part, " ") && isSecret(part) {
			return true
		}
	}
	return false
}

// byName adds the values that follow a secret's name in name=value, name: value,
// "name": value or <name>value</name>.
func byName(spans []span, text []byte, isSecret func(name string) bool) []span {
	for at := 0; ; {
		i := bytes.IndexAny(text[at:], "=:<")
		if i < 0 {
			return spans
		}
		var found span
		at += i
		if text[at] == '<' {
			found = element(text, at, isSecret)
		} else {
			found = setting(text, at, isSecret)
		}
		if found.start < found.end && !isPlaceholder(text[found.start:found.end]) {
			spans = append(spans, found)
		}
		at = max(at+1, found.end)
	}
}

// element returns the text of the XML element that opens at i, if it is a secret.
func element(text []byte, i int, isSecret func(string) bool) span {
	end := i + 1
	for end < len(text) && (isNameByte(text[end]) || text[end] == ':' || text[end] == '.') {
		end++
	}
	if end == i+1 || !isSecret(string(text[i+1:end])) {
		return span{}
	}
	closes := bytes.IndexAny(text[end:], "<>")
	if closes < 0 || text[end+closes] != '>' || text[end+closes-1] == '/' {
		return span{}
	}
	start := end + closes + 1
	if bytes.HasPrefix(text[start:], []byte("<![CDATA[")) {
		content, _, _ := bytes.Cut(text[start:], []byte("]]>"))
		return span{start + len("<![CDATA["), start + len(content)}
	}
	content, rest, _ := bytes.Cut(text[start:], []byte("<"))
	if jsonscan.Peek(rest, 0) != '/' || len(bytes.TrimSpace(content)) == 0 {
		return span{}
	}
	return span{start, start + len(content)}
}

// setting returns the value after the = or : at i, if the name before it is a secret's.
func setting(text []byte, i int, isSecret func(string) bool) span {
	before := bytes.TrimRight(text[:i], " \t")
	unquoted := bytes.TrimRight(before, `"'\`)
	nameStart := len(unquoted)
	for nameStart > 0 && len(unquoted)-nameStart < longestName && (isNameByte(text[nameStart-1]) || text[nameStart-1] == '.') {
		nameStart--
	}
	name := string(unquoted[nameStart:])
	if name == "" || !isSecret(name) {
		return span{}
	}
	start := len(text) - len(bytes.TrimLeft(text[i+1:], " \t"))
	isMember := len(unquoted) < len(before)
	isTight := text[i] == '=' && len(before) == i && start == i+1
	startsLine := isLineStart(text[:nameStart])
	switch first := jsonscan.Peek(text, start); {
	case !isMember && !isTight && !startsLine:
		// This is prose, as in "invalid token: it has expired".
		return span{}
	case first == '"' || first == '\'' || first == '\\':
		return quotedValue(text, start)
	case isMember && (first == '{' || first == '['):
		if end := jsonscan.Value(text, start); end != jsonscan.Bad {
			return span{start, end}
		}
		return span{start, len(text)}
	case isMember && !isDigit(first):
		// This is prose too, after a name that it quotes.
		return span{}
	}
	stops := " \t\r\n&;,\"'})"
	if startsLine && !isMember {
		stops = "\r\n"
	}
	value := text[start:]
	if end := bytes.IndexAny(value, stops); end >= 0 {
		value = bytes.TrimRight(value[:end], " \t")
	}
	if isKeyword(value) || !isTight && !isMember && isCodeOrProse(name, value) {
		return span{}
	}
	return span{start, start + len(value)}
}

// isLineStart reports whether a setting could start after text.
func isLineStart(text []byte) bool {
	text = bytes.TrimRight(bytes.TrimSuffix(bytes.TrimRight(text, " \t-"), []byte("export")), " \t")
	return len(text) == 0 || text[len(text)-1] == '\n'
}

// quotedValue returns the content of the string at i, whose quotes may be escaped. One
// that is cut short goes to the end of its line.
func quotedValue(text []byte, i int) span {
	start := len(text) - len(bytes.TrimLeft(text[i:], `\`)) + 1
	if start > len(text) || text[start-1] != '"' && text[start-1] != '\'' {
		return span{}
	}
	quote := text[i:start]
	for end := start; end < len(text); end++ {
		switch {
		case text[end] == '\n' || bytes.HasPrefix(text[end:], quote):
			return span{start, end}
		case text[end] == '\\':
			end++
		}
	}
	return span{start, len(text)}
}

func isKeyword(value []byte) bool {
	switch strings.ToLower(string(value[:min(len(value), longestWord)])) {
	case "null", "nil", "none", "true", "false", "yes", "no", "string", "str", "required", "|", ">", "=":
		return true
	}
	return false
}

// isCodeOrProse reports whether the rest of a line after "name = " or "name: " is an
// expression or a sentence, and not a value.
func isCodeOrProse(name string, value []byte) bool {
	if len(value) == 0 {
		return true
	}
	ownName := name[strings.LastIndexByte(name, '.')+1:]
	return bytes.ContainsAny(value, " \t") || strings.IndexByte(")]{,;", value[len(value)-1]) >= 0 ||
		string(value) == ownName || bytes.HasSuffix(value, []byte("."+ownName))
}

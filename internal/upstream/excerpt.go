package upstream

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/html"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
)

const maxExcerpt = 600

// Members of a JSON error, by folded name: those that hold its message, best
// first, and those that tell a caller nothing.
var (
	messageKeys = []string{"message", "errormessage", "errordescription", "detail", "msg", "error", "title", "description"}
	noiseKeys   = []string{"status", "statuscode", "timestamp", "traceid", "requestid", "instance", "stack", "stacktrace", "trace", "documentationurl", "success", "ok"}
)

// Excerpt returns what the body says, in one bounded line free of secrets.
func (r *Reply) Excerpt() string {
	contentType := r.Header.Get("Content-Type")
	text, ok := DecodeText(r.Body[:min(len(r.Body), 2*maxErrorBytes)], contentType)
	if !ok {
		return fmt.Sprintf("%d bytes of binary data", len(r.Body))
	}
	// Secrets go first, while they are whole, and again once markup is decoded.
	said := r.secrets.Text(string(bytes.TrimSpace(text)))
	switch {
	case ValidJSON([]byte(said)):
		said = jsonMessage(jsonscan.AppendCompact(nil, []byte(said)), 0)
	case LooksLikeHTML(text) || ClassOf(contentType) == HTML:
		said = markupText(said, true)
	case strings.HasPrefix(said, "<"):
		said = markupText(said, false)
	}
	return clip.To(oneLine(r.secrets.Text(said)), maxExcerpt)
}

// ValidJSON reports whether data is one JSON value, duplicate names allowed.
func ValidJSON(data []byte) bool {
	return jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// jsonMessage puts an error's message first, and keeps its other members,
// which hold the details of a failed validation, as JSON after it.
func jsonMessage(compact []byte, depth int) string {
	const maxDepth = 3
	if compact[0] != '{' || depth == maxDepth {
		return string(jsonscan.Unquote(compact))
	}
	var details []string
	var message string
	messageAt, bestRank := -1, len(messageKeys)
	for name, value := range jsonscan.Members(compact) {
		key := fold(string(name))
		if isNoise(key, string(value)) {
			continue
		}
		rank := slices.Index(messageKeys, key)
		if mayBeText := value[0] == '"' || value[0] == '{'; mayBeText && rank >= 0 && rank < bestRank {
			message, messageAt, bestRank = jsonMessage(value, depth+1), len(details), rank
		}
		details = append(details, fmt.Sprintf("%s:%s", diag.AppendString(nil, string(name)), value))
	}
	if messageAt >= 0 {
		details = slices.Delete(details, messageAt, messageAt+1)
	}
	if len(details) == 0 {
		return cmp.Or(message, strings.TrimPrefix(string(compact), "{}"))
	}
	return strings.TrimSpace(message + " {" + strings.Join(details, ",") + "}")
}

func isNoise(key, value string) bool {
	switch {
	case value == "null", value == `""`, value == "[]", value == "{}":
		return true
	case key == "status": // A word here, such as NOT_FOUND, may be all there is.
		return strings.Trim(value, `"0123456789`) == ""
	}
	return slices.Contains(noiseKeys, key)
}

// markupText reduces HTML or XML to its text. Of a page it keeps the title,
// and the text too unless there is so much that it is mostly navigation.
func markupText(markup string, page bool) string {
	const briefPage = 200
	var title, body strings.Builder
	var inside string
	tokens := html.NewTokenizer(strings.NewReader(markup))
	tokens.AllowCDATA(true)
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		switch {
		case kind == html.StartTagToken:
			name, _ := tokens.TagName()
			inside = string(name)
		case kind != html.TextToken:
			inside = ""
		case inside == "title" && page && title.Len() == 0:
			title.Write(tokens.Text())
		case inside != "script" && inside != "style":
			body.Write(tokens.Text())
			body.WriteByte(' ')
		}
	}
	heading, text := oneLine(title.String()), oneLine(body.String())
	switch {
	case heading == "":
		return text
	case text == "" || len(text) > briefPage:
		return heading
	case strings.Contains(text, heading):
		return text
	}
	return heading + ": " + text
}

// oneLine turns each run of space and control characters into one space.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// clip cuts s to about n bytes of valid UTF-8.

package upstream

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/html"

	"github.com/skein-mcp/skein/internal/diag"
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
	case jsontext.Value(said).IsValid(lenient...):
		said = jsonMessage(jsontext.Value(said), 0)
	case LooksLikeHTML(text) || ClassOf(contentType) == HTML:
		said = markupText(said, true)
	case strings.HasPrefix(said, "<"):
		said = markupText(said, false)
	}
	return clip(oneLine(r.secrets.Text(said)), maxExcerpt)
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// ValidJSON reports whether data is one JSON value, duplicate names allowed.
func ValidJSON(data []byte) bool { return jsontext.Value(data).IsValid(lenient...) }

// jsonMessage puts an error's message first, and keeps its other members,
// which hold the details of a failed validation, as JSON after it.
func jsonMessage(value jsontext.Value, depth int) string {
	const maxDepth = 3
	if value.Kind() == '"' {
		text, _ := jsontext.AppendUnquote(nil, value) // Valid, but for UTF-8.
		return string(text)
	}
	if value.Kind() != '{' || depth == maxDepth {
		return compact(value)
	}
	members := slices.DeleteFunc(Members(value), noise)
	var message string
	if i := messageIndex(members); i >= 0 {
		message = jsonMessage(members[i].Value, depth+1)
		members = slices.Delete(members, i, i+1)
	}
	if len(members) == 0 && message != "" {
		return message
	}
	if len(members) == 0 {
		return strings.TrimPrefix(compact(value), "{}")
	}
	details := make([]string, len(members))
	for i, m := range members {
		name, _ := jsontext.AppendQuote(nil, m.Name)
		details[i] = string(name) + ":" + compact(m.Value)
	}
	return strings.TrimSpace(message + " {" + strings.Join(details, ",") + "}")
}

func messageIndex(members []Member) int {
	best, rank := -1, len(messageKeys)
	for i, m := range members {
		if kind := m.Value.Kind(); kind == '"' || kind == '{' {
			if r := slices.Index(messageKeys, fold(m.Name)); r >= 0 && r < rank {
				best, rank = i, r
			}
		}
	}
	return best
}

func noise(m Member) bool {
	switch string(m.Value) {
	case "null", `""`, "[]", "{}":
		return true
	}
	name := fold(m.Name)
	if name == "status" { // A word here, such as NOT_FOUND, may be all there is.
		return strings.Trim(string(m.Value), `"0123456789`) == ""
	}
	return slices.Contains(noiseKeys, name)
}

func compact(value jsontext.Value) string {
	value = value.Clone()
	_ = value.Compact(lenient...) // On an error it stays as it is.
	return string(value)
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
func clip(s string, n int) string { return strings.ToValidUTF8(diag.ClipTo(s, n), "?") }

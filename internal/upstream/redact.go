package upstream

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// Text returns a message or a header's value without the secrets.
func (s Secrets) Text(text string) string {
	for _, secret := range s.list {
		text = secret.remove(text, func(before, after string) bool {
			return len(secret.value) >= minDistinct || wordEnds(before, after)
		})
	}
	return text
}

// URL returns u for printing: without the secrets, user information, or query
// values that have the name of a credential.
func (s Secrets) URL(u *url.URL) string {
	return s.Text(display(u, func(name, _ string) bool { return credentialParam(name) }))
}

// inLink reports whether a URL, or a part of one, gives a credential away.
func (s Secrets) inLink(link string) bool {
	return slices.ContainsFunc(s.list, func(secret *secret) bool {
		counts := func(before, after string) bool { return len(secret.value) >= minDistinct || queryValue(before, after) }
		return secret.owner != nobody && secret.remove(link, counts) != link
	})
}

// JSON returns successful data without the secrets that must not be in it, as
// [Owner] describes. It returns data itself if there are none.
func (s Secrets) JSON(data []byte) []byte {
	for _, secret := range s.list {
		if secret.owner != nobody && bytes.Contains(data, []byte(secret.anchor)) {
			data = secret.removeFromJSON(data)
		}
	}
	return data
}

// removeFromJSON rewrites only the strings that hold the secret, and a number
// that is the secret. Data need not be valid.
func (s *secret) removeFromJSON(data []byte) []byte {
	var out []byte
	copied, anchor := 0, []byte(s.anchor)
	for start, end := 0, 0; start < len(data); start = end {
		end = tokenEnd(data, start)
		if !bytes.Contains(data[start:end], anchor) {
			continue
		}
		if isName := jsonscan.Peek(data, jsonscan.Space(data, end)) == ':'; isName && s.isWord() {
			continue
		}
		if clean, changed := s.cleanToken(data[start:end]); changed {
			out = diag.AppendString(append(out, data[copied:start]...), clean)
			copied = end
		}
	}
	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}

// isWord reports whether the secret could be an ordinary word. Removing one from
// a member's name would lose that field, and hide nothing.
func (s *secret) isWord() bool {
	const longestWord = 16
	return len(s.value) < longestWord && !strings.ContainsFunc(s.value, func(r rune) bool { return !unicode.IsLetter(r) })
}

func (s *secret) cleanToken(token []byte) (clean string, changed bool) {
	distinct := len(s.value) >= minDistinct
	if token[0] != '"' {
		return Redacted, s.owner == Held && distinct && string(token) == s.value
	}
	plain, err := jsontext.AppendUnquote(nil, token)
	if err != nil {
		plain = bytes.Trim(token, `"`)
	}
	text := string(plain)
	clean = s.remove(text, func(before, after string) bool {
		if distinct {
			return s.owner == Held && (!s.isWord() || wordEnds(before, after)) || withinURL(before)
		}
		return queryValue(before, after) && withinURL(before)
	})
	return clean, clean != text
}

// tokenEnd returns where the string, bare word or delimiter at start ends.
func tokenEnd(data []byte, start int) int {
	if data[start] != '"' {
		n := bytes.IndexAny(data[start:], "\"{}[],: \t\r\n")
		if n < 0 {
			return len(data)
		}
		return start + max(n, 1)
	}
	for i := start + 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}

// remove replaces the occurrences of the secret that pick accepts, given the
// text on either side.
func (s *secret) remove(text string, pick func(before, after string) bool) string {
	if !strings.Contains(text, s.anchor) {
		return text
	}
	matcher := s.matcher()
	if matcher == nil {
		return strings.ReplaceAll(text, s.value, Redacted)
	}
	var out strings.Builder
	copied := 0
	for _, at := range matcher.FindAllStringIndex(text, -1) {
		if pick(text[:at[0]], text[at[1]:]) {
			out.WriteString(text[copied:at[0]])
			out.WriteString(Redacted)
			copied = at[1]
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// wordEnds reports whether what lies between before and after is a whole word.
// An escape such as %20 ends a word as the character that it stands for would.
func wordEnds(before, after string) bool {
	n := len(before)
	starts := n == 0 || !alphanumeric(rune(before[n-1])) || n >= 3 && before[n-3] == '%'
	return starts && (after == "" || !alphanumeric(rune(after[0])))
}

func queryValue(before, after string) bool {
	return strings.HasSuffix(before, "=") && wordEnds(before, after)
}

// withinURL reports whether before ends inside an absolute or relative URL.
func withinURL(before string) bool {
	const longestURL = 8 << 10
	before = before[max(0, len(before)-longestURL):]
	word := before[strings.LastIndexAny(before, " \t\r\n\"<>")+1:]
	return strings.Contains(word, "://") || strings.Contains(word, "?") || strings.HasPrefix(word, "/")
}

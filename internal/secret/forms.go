package secret

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// A span is where a secret lies in a text.
type span struct{ start, end int }

// replace returns text with the marker in place of each span, and whether there was any.
func replace(text []byte, spans []span) ([]byte, bool) {
	if len(spans) == 0 {
		return text, false
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	out, at := make([]byte, 0, len(text)), 0
	for _, s := range spans {
		if s.start >= at {
			out = append(append(out, text[at:s.start]...), Marker...)
		}
		at = max(at, s.end)
	}
	return append(out, text[at:]...), true
}

// MayBeWithin is a quick test for a secret within a quoted string, which nearly all fail.
func MayBeWithin(quoted []byte) bool {
	const shortest = len(`"pwd=p"`)
	if len(quoted) < shortest {
		return false
	}
	switch quoted[1] {
	case '{', '[', ' ', '\\':
		return true
	}
	var seen byte
	for _, c := range quoted {
		seen |= telltales[c]
	}
	switch {
	case seen == 0:
		return false
	case seen&dollarOrEquals != 0, seen&colon != 0 && seen&atSign != 0:
		return true
	}
	return seen&colon != 0 && bytes.Contains(quoted, []byte(": ")) || seen&dash != 0 && bytes.Contains(quoted, privateKeyLabel)
}

// Every secret within a text has one of these bytes nearby.
const (
	dollarOrEquals = 1 << iota
	colon
	atSign
	dash
)

var telltales = [256]byte{'$': dollarOrEquals, '=': dollarOrEquals, ':': colon, '@': atSign, '-': dash}

// plainlyPublic matches a quoted public key, certificate or range of versions.
var plainlyPublic = lazy.Regexp(`^"((ssh-(rsa|dss|ed25519)|ecdsa-sha2-\w+) AAAA|-----BEGIN ([A-Z ]*PUBLIC KEY|CERTIFICATE)|([~^]|>=)\d+\.\d+(\.\d+)?"$)`)

// isPlainlyPublic reports whether a quoted string is something else that a name such as
// signing_key or cookie may stand for. A private key after it is still found by its form.
func isPlainlyPublic(quoted []byte) bool {
	return strings.IndexByte("se-~^>", quoted[1]) >= 0 && plainlyPublic().Match(quoted)
}

// byForm adds the secrets that show what they are wherever they stand.
func byForm(spans []span, text []byte) []span {
	return urlPasswords(passwordHashes(privateKeys(spans, text), text), text)
}

var (
	privateKeyLabel = []byte("PRIVATE KEY")

	// privateKey matches a block in PEM or OpenPGP's armour, also one that is cut short
	// or has its line breaks escaped. A mere mention of the first line has no body.
	privateKey = lazy.Regexp(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----` +
		`(?:(?:[^-]|-[^-])+-----END [A-Z0-9 ]*-----|(?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{16,})+)`)

	// passwordHash matches the modular crypt format, and the look-alikes that give the
	// rounds or the salt in place of an algorithm's name.
	passwordHash = lazy.Regexp(`\$(?:(?:2[abxy]?|[1567yPHS]|gy|apr1|argon2(?:id?|d)|scrypt|bcrypt[\w-]*|pbkdf2[\w-]*)\$[\w./+=$,-]{16,}` +
		`|\d{4,}[$:][\w./+=]{6,}\$[\w./+=:]{24,}|\w{8,}\$[0-9a-f]{64,})`)
)

func privateKeys(spans []span, text []byte) []span {
	if !bytes.Contains(text, privateKeyLabel) {
		return spans
	}
	for _, at := range privateKey().FindAllIndex(text, -1) {
		spans = append(spans, span{at[0], at[1]})
	}
	return spans
}

func passwordHashes(spans []span, text []byte) []span {
	if bytes.Count(text, []byte("$")) < 2 {
		return spans
	}
	for _, at := range passwordHash().FindAllIndex(text, -1) {
		// The name of the algorithm may come first, as in pbkdf2_sha256$600000$….
		start := at[0]
		for start > 0 && isNameByte(text[start-1]) {
			start--
		}
		spans = append(spans, span{start, at[1]})
	}
	return spans
}

// tokenAsUser matches a user's name that is too long to be a person's.
var tokenAsUser = lazy.Regexp(`^[\w-]{32,}$`)

// urlPasswords adds the password of each scheme://user:password@host, and the token of
// each scheme://token@host.
func urlPasswords(spans []span, text []byte) []span {
	for at := 0; ; {
		i := bytes.Index(text[at:], []byte("://"))
		if i < 0 {
			return spans
		}
		at += i + len("://")
		authority := text[at:]
		if end := bytes.IndexAny(authority, "/?# \t\r\n\"'<>"); end >= 0 {
			authority = authority[:end]
		}
		colon, sign := bytes.IndexByte(authority, ':'), bytes.LastIndexByte(authority, '@')
		switch hasPassword := colon >= 0 && colon < sign; {
		case hasPassword && !isPlaceholder(authority[colon+1:sign]):
			spans = append(spans, span{at + colon + 1, at + sign})
		case !hasPassword && sign > 0 && tokenAsUser().Match(authority[:sign]):
			spans = append(spans, span{at, at + sign})
		}
	}
}

// isPlaceholder reports whether a value only stands for a secret, as ${TOKEN} and *** do.
func isPlaceholder(value []byte) bool {
	if len(bytes.Trim(value, "*")) == 0 || bytes.HasPrefix(value, []byte("${")) || bytes.HasPrefix(value, []byte("{{")) {
		return true
	}
	variable, ok := bytes.CutPrefix(value, []byte("$"))
	return ok && len(variable) > 0 && !bytes.ContainsFunc(variable, func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') })
}

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }

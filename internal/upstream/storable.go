package upstream

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// The functions here judge what may be written into a file that others read. A
// wrong yes costs the user a variable and a wrong no leaks a key, so they doubt
// more than [Secrets] does. [Redacted] stands for a part that is filled in later.

var (
	// placeWords are parts of names that say where an API is, or what form it answers in.
	placeWords = []string{"port", "domain", "server", "path", "url", "env", "stage", "instance", "cluster", "format", "schem", "protocol"}

	// placeholder matches a credential with no secret in it: a scheme or the names
	// of cookies, and what is filled in.
	placeholder = lazy.Regexp(`^([A-Za-z-]{1,16} )?(([\w-]+=)?\[redacted\][:;,]? ?)+$`)

	// ordinary matches a value that nobody generated: a few words, a small number, a version or a date.
	ordinary = lazy.Regexp(`^(/?([A-Z]?[a-z]{1,12}|[A-Z]{1,8}|v?\d{1,3}|\d{4}-\d\d-\d\d|\[redacted\])([-_ ,./]+|$)){0,3}$`)

	authScheme = lazy.Regexp(`^(?i:bearer|basic|token) `)
	commitHash = lazy.Regexp(`^[0-9a-f]{40}$`)

	// userPassword and userName match the start of what follows a URL's scheme.
	userPassword = lazy.Regexp(`^[^/:]*:(.+)@`)
	userName     = lazy.Regexp(`^([^/:@?#]+)(:[^/]*)?@`)

	// databaseSecret matches a password or a key among the parameters of a DSN.
	databaseSecret = lazy.Regexp(`(?i)(?:passw(?:or)?d|pass|pwd|secret|token|(?:\b|_|hex)key)\s*[=(]\s*['"]?([^\s&;'")]*)`)
)

// MayBeSecret reports whether the value of a header, a query parameter or a server
// variable may be a credential.
func MayBeSecret(name, value string) bool {
	value = strings.TrimSpace(value)
	if value == "" || placeholder().MatchString(value) {
		return false
	}
	folded := fold(name)
	// What describes a page in a reply can be a key in a setting, as in X-RateLimit-Bypass-Token.
	doubtful := containsAny(folded, bookkeepingWords) && containsAny(folded, credentialWords)
	switch {
	case credentialParam(name), doubtful, strings.HasSuffix(folded, "pass"), authScheme().MatchString(value):
		return true
	case strings.Contains(value, "://") || strings.Contains(value, "@") && strings.Contains(value, ":"):
		return AddressMayHoldSecret(value)
	case strings.HasSuffix(folded, "id"):
		return false
	case harmlessName(name), containsAny(folded, placeWords):
		return hasGeneratedWord(value)
	}
	return !ordinary().MatchString(value)
}

// AddressMayHoldSecret reports whether a URL or a DSN may hold a credential. It
// parses neither, since a password that was not escaped would defeat that.
func AddressMayHoldSecret(text string) bool {
	scheme, rest, isURL := strings.Cut(strings.TrimSpace(text), "://")
	if !isURL {
		scheme, rest = "", text
	}
	// A path on Windows starts with what looks like a user and a password.
	password := userPassword().FindStringSubmatch(strings.TrimPrefix(rest, filepath.VolumeName(rest)))
	if password != nil && password[1] != Redacted {
		return true
	}
	if !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") {
		secrets := databaseSecret().FindAllStringSubmatch(unescape(text), -1)
		return slices.ContainsFunc(secrets, func(match []string) bool { return match[1] != Redacted })
	}
	// Some APIs take their key as the user name, with no password.
	if user := userName().FindStringSubmatch(rest); user != nil && user[1] != Redacted && user[2] != ":"+Redacted {
		return true
	}
	parts := strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune("?#&;", r) })
	if len(parts) == 0 {
		return false
	}
	_, path, _ := strings.Cut(parts[0], "/")
	return hasGeneratedWord(path) || slices.ContainsFunc(parts[1:], func(pair string) bool {
		name, value, named := strings.Cut(pair, "=")
		if !named {
			name, value = "", name
		}
		return MayBeSecret(unescape(name), unescape(value))
	})
}

// hasGeneratedWord reports a run of letters and digits as long as a key. The hash
// of a commit is the usual way to pin a description, and is not taken for one.
func hasGeneratedWord(text string) bool {
	const shortestKey = 20
	return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return !alphanumeric(r) }), func(word string) bool {
		return len(word) >= shortestKey && tokenLike(word) && !commitHash().MatchString(word)
	})
}

package upstream

import (
	"slices"
	"strings"
)

// Parts of names, in lower case and without separators.
var (
	credentialWords = []string{
		"auth", "token", "secret", "passw", "passphrase", "pwd", "apikey", "accesskey",
		"credential", "signature", "sess", "jwt", "cookie", "bearer", "csrf", "xsrf",
	}
	// These make a credential word mean something else, as in X-Next-Page-Token.
	bookkeepingWords = []string{
		"pagetoken", "nexttoken", "pagination", "continuation", "cursor", "ratelimit",
		"idempotency", "sortkey", "partitionkey", "scopes", "wwwauthenticate", "expir",
	}
	harmlessWords = []string{
		"version", "tenant", "accept", "agent", "contenttype", "language", "locale", "region",
		"org", "project", "workspace", "account", "team", "correlation", "trace",
		"prefer", "cache", "host", "origin", "referer", "zone",
	}
)

// CredentialName reports whether a header or cookie of this name is likely to
// hold a credential.
func CredentialName(name string) bool {
	name = fold(name)
	if name == "authorization" {
		return true
	}
	if containsAny(name, bookkeepingWords) {
		return false
	}
	if !strings.Contains(name, "authori") {
		name = strings.ReplaceAll(name, "author", "")
	}
	return containsAny(name, credentialWords) || strings.HasSuffix(name, "key") || name == "sid" || name == "connectsid"
}

// credentialParam is CredentialName for a query parameter.
func credentialParam(name string) bool {
	switch fold(name) {
	case "sig", "code", "pass", "appid":
		return true
	}
	return CredentialName(name)
}

// harmlessName reports whether a header of this name says where or how to act,
// rather than who is acting.
func harmlessName(name string) bool {
	name = fold(name)
	return strings.HasSuffix(name, "id") || containsAny(name, harmlessWords) || containsAny(name, bookkeepingWords)
}

// tokenLike reports whether a value looks generated: one long word with both
// letters and digits.
func tokenLike(value string) bool {
	return len(value) >= 16 && !strings.ContainsAny(value, " ,:") &&
		strings.ContainsAny(value, "0123456789") &&
		strings.ContainsFunc(value, func(r rune) bool { return r > '9' && alphanumeric(r) })
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case 'A' <= r && r <= 'Z':
			return r + 'a' - 'A'
		case alphanumeric(r):
			return r
		}
		return -1
	}, name)
}

func alphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func containsAny(s string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

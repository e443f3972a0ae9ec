package openapi

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skein-mcp/skein/graph"
)

// Names are compared as lower-case words joined by spaces.
var (
	// credentialNames are credentials wherever they appear.
	credentialNames = []string{
		"access token", "refresh token", "auth token", "bearer token", "api token", "id token",
		"client secret", "api secret", "secret key", "secret access key", "private key",
	}

	// vagueNames are credentials where the path and the result both suggest it.
	vagueNames = []string{"token", "secret", "password", "credential", "api key", "apikey", "access key", "jwt"}

	// harmless are the words that make a token something else, such as a place
	// in a list.
	harmless = []string{
		"page", "next", "prev", "previous", "continuation", "pagination", "paging", "cursor", "sync", "skip",
		"delta", "start", "resume", "change", "idempotency", "client request", "concurrency", "has", "is",
		"hashed", "masked", "purchase",
	}
)

// credentialHandedOut says what suggests that a read returns a credential, or
// returns nothing.
func credentialHandedOut(op *graph.Operation) string {
	if op.Effect != graph.Read || strings.HasPrefix(op.Origin, "HEAD ") {
		return ""
	}
	last := ""
	if segments := literalSegments(op.Path); len(segments) > 0 {
		last = segments[len(segments)-1]
	}
	about := words(last)
	pathSuggests := namesCredential(strings.TrimSuffix(about, "s"), vagueNames, credentialNames)
	result := op.Result
	for result.Of != nil {
		result = result.Of
	}
	for _, f := range result.Fields {
		if f.Type != graph.String {
			continue
		}
		if name := words(f.Name); namesCredential(name, credentialNames) || pathSuggests && namesCredential(name, vagueNames) {
			return "the field " + f.Name
		}
	}
	isOpaque := op.Result == graph.JSON || op.Result == graph.String
	isOne := !strings.HasSuffix(about, "s") || strings.HasSuffix(about, "credentials")
	if pathSuggests && isOpaque && isOne && strings.HasSuffix(strings.TrimSuffix(op.Path, "/"), last) {
		return "its path ends in " + last
	}
	return ""
}

// namesCredential reports whether name ends in one of the names of the lists.
func namesCredential(name string, lists ...[]string) bool {
	for _, list := range lists {
		for _, known := range list {
			if rest, ok := strings.CutSuffix(name, known); ok && (rest == "" || strings.HasSuffix(rest, " ")) {
				return !slices.ContainsFunc(harmless, func(word string) bool { return strings.Contains(" "+rest, " "+word+" ") })
			}
		}
	}
	return false
}

// words turns "nextPage_token" into "next page token".
func words(name string) string {
	out := make([]byte, 0, len(name)+4)
	previous := ' '
	for _, r := range name {
		if !isWordRune(r) || r > unicode.MaxASCII {
			previous = ' '
			continue
		}
		if len(out) > 0 && (previous == ' ' || unicode.IsUpper(r) && !unicode.IsUpper(previous)) {
			out = append(out, ' ')
		}
		out, previous = append(out, byte(unicode.ToLower(r))), r
	}
	return string(out)
}

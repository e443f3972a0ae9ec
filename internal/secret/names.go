package secret

import (
	"slices"
	"strings"
	"sync"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

var roles = sync.OnceValue(func() map[string]role {
	all := map[string]role{}
	for r, words := range vocabulary() {
		for word := range strings.FieldsSeq(words) {
			all[word] |= r
		}
	}
	return all
})

// A class is what a name says of its value.
type class uint8

const (
	// unknown is any name that says nothing.
	unknown class = iota

	// An identifier is no secret anywhere. A harmless name, such as created_at, is
	// none except among the keys of a secret's own data.
	identifier
	harmless

	// An envelope, such as items, holds more of whatever its parent is about.
	envelope

	// A vague name, such as value or key, is the secret of a record that is about one.
	vague

	// A header, such as authorization, is a secret as the key of a map. As a declared
	// field it is more often a record's id.
	header

	// The text of these three is a secret. They differ in what else is: see [Place].
	token
	password
	credential
)

func (c class) isSecret() bool { return c >= token }

// longestName bounds the end of a name that is read, since a key may be any text.
const longestName = 96

// classify reads a name from its end, since that is where English puts the noun:
// token_count is a count, and access_token a token.
func classify(name string) class {
	name = name[max(0, len(name)-longestName):]
	rest, last := lastWord(name)
	if last == 0 {
		return unknown
	}
	if c := secretClass(rest, last); c != unknown {
		return c
	}
	switch {
	case last&idWord != 0:
		return identifier
	case last&vagueWord != 0 && isDenied(rest), last&harmlessWord != 0:
		return harmless
	case last&(keyWord|hashWord) != 0, last&vagueWord != 0 && (!hasLetters(rest) || lastRole(rest)&(vagueWord|formWord) != 0):
		// A qualifier makes most of these words precise, as in country_code.
		return vague
	case last&envelopeWord != 0:
		return envelope
	}
	return unknown
}

// secretClass classifies a name, given as the role of its last word and the rest, if
// that names a secret in some form.
func secretClass(rest string, last role) class {
	hashed, hasForm := false, false
	for {
		c := headClass(rest, last, hashed)
		switch {
		case c != unknown && isDenied(rest), c == token && isOtherToken(rest):
			return harmless
		case c == header && hasForm:
			// An authorization may be a record, but an authorization_header is not.
			return token
		case c != unknown:
			return c
		case last&(formWord|hashWord) == 0:
			return unknown
		}
		hashed, hasForm = hashed || last&hashWord != 0, true
		rest, last = lastWord(rest)
	}
}

func headClass(rest string, last role, hashed bool) class {
	after := func(word, before role) bool { return last&word != 0 && lastRole(rest)&before != 0 }
	switch {
	case last&passwordWord != 0, after(passWord, beforePass), last&passWord != 0 && hashed:
		return password
	case last&credentialWord != 0, after(keyWord, beforeKey), after(codeWord, beforeCode), after(stringWord, beforeString):
		return credential
	case last&tokenWord != 0, after(tokensWord, beforeKey):
		return token
	case last&headerWord != 0:
		return header
	}
	return unknown
}

// isDenied reports whether what stands before a secret's name makes it something else.
func isDenied(before string) bool {
	for distance := 0; hasLetters(before); distance++ {
		var r role
		before, r = lastWord(before)
		if r&deniesSecret != 0 && distance < 2 || r&questionWord != 0 && !hasLetters(before) {
			return true
		}
	}
	return false
}

// isOtherToken reports whether what stands before "token" makes it a place in a list, a
// version, a coin or the like.
func isOtherToken(before string) bool {
	const proves = credentialWord | passwordWord | beforeKey
	if lastRole(before)&proves != 0 {
		// As in next_access_token.
		return false
	}
	isPhrase := strings.HasSuffix(before, " ")
	return isPhrase || anyWord(before, deniesToken) || strings.HasSuffix(strings.ToLower(before), "page")
}

// topic classifies what a type, a table or an operation is about, as far as that is a
// secret: ApiKeyResponse, access_tokens, getSecretValue.
func topic(name string) class {
	name = name[max(0, len(name)-longestName):]
	for name != "" {
		if c := classify(singular(name)); c.isSecret() {
			return c
		}
		rest, last := lastWord(name)
		if last&(wrapperWord|formWord) == 0 {
			break
		}
		name = rest
	}
	return unknown
}

// recordTopic is [topic] for a type or a table.
func recordTopic(name string) class {
	if c := topic(name); c != unknown || !anyWord(name, factorWord) {
		return c
	}
	return token
}

// singular is needed for tokens alone, which as a field is more often a count or
// the pieces of a text.
func singular(name string) string {
	name = strings.TrimRight(name, "_-./ ")
	if strings.HasSuffix(strings.ToLower(name), "tokens") {
		return name[:len(name)-1]
	}
	return name
}

// Named reports whether a name says by itself that its text is a secret.
func Named(name string) bool { return classify(name) >= header && !isWorkingDirectory(name) }

// IsEveryday reports whether a name, such as title or created_at, says that its value is
// nothing in which a secret is kept. A link may have a password in it.
func IsEveryday(name string) bool {
	c := classify(name)
	return c == identifier || c == harmless && lastRole(name)&linkWord == 0
}

// IsToken reports whether a name is that of a token, and would be masked as one.
func IsToken(name string) bool { return classify(name) == token }

// IsPageToken reports whether a name is that of a place in a list, or the like.
func IsPageToken(name string) bool {
	rest, last := lastWord(name)
	return last&tokenWord != 0 && isOtherToken(rest)
}

// IsExplained reports whether a field's description shows that it is not the secret that
// its name suggests, but a place in a list or a reference to a secret kept elsewhere.
func IsExplained(name, description string) bool {
	if description == "" {
		return false
	}
	switch classify(name) {
	case token:
		return aboutPaging().MatchString(description)
	case credential:
		return aboutReference().MatchString(description)
	}
	return false
}

var (
	aboutPaging    = lazy.Regexp(`(?i)paginat|\bpaging\b|continuation|\bcursor\b|idempoten|(next|previous|following|subsequent) (page|set|batch|group)\b`)
	aboutReference = lazy.Regexp(`(?i)^.{0,40}\b(reference to|resource name|resource id|ARN( of|\)))`)
)

// isWorkingDirectory picks out the shell's variable, which is spelt like a password.
func isWorkingDirectory(name string) bool { return name == "PWD" }

// IsLabel reports whether a field of this name may say that another is a secret, as
// name does in {"name": "DB_PASSWORD", "value": "…"}. IsPayload reports whether it
// may be that other.
func IsLabel(name string) bool { return lastRole(name)&(labelWord|flagWord) != 0 }

// IsPayload is described with [IsLabel].
func IsPayload(name string) bool { return lastRole(name)&payloadWord != 0 }

// IsEnvelope reports whether a field of this name holds more of what its parent is about.
func IsEnvelope(name string) bool { return lastRole(name)&(envelopeWord|payloadWord) != 0 }

// IsQuery reports whether an argument of this name filters, sorts or groups.
func IsQuery(name string) bool { return lastRole(name)&queryWord != 0 }

// IsFieldReference reports whether a member of a filter or an order that has this name
// says which field is meant, as in {field: "name", direction: "asc"}.
func IsFieldReference(name string) bool { return lastRole(name)&referenceWord != 0 }

// IsTopic reports whether a type of this name is a credential, as ApiKey is.
func IsTopic(name string) bool { return recordTopic(name) != unknown }

// WithoutOperator returns the field that a name such as password_starts_with or
// PASSWORD_DESC tests, which is the name itself if it ends in no operator.
func WithoutOperator(name string) string {
	for {
		rest, last := lastWord(name)
		if last&operatorWord == 0 || !hasLetters(rest) {
			return strings.Trim(name, "_-.[] ")
		}
		name = rest
	}
}

// Patterns returns patterns for SQL's LIKE, in lower case. Any text in which something
// would be masked matches one, so a database can pass over the rest.
func Patterns() []string {
	stems := []string{"pass", "pw", "pin", "key", "code", "conn", "auth", "$%$", "/%@"}
	words := vocabulary()
	for word := range strings.FieldsSeq(words[credentialWord] + " " + words[tokenWord] + " " + words[headerWord] + " " + words[flagWord]) {
		if !slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(word, stem) }) {
			stems = append(stems, word)
		}
	}
	for i, stem := range stems {
		stems[i] = "%" + stem + "%"
	}
	return stems
}

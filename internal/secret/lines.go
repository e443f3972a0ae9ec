package secret

import (
	"bytes"
	"slices"
)

// inLine adds the secrets of a value that is one line for a machine to read: a URL's query,
// a connection string, NAME=value or a header. Longer texts are prose or code.
func inLine(spans []span, line []byte) []span {
	if bytes.IndexByte(line, '\n') >= 0 {
		return spans
	}
	name, value, _ := bytes.Cut(line, []byte(": "))
	if len(value) > 0 && isSecretHeader(name) && !isPlaceholder(value) {
		return append(spans, span{len(line) - len(value), len(line)})
	}
	separators := "?&;#"
	if bytes.Count(line, []byte("=")) > bytes.Count(line, []byte(" ")) && bytes.IndexByte(line, ';') < 0 {
		// Every word is a setting, as in "host=db password=x".
		separators += " "
	}
	for start := 0; start < len(line); {
		end := len(line)
		if i := bytes.IndexAny(line[start:], separators); i >= 0 {
			end = start + i
		}
		name, value, _ := bytes.Cut(line[start:end], []byte("="))
		valueStart := end - len(value)
		switch {
		case len(value) == 0 || !isSecretName(bytes.TrimLeft(name, " ")) || isPlaceholder(value) || isKeyword(value):
		case start == 0 && isVariableName(name):
			// A variable's value is all the rest, whatever it holds.
			return append(spans, span{valueStart, len(line)})
		case start == 0 || line[start-1] == ';':
			spans = append(spans, span{valueStart, end})
		default:
			// A URL ends at a space.
			word, _, _ := bytes.Cut(value, []byte(" "))
			spans = append(spans, span{valueStart, valueStart + max(len(word), 1)})
		}
		start = end + 1
	}
	return spans
}

// isSecretName reports whether a text is one name, and that of a secret.
func isSecretName(text []byte) bool {
	isOneName := len(text) <= longestName && !slices.ContainsFunc(text, func(c byte) bool { return !isNameByte(c) && c != '.' })
	return isOneName && Named(string(text))
}

// isSecretHeader tells "Authorization" and "X-Api-Key" from the "Password" of a title.
func isSecretHeader(name []byte) bool {
	return isSecretName(name) && (classify(string(name)) == header || bytes.IndexByte(name, '-') > 0)
}

func isVariableName(name []byte) bool { return !slices.ContainsFunc(name, isLower) }

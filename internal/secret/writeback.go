package secret

import (
	"bytes"
	"encoding/base64"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

var (
	// withinText matches the marker where masking puts it in a longer text, and not where
	// a sentence has it as a word.
	withinText = lazy.Regexp(`(?m)(^|["'=:>/])[ \t]*\[redacted\]($|[\s"'\\@<&,;:}#])`)

	// withinProse matches the fewer places where it is put in what people write, who
	// also paste logs that they have scrubbed.
	withinProse = lazy.Regexp(`(?m)^\[redacted\]$|[:/]\[redacted\]@|"\[redacted\]"|[?&;][\w.-]+=\[redacted\]`)
)

// WritesBack reports whether an argument has the marker where a secret was, so that to
// store it would destroy that secret. The argument must be valid JSON.
func WritesBack(name string, value []byte) bool {
	for i := 0; i < len(value); {
		if value[i] != '"' {
			i++
			continue
		}
		end := jsonscan.Value(value, i)
		text := jsonscan.Unquote(value[i:end])
		i = jsonscan.Space(value, end)
		if jsonscan.Peek(value, i) == ':' {
			name = string(text)
		} else if holdsMarker(name, text) {
			return true
		}
	}
	return false
}

func holdsMarker(name string, text []byte) bool {
	// An API may take a file in base64, which the caller made from a masked text.
	if decoded, err := base64.StdEncoding.AppendDecode(nil, text); err == nil {
		text = decoded
	}
	switch {
	case !bytes.Contains(text, []byte(Marker)):
		return false
	case lastRole(name)&proseWord != 0:
		// A moderator may well put the word in place of a comment's body.
		return string(text) != Marker && withinProse().Match(text)
	}
	return withinText().Match(text)
}

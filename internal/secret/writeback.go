package secret

import (
	"bytes"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// withinText matches the marker where masking puts it in a longer text, and not where
// a sentence has it as a word.
var withinText = lazy.Regexp(`(?m)(^|["'=:>])[ \t]*\[redacted\]($|[\s"'\\@<&,;:}])`)

// WritesBack reports whether an argument has the marker where a secret was, so that to
// store it would destroy that secret. The argument must be valid JSON.
func WritesBack(name string, value []byte) bool {
	if !bytes.Contains(value, []byte(Marker)) {
		return false
	}
	for i := 0; i < len(value); {
		if value[i] != '"' {
			i++
			continue
		}
		end := jsonscan.Value(value, i)
		text := jsonscan.Unquote(value[i:end])
		switch i = jsonscan.Space(value, end); {
		case jsonscan.Peek(value, i) == ':':
			name = string(text)
		case string(text) == Marker:
			// A moderator may well put the word in place of a comment's body.
			if !isProse(name) {
				return true
			}
		case withinText().Match(text):
			return true
		}
	}
	return false
}

func isProse(name string) bool { return lastRole(name)&proseWord != 0 }

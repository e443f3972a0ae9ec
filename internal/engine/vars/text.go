package vars

import (
	"cmp"
	"strings"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

var placeholder = lazy.Regexp(`\$\{([^{}]*)\}`)

// Placeholders returns what a string has between ${ and }.
func Placeholders(text string) (names []string) {
	if !strings.Contains(text, "${") {
		return nil
	}
	for _, match := range placeholder().FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// Expand returns text with each ${name} replaced by that variable's text, passed through
// escape. In a rehearsal, one that is still to be set stays as it is written.
func (v *Values) Expand(text string, escape func(string) string) (string, *diag.Error) {
	const longest = 16 << 20
	var failure *diag.Error
	size := 0
	expanded := placeholder().ReplaceAllStringFunc(text, func(written string) string {
		name := written[len("${") : len(written)-len("}")]
		value, err := v.textOf(name)
		if size += len(value); size > longest {
			err = diag.New(code.TooLarge, nil, "A string would pass %s with $%s in it.", diag.Size(longest), name).WithHint("Insert less.")
		}
		if failure = cmp.Or(failure, err); failure != nil || value == nil {
			return written
		}
		return escape(string(jsonscan.Unquote(value)))
	})
	return expanded, failure
}

// textOf returns the JSON scalar that a variable has for use in a string.
func (v *Values) textOf(name string) (value []byte, err *diag.Error) {
	if v.IsLate(name) {
		value, err = v.Late(name, true)
	} else if value = v.Given(name); jsonscan.IsNull(value) {
		err = diag.New(code.BadArgument, nil, "$%s has no value to put in a string.", name).WithHint("Give it in variables.")
	}
	if first := jsonscan.Peek(value, 0); first == '{' || first == '[' {
		err = diag.New(code.BadArgument, nil, "$%s is a list or an object, so it cannot be put in a string.", name).
			WithHint("Export one scalar, or take it from each item with @each.")
	}
	return value, err
}

// AsIs is the escape for text that needs none.
func AsIs(text string) string { return text }

var patternEscapes = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// InPattern is the escape for text within a pattern of like.
func InPattern(text string) string { return patternEscapes.Replace(text) }

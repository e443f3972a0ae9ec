package clientconfig

import (
	"cmp"
	"regexp"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// references says how a client's file refers to a variable in an argument.
type references struct {
	example string

	// pattern matches one. Its first group is a default that is written out, if any.
	pattern func() *regexp.Regexp
}

var (
	shellReferences  = references{"${NAME}", lazy.Regexp(`\$\{[A-Za-z_]\w*(?::-([^{}]*))?\}`)}
	cursorReferences = references{"${env:NAME}", lazy.Regexp(`\$\{env:[A-Za-z_]\w*()\}`)}
	vscodeReferences = references{"${env:NAME}", lazy.Regexp(`\$\{(?:env|input):[\w.-]+()\}`)}
)

// Reference returns an example of a variable that the client fills into an
// argument, or "" if it fills in none.
func (c Client) Reference() string { return c.references.example }

// Fill returns an argument with each variable that the client would fill in
// replaced by its default, or else by filler.
func (c Client) Fill(argument, filler string) string {
	if c.references.pattern == nil {
		return argument
	}
	pattern := c.references.pattern()
	return pattern.ReplaceAllStringFunc(argument, func(reference string) string {
		return cmp.Or(pattern.FindStringSubmatch(reference)[1], filler)
	})
}

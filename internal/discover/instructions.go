package discover

import (
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/prose"
)

// Instructed returns a description followed by the operator's instructions. Either may be empty.
func Instructed(description, instructions string) string {
	if instructions == "" {
		return description
	}
	return strings.TrimSpace(description + " [Instructions: " + prose.OneLine(instructions) + "]")
}

// instructedDomains holds the domains whose instructions one answer has given.
type instructedDomains map[*schema.Domain]bool

// lines returns a comment for each of d and the domains around it that has instructions
// not yet given. A model that goes straight to an operation would not see them otherwise.
func (given instructedDomains) lines(d *schema.Domain) string {
	if d.Parent == nil || given[d] {
		return ""
	}
	return given.lines(d.Parent) + instructionsLine(d.Address, d.Instructions)
}

// add notes that the lines of d have been given.
func (given instructedDomains) add(d *schema.Domain) {
	for ; d != nil; d = d.Parent {
		given[d] = true
	}
}

func instructionsLine(subject, instructions string) string {
	if instructions == "" {
		return ""
	}
	return "# Instructions for " + subject + ": " + prose.OneLine(instructions) + "\n"
}

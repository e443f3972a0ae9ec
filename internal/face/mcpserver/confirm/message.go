package confirm

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/skein-mcp/skein/internal/text/clip"
)

// MostBytes bounds a message. Nothing is left out to make one fit.
const MostBytes = 64 << 10

// longCall is the length at which one call could push the next out of sight.
const longCall = 400

// Message returns the question about some calls, or false if it would be over
// [MostBytes].
//
// A model wrote much of each call. So each takes exactly one numbered line of a
// fenced block, where it can neither pass for our words nor be taken for markup.
func Message(calls []string) (string, bool) {
	var b strings.Builder
	if len(calls) == 1 {
		b.WriteString("Allow this call? It may delete or overwrite data.\n")
	} else {
		fmt.Fprintf(&b, "Allow these %d calls? They may delete or overwrite data.\n", len(calls))
	}
	if len(calls) > 1 && slices.ContainsFunc(calls, func(call string) bool { return len(call) > longCall }) {
		writeBlock(&b, calls, clip.Excerpt[string])
		b.WriteString("In full:\n")
	}
	writeBlock(&b, calls, func(call string) string { return call })
	b.WriteString("Nothing is sent unless you accept.")
	return b.String(), b.Len() <= MostBytes
}

func writeBlock(b *strings.Builder, calls []string, cut func(string) string) {
	b.WriteString("```\n")
	for i, call := range calls {
		fmt.Fprintf(b, "%d. ", i+1)
		writeVisibly(b, cut(call))
		b.WriteByte('\n')
	}
	b.WriteString("```\n")
}

// writeVisibly writes as JSON's escapes whatever would not be seen, or would move
// or cover other text. That includes repeated spaces, which can fake a new line
// where text wraps, and piled-up accents.
func writeVisibly(b *strings.Builder, text string) {
	const mostMarks, brailleBlank = 3, '\u2800'
	marks, last := 0, ' '
	for _, r := range text {
		marks++
		if !unicode.IsMark(r) {
			marks = 0
		}
		switch {
		case b.Len() > MostBytes:
			return
		case !unicode.IsPrint(r), r == brailleBlank, r == last && (r == ' ' || r == '`'), marks > mostMarks,
			unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector):
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(b, `\u%04x`, unit)
			}
		default:
			b.WriteRune(r)
		}
		last = r
	}
}

package discover

import (
	"cmp"
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/prose"
)

// AboutField returns a field's description cut to limit bytes, followed by its rules
// cut to rulesLimit. A description that only repeats the name is dropped. The operator's
// instructions for an operation or a domain are never cut.
func AboutField(f *schema.Field, limit, rulesLimit int) string {
	if f.Operation != nil {
		return Instructed(AboutOperation(f.Operation, limit), f.Operation.Instructions)
	}
	description, instructions := strings.TrimSuffix(f.Description, f.Rules), ""
	if d := f.Type.Domain; d != nil {
		description, instructions = d.Description, d.Instructions
	}
	text := schema.WithOriginal(f.Wire, prose.Brief(description, limit))
	if strings.EqualFold(separators.Replace(text), separators.Replace(f.Name)) {
		text = ""
	}
	if rules := prose.OneLine(f.Rules); rules != "" && rulesLimit > 0 {
		text = strings.TrimSpace(text + " " + clip.To(rules, rulesLimit))
	}
	return Instructed(text, instructions)
}

var separators = strings.NewReplacer(" ", "", "_", "", ".", "", "-", "")

// Summary returns one line on what an operation does.
func Summary(op *schema.Operation, limit int) string {
	return schema.WithOriginal(op.Def.Name, prose.Brief(cmp.Or(op.Def.Summary, op.Def.Description), limit))
}

// AboutOperation returns an operation's summary, and as much of its description as
// the limit leaves room for.
func AboutOperation(op *schema.Operation, limit int) string {
	return schema.WithOriginal(op.Def.Name, summaryAndMore(op, limit))
}

func summaryAndMore(op *schema.Operation, limit int) string {
	const worthStarting = 40
	summary := prose.Brief(op.Def.Summary, limit)
	if summary == "" {
		return prose.Brief(op.Def.Description, limit)
	}
	if room := limit - len(summary); room >= worthStarting {
		if rest := prose.Brief(op.Def.Description, room); rest != "" {
			return strings.TrimSuffix(summary, ".") + ". " + rest
		}
	}
	return summary
}

package engine

import (
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/secret"
)

// maskedNote is said once in a response that has a masked value.
const maskedNote = "Secret values are masked. " + secret.Remedy

// maskSayings masks the secrets in what a source says beside its data. The data itself
// is masked as it is projected, so that only what is selected costs anything.
func maskSayings(op *schema.Operation, result *graph.Result) {
	if result.Err == nil && result.Partial == nil && result.Notes == "" || op.Place().IsShown() {
		return
	}
	masked := func(from *graph.Error) *graph.Error {
		err := *from
		err.Message = maskMessage(op, err.Code, err.Message)
		return &err
	}
	if result.Err != nil {
		result.Err = masked(result.Err)
	}
	partial := make([]*graph.Error, len(result.Partial))
	for i, err := range result.Partial {
		partial[i] = masked(err)
	}
	result.Partial, result.Notes = partial, secret.MaskMessage(result.Notes, op.SecretFields())
}

// maskMessage masks the message of an error about a reply to op.
func maskMessage(op *schema.Operation, errorCode, message string) string {
	place := op.Place()
	if place.IsShown() {
		return message
	}
	if errorCode == code.BadReply && (place.HidesText() || schema.IsCredential(op.Field.Type)) {
		// What follows the colon is the start of a reply that is a secret throughout.
		message, _, _ = strings.Cut(message, ": ")
	}
	return secret.MaskMessage(message, op.SecretFields())
}

// badReply returns the error for a reply that cannot be used, with its start.
func (e *Engine) badReply(op *schema.Operation, problem string, data []byte) *diag.Error {
	const read = 4 << 10
	start := strings.Join(strings.Fields(diag.ClipTo(data, read)), " ")
	message := maskMessage(op, code.BadReply, problem+": "+start)
	return e.conceal(op, diag.New(code.BadReply, nil, "%s", diag.ClipTo(message, len(problem)+len(": ")+diag.Excerpt)))
}

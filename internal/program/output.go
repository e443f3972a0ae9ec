package program

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// data returns what a program printed as the call's result, and a remark on it.
func (e *executor) data(ctx context.Context, in *invocation, stdout []byte) (data []byte, remark string, err *graph.Error) {
	text, prose := withoutEscapes(stdout), []byte(nil)
	if in.json != nil {
		data, prose = readJSON(bytes.TrimPrefix(text, []byte("\uFEFF")), in.json.Lines, in.op.Result.Kind == graph.List)
	}
	switch {
	case data != nil:
		data, err = rekey(e.secrets.JSON(data), in.call.Selection, e.env.MaxReplyBytes)
		return data, e.tail(prose), err
	case in.op.Result != graph.String && in.op.Result != graph.JSON:
		return nil, "", &graph.Error{Code: code.BadReply, Message: "the command " + in.op.Origin + " did not print JSON", Quote: e.tail(text),
			Hint: "Leave out arguments that change the format. The operator can check what " + e.terms.Place + " says of its JSON."}
	case utf8.Valid(stdout) && bytes.IndexByte(stdout, 0) < 0:
		return diag.AppendString(nil, e.secrets.Text(string(text))), "", nil
	case e.env.Files == nil:
		return nil, "", &graph.Error{Code: code.NotSaved, Message: "the output is not text, and this server saves no files", Hint: "Have the program write to a file."}
	}
	file := graph.File{MediaType: http.DetectContentType(stdout), Content: []byte(e.secrets.Text(string(stdout)))}
	if strings.HasPrefix(file.MediaType, "text/") {
		file.MediaType = "application/octet-stream"
	}
	uri, err := e.env.Files.Save(ctx, file, in.call.Effect)
	return diag.AppendString(nil, uri), fmt.Sprintf("The output is not UTF-8 text, so its %d bytes are saved at the URI given.", len(file.Content)), err
}

// readJSON returns the JSON in a program's output, or nil, and the lines beside it.
// Several values make a list, and so do any if lines is set.
func readJSON(text []byte, lines, wantList bool) (data, prose []byte) {
	var values [][]byte
	// A value may fail far from where it starts. After enough of those, each must fit
	// its line, so that the time stays linear.
	const mostFailures = 64
	failures := 0
	var line []byte
	for at, lineEnd := jsonscan.Space(text, 0), 0; at < len(text); at = jsonscan.Space(text, at) {
		if at >= lineEnd {
			line, _, _ = bytes.Cut(text[at:], []byte("\n"))
			lineEnd = at + len(line)
		}
		within, opens := text, text[at] == '{' || text[at] == '['
		if failures >= mostFailures {
			within = text[:lineEnd]
		}
		if opens || lines || prose == nil {
			end := jsonscan.Value(within, at)
			if end != jsonscan.Bad && endsValue(text[end:], opens) {
				values, at = append(values, text[at:end]), end
				continue
			}
		}
		if opens {
			failures++
			if !lines && len(bytes.TrimSpace(line)) == 1 {
				return nil, nil // the lines of a broken document are not values
			}
		}
		prose = append(append(prose, text[at:lineEnd]...), '\n')
		at = lineEnd
	}
	// A number among lines of text is more of the text.
	if prose != nil && !slices.ContainsFunc(values, func(v []byte) bool { return v[0] == '{' || v[0] == '[' }) {
		return nil, nil
	}
	switch {
	case len(values) == 1 && (!lines || wantList && values[0][0] == '['):
		return values[0], prose
	case len(values) == 0 && !lines && !wantList:
		return []byte("null"), nil
	}
	return jsonscan.Array(values), prose
}

// endsValue reports whether rest can follow a value, which it cannot in "[1] done".
func endsValue(rest []byte, bracketed bool) bool {
	rest = bytes.TrimLeft(rest, " \t\r")
	return len(rest) == 0 || rest[0] == '\n' || bracketed && (rest[0] == '{' || rest[0] == '[')
}

// escapes matches a terminal's control sequences, its strings, and its short escapes.
var escapes = lazy.Regexp(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])?`)

func withoutEscapes(text []byte) []byte {
	if bytes.IndexByte(text, 0x1b) < 0 {
		return text
	}
	return escapes().ReplaceAll(text, nil)
}

// tail returns the end of what a program said, as a terminal would have left it.
func (p *program) tail(said []byte) string {
	const most, read = 2000, 64 << 10
	if len(said) == 0 {
		return ""
	}
	if len(said) > read {
		// The line that is cut may hold the end of a secret.
		said = said[len(said)-read:]
		said = said[bytes.IndexByte(said[:read/2], '\n')+1:]
	}
	var lines []string
	for line := range strings.Lines(p.secrets.Text(string(withoutEscapes(said)))) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		lines = append(lines, strings.Map(printable, line[strings.LastIndexByte(line, '\r')+1:]))
	}
	text := joinLines(lines...)
	if len(text) <= most {
		return text
	}
	text = text[len(text)-most:]
	if i := strings.IndexByte(text, '\n'); i >= 0 && i < most/4 {
		text = text[i:]
	}
	return "…" + strings.ToValidUTF8(text, "")
}

func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return -1
	}
	return r
}

// joinLines joins the lines that are not empty.
func joinLines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

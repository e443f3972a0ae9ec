package engine

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
)

// An aside is what a call's result has beside its data.
type aside struct {
	header http.Header
	notes  string
}

func asideOf(result *graph.Result) aside { return aside{result.Header, result.Notes} }

// appendExtensions appends a response's extensions, if it has any. Most are
// objects keyed by the paths that they are about.
func appendExtensions(out []byte, tasks []task) []byte {
	var counts, more, headers, notes []byte
	masked := false
	for i := range tasks {
		t := &tasks[i]
		masked = masked || t.Masked
		for _, note := range t.Counts {
			counts = append(appendKey(counts, note.Path), note.Count...)
		}
		for _, note := range t.More {
			var members []byte
			if note.More.Total > 0 {
				members = strconv.AppendInt(appendKey(members, "total"), int64(note.More.Total), 10)
			}
			hint := note.More.Hint
			if note.Lists > 1 {
				hint += " So it is for " + strconv.Itoa(note.Lists) + " lists at this field."
			}
			members = diag.AppendString(appendKey(members, "hint"), hint)
			more = appendObject(appendKey(more, note.Path), members)
		}
		if t.notes != "" {
			notes = diag.AppendString(appendKey(notes, diag.PathString(t.Path)), t.notes)
		}
		if t.WantHeader {
			var members []byte
			for _, name := range slices.Sorted(maps.Keys(t.header)) {
				members = diag.AppendString(appendKey(members, strings.ToLower(name)), strings.Join(t.header[name], ", "))
			}
			headers = appendObject(appendKey(headers, diag.PathString(t.Path)), members)
		}
	}
	var all []byte
	for i, members := range [...][]byte{counts, more, headers, notes} {
		if members != nil {
			all = appendObject(appendKey(all, [...]string{"counts", "more", "headers", "notes"}[i]), members)
		}
	}
	if masked {
		all = diag.AppendString(appendKey(all, "masked"), maskedNote)
	}
	if all == nil {
		return out
	}
	return appendObject(append(out, `,"extensions":`...), all)
}

// appendKey starts another of an object's members.
func appendKey(members []byte, key string) []byte {
	if len(members) > 0 {
		members = append(members, ',')
	}
	return append(diag.AppendString(members, key), ':')
}

func appendObject(out, members []byte) []byte {
	return append(append(append(out, '{'), members...), '}')
}

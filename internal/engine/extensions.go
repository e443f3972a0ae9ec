package engine

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/secret"
)

// appendExtensions appends a response's extensions, if it has any. Most are
// objects keyed by the paths that they are about.
func (r *run) appendExtensions(out []byte) []byte {
	var counts, more, headers, notes jsonscan.Object
	masked := false
	for i := range r.tasks {
		t := &r.tasks[i]
		masked = masked || t.Masked
		for _, note := range t.Counts {
			counts.Add(note.Path, note.Count)
		}
		for _, note := range t.More {
			more.AddObject(note.Path, describeMore(note))
		}
		if t.notes != "" {
			notes.AddText(diag.PathString(t.Path), t.notes)
		}
		if t.WantHeader {
			headers.Add(diag.PathString(t.Path), headerJSON(t.header))
		}
	}
	var all jsonscan.Object
	all.AddObject("counts", counts)
	all.AddObject("more", more)
	all.AddObject("headers", headers)
	all.AddObject("notes", notes)
	if masked {
		all.AddText("masked", "Secret values are masked. "+r.Names.In(secret.Remedy))
	}
	if all.IsEmpty() {
		return out
	}
	return append(append(out, `,"extensions":`...), all.JSON()...)
}

func describeMore(note project.Note) (more jsonscan.Object) {
	if note.More.Total > 0 {
		more.Add("total", []byte(strconv.Itoa(note.More.Total)))
	}
	hint := note.More.Hint
	if note.Lists > 1 {
		hint += " So it is for " + strconv.Itoa(note.Lists) + " lists at this field."
	}
	more.AddText("hint", hint)
	return more
}

func headerJSON(header http.Header) []byte {
	var object jsonscan.Object
	for _, name := range slices.Sorted(maps.Keys(header)) {
		object.AddText(strings.ToLower(name), strings.Join(header[name], ", "))
	}
	return object.JSON()
}

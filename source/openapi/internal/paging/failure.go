package paging

import (
	"net/http"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// Refused returns the page that stands for a failure with some status, and its value. The
// page is nil unless that is the end of the list or there is another way to ask.
func (r *Request) Refused(status int) (page *graph.Page, data []byte) {
	isAbsent := status == http.StatusNotFound || status == http.StatusRequestedRangeNotSatisfiable
	isInvalid := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
	var s *step
	switch {
	case r.at.Fallback != nil && status != http.StatusTooManyRequests:
		// Servers have many ways to refuse, and the other request will show any other cause.
		s = r.fallBack()
	case r.isFirst(), !isAbsent && !isInvalid:
		return nil, nil
	case r.at.Probe == forUnit && isAbsent: // An offset of items would have had some.
		s = (&pageReader{Request: r}).afterShift()
	case r.at.Probe == forUnit, r.at.Probe == forRepeat, r.at.Probe == forEnd:
		r.at.Beyond = marks{}.print(false)
		s = r.detour(*r.at.Resume)
	case r.at.More == graph.PossiblyMore, r.at.More == graph.LikelyMore && isAbsent:
		// The page was only a guess. After a full one, though, 400 may be a limit on depth.
		s = endOfList()
	default:
		return nil, nil
	}
	if s.to != nil && (!r.isFirst() || r.at.Longest > 0) {
		data = withMember(nil, r.at.Items, emptyList(r.at.Grouped))
	}
	return r.page(s, &r.at), data
}

func (r *Request) fallBack() *step {
	r.at.FellBack = true
	return r.detour(*r.at.Fallback)
}

func emptyList(isGrouped bool) []byte {
	if isGrouped {
		return []byte("{}")
	}
	return []byte("[]")
}

// An outcome is what a reply's own members say of its success.
type outcome struct {
	// isDenied is for "ok": false, and hasError for an error or a status that names one.
	isDenied, hasError bool

	// hash covers each member that could tell of a failure, and is zero if there is none.
	hash uint32
}

func (o *outcome) note(name, value []byte) {
	says := outcomeMembers[string(name)]
	if says == noOutcome {
		return
	}
	text := strings.ToLower(string(jsonscan.Unquote(value)))
	isBlank := isBlank(value) || text == "[]"
	switch says {
	case succeeds:
		o.isDenied = o.isDenied || text == "false" || text == "0"
	case namesError:
		o.hasError = o.hasError || !isBlank && !slices.Contains([]string{"ok", "success", "none", "200"}, text)
	case namesStatus:
		status := numberOf(value).n
		isFailing := http.StatusBadRequest <= status && status < 600
		o.hasError = o.hasError || isFailing || slices.Contains([]string{"error", "fail", "failed", "failure"}, text)
	default:
	}
	if !isBlank && !isComposite(value) {
		o.hash += hash(value)
	}
}

// isFailure reports whether a reply with a successful status tells of a failure in place of its list.
func (r *pageReader) isFailure() bool {
	p, o := r.pager, r.outcome
	isPaged := p.hasPosition || p.size != nil || !r.isFirst()
	hasList := r.list.end > 0
	switch {
	case isPaged:
	case r.isRecord, !p.declaresList, hasList && !p.namesPage(r.list.path):
		return false // It may be the report of a check or a job that has failed.
	}
	if o.isDenied && isPaged || (o.isDenied || o.hasError) && r.list.length == 0 {
		return true
	}
	if hasList || r.isFirst() {
		return false
	}
	// An empty list may be left out, but then nothing else is in its place.
	isOtherValue := !jsonscan.IsNull(jsonscan.Get(r.data, r.at.Items...)) && !isBlank(r.data)
	return isOtherValue || o.hash != 0 && o.hash != r.at.Outcome
}

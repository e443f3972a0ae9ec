// Package effect tells from its words whether a GET changes something.
//
// Start with [Of]. HTTP says that a GET is safe, but many APIs delete, send and
// cancel with one. A missed write runs on a read-only server, while a read that is
// taken for a write costs one --mark-read, so a close call goes to the write.
package effect

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// An Operation is what a description says of a GET or a HEAD.
type Operation struct {
	// Name is the operationId, and Path the template with any query or fragment.
	Name, Path, Summary string

	// Actions are the values that are listed for a parameter which chooses what the
	// operation does: see [IsActionParameter].
	Actions []string
}

// A Sign is the word by which an operation changes something.
type Sign struct {
	// Place is "action", "name" or "path".
	Place, Word string
}

// String completes a sentence such as "it is a write, because".
func (s Sign) String() string { return "its " + s.Place + " says " + strconv.Quote(s.Word) }

// IsDestructive reports whether the word is one for removing or overwriting.
func (s Sign) IsDestructive() bool { return slices.Contains(destructive, s.Word) }

// Of returns the sign that op changes something, if it has one.
func Of(op Operation) (Sign, bool) {
	path, fixed := op.Path, ""
	if i := strings.IndexAny(path, "?#"); i >= 0 {
		path, fixed = path[:i], path[i+1:]
	}
	for _, action := range slices.Concat(op.Actions, fixedActions(fixed)) {
		if word := inAction(action); word != "" {
			return Sign{"action", word}, true
		}
	}
	e := evidence{name: phraseOf(op.Name), method: phraseOf(methodOf(op.Name)), segments: segmentsOf(path), summary: summaryOf(op.Summary)}
	if word := e.inName(); word != "" {
		return Sign{"name", word}, true
	}
	if word := e.inPath(); word != "" {
		return Sign{"path", word}, true
	}
	return e.confirmedBySummary()
}

// MayBeCommand reports whether a path's segment reads like an order, whatever the
// rest of its operation says.
func MayBeCommand(segment string) bool {
	words := phraseOf(segment)
	return (words.lead() >= leadingVerb || slices.Contains(issuing, words.first())) && !isPlural(words.last())
}

var actionParameters = strings.Fields(`act action cmd command do func function method op operation x-amz-target`)

// IsActionParameter reports whether a parameter's name is one by which an API that has
// a single path chooses what to do.
func IsActionParameter(name string) bool {
	return slices.ContainsFunc(actionParameters, func(known string) bool { return strings.EqualFold(name, known) })
}

// fixedActions returns what a path's own query or fragment asks for: the value in
// Action=DeleteUser, and the key in "delete" or "delete=true".
func fixedActions(fixed string) []string {
	var actions []string
	for pair := range strings.FieldsFuncSeq(fixed, func(r rune) bool { return r == '&' || r == '#' || r == '?' }) {
		key, value, hasValue := strings.Cut(pair, "=")
		isSwitch := !hasValue || value == "true" || value == "1"
		switch words := phraseOf(key); {
		case IsActionParameter(key) && !strings.Contains(value, "{"):
			if decoded, err := url.QueryUnescape(value); err == nil {
				actions = append(actions, decoded)
			}
		case isSwitch && len(words) == 1 && words.lead() == plainVerb:
			actions = append(actions, key)
		}
	}
	return actions
}

// inAction returns the verb of an action that changes something, or "". An action
// is an order, so a word that could be a noun is a verb here.
func inAction(action string) string {
	method := methodOf(action)
	words := phraseOf(method)
	if words.first() == "batch" || words.first() == "bulk" {
		words = words[1:]
	}
	// Actions that are spelled VerbNoun use more verbs than any list could hold.
	isVerbNoun := len(words) > 1 && 'A' <= method[0] && method[0] <= 'Z' && !strings.ContainsAny(method, "_- ")
	switch {
	case words.lead() >= leadingVerb:
		return words.first()
	case words.lead() == reading:
		return ""
	case isVerbNoun && (len(words) > 2 || words.lead() == nounOrVerb || !words.endsInReport()):
		return words.first()
	case words.has(reading), words.endsInReport():
		return ""
	case words.lead() == nounOrVerb:
		return words.first()
	default:
		return words.find(plainVerb)
	}
}

// methodOf drops what qualifies a name: "chat.delete" and "Chats_Delete" give "delete".
func methodOf(name string) string {
	name = name[strings.LastIndexAny(name, "./:")+1:]
	for i := len(name) - 2; i > 0; i-- {
		startsWord := name[i] == '_' && 'A' <= name[i+1] && name[i+1] <= 'Z'
		if !startsWord {
			continue
		}
		if lead := phraseOf(name[i+1:]).lead(); lead == reading || lead >= leadingVerb {
			return name[i+1:]
		}
	}
	return name
}

// A segment is a literal part of a path.
type segment struct {
	phrase

	// underItem reports that it follows a placeholder, and isMethod that it follows
	// a colon, as in /jobs/{id}:cancel.
	underItem, isMethod bool
}

var formats = strings.Fields(`action ashx asp aspx cgi do htm html json jsp php xml`)

// segmentsOf splits a path at slashes, dots and colons.
func segmentsOf(path string) []segment {
	var segments []segment
	var next segment
	for path != "" {
		end := strings.IndexAny(path, "/.:{(")
		if end < 0 {
			end = len(path)
		}
		if next.phrase = phraseOf(path[:end]); len(next.phrase) > 0 && !slices.Contains(formats, path[:end]) {
			segments, next = append(segments, next), segment{}
		}
		switch path = path[end:]; {
		case path == "":
		case path[0] == '{':
			_, path, _ = strings.Cut(path, "}")
			next.underItem = true
		case strings.HasPrefix(path, "/:"): // This is how some routers write a placeholder.
			_, path, _ = strings.Cut(path[1:], "/")
			next.underItem = true
		default:
			next.isMethod, path = path[0] == ':', path[1:]
		}
	}
	return segments
}

// evidence is the words of one operation. The method is the name without what qualifies it.
type evidence struct {
	name, method, summary phrase
	segments              []segment
}

// inName returns the verb by which the name changes something, or "".
func (e evidence) inName() string {
	word := ""
	switch {
	case e.method.lead() >= leadingVerb && !e.repeatsPath():
		word = e.method.first()
	case e.method.lead() == nounOrVerb && e.ordersTo(e.method.first()) && !e.allInPath(e.method[:1]):
		// The path of a read would have the word too, as /releases has for "releaseNotes".
		word = e.method.first()
	case !e.name.has(reading) && !e.method.endsInReport():
		word = e.method.find(plainVerb)
	}
	isBeyondDoubt := roles[word] == plainVerb && word == e.method.first() && !e.method.endsInReport()
	if word == "" || !isBeyondDoubt && e.summaryReads() {
		return ""
	}
	return word
}

// repeatsPath reports a name that a framework made of the path and a reading verb, as
// "reset_tokens_list" is of /reset-tokens. Its first word is then no verb.
func (e evidence) repeatsPath() bool {
	return len(e.method) > 2 && roles[e.method.last()] == reading && e.allInPath(e.method[:len(e.method)-1])
}

// inPath returns the verb by which the path changes something, or "".
func (e evidence) inPath() string {
	if len(e.segments) == 0 {
		return ""
	}
	last := e.segments[len(e.segments)-1]
	isAlone := len(last.phrase) == 1
	isTunnel := isAlone && last.underItem && slices.Contains(tunnels, last.first())
	if isTunnel && (e.method.lead() != reading || e.onlyRestatesRequest(e.method)) {
		return last.first()
	}
	word := ""
	switch lead := last.lead(); {
	case last.isAboutCommand():
	case lead == plainVerb, lead == leadingVerb && !isPlural(last.last()):
		word = last.first()
	case lead == nounOrVerb && (last.isMethod || isAlone && e.ordersTo(last.first())):
		word = last.first()
	case lead != report && lead != reading:
		word = e.earlierVerb()
	}
	if word == "" || e.nameReads() || e.summaryReads() {
		return ""
	}
	return word
}

// earlierVerb returns the verb of a path such as /delete/user/{id}, or "".
func (e evidence) earlierVerb() string {
	for _, s := range e.segments {
		if len(s.phrase) == 1 && s.lead() == plainVerb {
			return s.first()
		}
	}
	return ""
}

// ordersTo reports whether the name uses a word as a verb with an object, as
// "lockUser" does and "lockStatus" does not.
func (e evidence) ordersTo(verb string) bool {
	return len(e.method) > 1 && e.method.first() == verb && !e.method.has(reading) && !e.method.endsInReport()
}

// nameReads reports whether the name says that the operation only reads.
func (e evidence) nameReads() bool {
	verb := e.method.find(reading)
	return verb != "" && !e.onlyRestatesRequest(e.method)
}

// summaryOf returns the first words of a summary, with "Lists" as "list".
func summaryOf(summary string) phrase {
	const enough = 80
	words := phraseOf(summary[:min(len(summary), enough)])
	if verb := strings.TrimSuffix(words.first(), "s"); roles[verb] == reading || roles[verb] >= nounOrVerb {
		words[0] = verb
	}
	return words
}

func (e evidence) summaryReads() bool {
	return e.summary.lead() == reading && !e.onlyRestatesRequest(e.summary)
}

// confirmedBySummary finds a word that says too little where it stands, but that the
// summary uses as its verb: "triggerCallback", with "Trigger a call".
func (e evidence) confirmedBySummary() (Sign, bool) {
	verb := e.summary.first()
	isOrder := len(e.summary) > 1 && (roles[verb] >= leadingVerb || roles[verb] == nounOrVerb && slices.Contains(determiners, e.summary[1]))
	switch {
	case !isOrder, e.nameReads():
		return Sign{}, false
	case slices.Contains(e.method, verb):
		return Sign{"name", verb}, true
	case len(e.segments) > 0 && e.segments[len(e.segments)-1].first() == verb:
		return Sign{"path", verb}, true
	default:
		return Sign{}, false
	}
}

// echoes are the words that a framework adds to a path's to make the name of a GET.
var echoes = strings.Fields(`a an by get head id list read retrieve the using`)

// onlyRestatesRequest reports words such as "getJobCancel", where "get" is the
// HTTP method and no promise to only read.
func (e evidence) onlyRestatesRequest(words phrase) bool {
	leadsWithOwnVerb := words.lead() == reading && words.first() != "get" && words.first() != "head"
	return !leadsWithOwnVerb && e.allInPath(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(echoes, word) }))
}

func (e evidence) allInPath(words phrase) bool {
	for _, word := range words {
		holds := func(s segment) bool { return slices.Contains(s.phrase, word) || slices.Contains(s.phrase, word+"s") }
		if !slices.ContainsFunc(e.segments, holds) {
			return false
		}
	}
	return true
}

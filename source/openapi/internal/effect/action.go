package effect

import (
	"net/url"
	"slices"
	"strings"
)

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

package relate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A verifier is a [graph.Relation.Verify]. A false alarm would make a true relation
// useless, so there is one only where the description leaves no other reading.
type verifier = func(keys []json.RawMessage, result json.RawMessage) *graph.Error

var (
	// people may be tied to a thing in many ways, of which its user_id names only one.
	// belongings are what they can only be the author or the owner of.
	people     = reduced("user person member author owner profile customer contact employee agent")
	belongings = reduced("post comment article note todo album photo order invoice payment address session token key")

	// groupings hold things that are also in others, or in those nested within them.
	groupings = reduced("category tag label topic folder directory group team collection list")

	// nestingWords, in a property's name, show that a thing may contain others of its kind.
	nestingWords = reduced("parent child ancestor")

	// ties are lists whose items name the other end, and not the item that they are under.
	ties = reduced(`follower following friend connection link relation relationship reference dependency dependent
		blocker duplicate fork copy clone version revision variant translation child parent ancestor descendant sibling
		neighbor peer match recommendation suggestion alternative mention share transfer`)
)

// verifyItem returns the check that the item read at p has the id that was asked for, or nil.
func (in *inference) verifyItem(p *place) verifier {
	if p.item == nil {
		return nil
	}
	key := in.ownKey(p.item, p, p.get)
	if !in.isID(key) {
		return nil
	}
	op, envelope, aliases := p.get.op, pathTo(p.get.op.Result, p.item, p.depth), in.aliasesOf(p.item, key)
	return func(keys []json.RawMessage, result json.RawMessage) *graph.Error {
		asked, item := textOf(keys[len(keys)-1]), jsonscan.Get(result, envelope...)
		if !contradicts(asked, textOf(jsonscan.Get(item, key))) || holdsKey(item, aliases, asked) {
			return nil
		}
		return mismatch(op, "a record that has another id than the one asked for")
	}
}

// verifyChildren returns the check that the items listed by r name no other parent than
// the item of h that was asked for, or nil.
func (in *inference) verifyChildren(h *home, r *read) verifier {
	noun := in.term(r.at.segment).text
	element, depth := in.elementOf(r.op.Result, noun)
	if element == nil || !in.isID(in.ownKey(h.t, h.place, r)) || !in.ownsAlone(h, r, element) {
		return nil
	}
	property := in.scopeProperties(element, h.place, r)[h.holes-1]
	if property == nil || !in.isID(property[len(property)-1]) {
		return nil
	}
	// A child that has the parent's own key and none of its own is a thing of the parent's kind.
	if len(property) == 1 && in.field(h.t, in.term(property[0]).text, isKey) != nil && in.field(element, "id", isKey) == nil {
		return nil
	}
	op, envelope := r.op, pathTo(r.op.Result, element, depth)
	return func(keys []json.RawMessage, result json.RawMessage) *graph.Error {
		asked := textOf(keys[len(keys)-1])
		for child := range jsonscan.Items(jsonscan.Get(result, envelope...)) {
			if contradicts(asked, textOf(jsonscan.Get(child, property...))) {
				return mismatch(op, "records that belong to another parent than the one asked for")
			}
		}
		return nil
	}
}

// ownsAlone reports whether each element that r lists can belong only to the item of h that it is under.
func (in *inference) ownsAlone(h *home, r *read, element *graph.Type) bool {
	name := in.term(r.at.segment)
	_, last := name.last()
	isPlainList := r.at.parent == h.place && isPlural(r.at.segment) && !slices.Contains(ties, last) && !strings.HasSuffix(name.text, h.noun)
	isNamedForList := element.Derived && len(name.words) == 1 || strings.HasSuffix(in.core(element.Name), name.text)
	nests := slices.ContainsFunc(h.t.Fields, func(f *graph.Field) bool {
		return f.Type.Named() == h.t || slices.ContainsFunc(in.term(f.Name).words, func(word string) bool { return slices.Contains(nestingWords, word) })
	})
	roles := 0
	for _, f := range element.Fields {
		if strings.HasSuffix(in.term(f.Name).text, h.noun+"id") {
			roles++
		}
	}
	hasOtherTies := slices.Contains(groupings, h.noun) || slices.Contains(people, h.noun) && !slices.Contains(belongings, name.text)
	return isPlainList && isNamedForList && !nests && roles <= 1 && !hasOtherTies
}

// isID reports whether a property is an id. Unlike a name, an id is not changed.
func (l lexicon) isID(property string) bool {
	_, word := l.term(property).last()
	return slices.Contains(idWords, word)
}

// aliasesOf returns the properties besides key that may be other names for a t.
func (in *inference) aliasesOf(t *graph.Type, key string) []string {
	var aliases []string
	for _, f := range t.Fields {
		qualifier, word := in.term(f.Name).last()
		isReference := in.keyed[qualifier] && qualifier != in.core(t.Name)
		if f.Name != key && !isReference && (slices.Contains(keyWords, word) || slices.Contains(aliasWords, word)) {
			aliases = append(aliases, f.Name)
		}
	}
	return aliases
}

var aliasWords = reduced("alias aliases from identifier")

// holdsKey reports whether any of an object's properties is a key, or lists it.
func holdsKey(object []byte, properties []string, key string) bool {
	isIt := func(value []byte) bool { return isSameKey(textOf(value), key) }
	return slices.ContainsFunc(properties, func(property string) bool {
		value := jsonscan.Get(object, property)
		return isIt(value) || slices.ContainsFunc(slices.Collect(jsonscan.Items(value)), isIt)
	})
}

// pathTo returns the names of the fields through which a result holds t at a depth.
func pathTo(result, t *graph.Type, depth int) []string {
	for _, f := range result.Named().Fields {
		if depth > 0 && occurrences(f.Type, t, depth-1) > 0 {
			return append([]string{f.Name}, pathTo(f.Type, t, depth-1)...)
		}
	}
	return nil
}

// mismatch quotes no value, since either key may be withheld or secret.
func mismatch(op *graph.Operation, what string) *graph.Error {
	return &graph.Error{
		Code: code.BadReply, Message: op.Origin + " answered with " + what + ".",
		Hint: "Do not rely on this field here; call " + op.Name + " directly to see its reply.",
	}
}

package relate

import (
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
)

// maxNamesakes bounds the places of one noun, and the homes of one type, that
// are compared. A name shared by more than that is no evidence.
const maxNamesakes = 12

// A home is a place whose items are of a type.
type home struct {
	*place
	t *graph.Type

	// key is the property that fills the place's last placeholder, or empty.
	key string

	// trusted reports that any value of the type is an item here. Otherwise a
	// value must show that it is, by its URL or by the call that returned it.
	trusted bool

	locator *locator
}

// findHomes works out where each type's values live, best evidence first.
func (in *inference) findHomes() {
	for _, p := range in.places {
		if p.item != nil {
			in.settle(p.item, p)
		}
	}
	for _, p := range in.places {
		if t := in.listed(p); t != nil && p.item != nil && in.isViewOf(t, p) {
			in.settle(t, p)
		}
	}
	in.settleViews()
	in.settleWithoutItemRead()
	in.settleByName()
	for _, t := range in.objects {
		in.decideTrust(t)
	}
}

func (in *inference) settle(t *graph.Type, p *place) {
	if homes := in.homes[t]; len(homes) > maxNamesakes || slices.ContainsFunc(homes, func(h *home) bool { return h.place == p }) {
		return
	}
	in.homes[t] = append(in.homes[t], &home{place: p, t: t, key: in.ownKey(t, p, p.spelling())})
}

// listed returns the type of the objects that p's collection lists, or nil.
func (in *inference) listed(p *place) *graph.Type {
	if p.collection.get == nil {
		return nil
	}
	t, _ := in.elementOf(p.collection.get.op.Result, p.noun)
	return t
}

// isViewOf reports whether t has the shape of p's item. One that refers to such
// an item, as a membership does to a user, is something else.
func (in *inference) isViewOf(t *graph.Type, p *place) bool {
	refers := func(t *graph.Type) bool {
		return in.field(t, "id", isKey) != nil && (in.field(t, p.noun+"id", isKey) != nil || in.field(t, p.noun, isObject) != nil)
	}
	return p.item == t || (p.item == nil || alike(t, p.item)) && (!refers(t) || p.item != nil && refers(p.item))
}

// settleViews gives a type such as SimpleUser the homes of User.
func (in *inference) settleViews() {
	models := map[string][]*graph.Type{}
	for _, t := range in.objects {
		if len(in.homes[t]) > 0 && !t.Derived {
			models[in.subject(t.Name)] = append(models[in.subject(t.Name)], t)
		}
	}
	for _, t := range in.objects {
		subject := in.subject(t.Name)
		if subject == "" || len(in.homes[t]) > 0 {
			continue
		}
		places := in.namesakes(subject, t.Derived)
		for _, model := range models[subject] {
			for _, h := range in.homes[model] {
				places = append(places, h.place)
			}
		}
		for _, p := range places {
			if p.item != nil && in.isViewOf(t, p) && in.canLocate(t, p) {
				in.settle(t, p)
			}
		}
	}
}

// namesakes returns the top-level places of a noun. A made-up name has none.
func (in *inference) namesakes(noun string, madeUp bool) []*place {
	var places []*place
	for _, p := range in.byNoun[noun] {
		if madeUp || len(in.byNoun[noun]) > 4*maxNamesakes {
			return nil
		}
		if p.scope() == nil && p.spelling() != nil {
			places = append(places, p)
		}
	}
	return places
}

// settleWithoutItemRead takes a collection's word for what its items are where
// they have paths under them but cannot be read themselves.
func (in *inference) settleWithoutItemRead() {
	var found []home
	for _, p := range in.places {
		if p.item != nil || len(p.below) == 0 || p.parent != p.collection {
			continue
		}
		if t := in.listed(p); t != nil && (len(in.homes[t]) == 0 || in.subject(t.Name) == p.noun) {
			found = append(found, home{place: p, t: t})
		}
	}
	for _, h := range found {
		in.settle(h.t, h.place)
	}
}

// settleByName houses the objects in a list or a field that is named after a
// top-level collection: those of /users/{id}/posts at /posts/{id}.
func (in *inference) settleByName() {
	adopt := func(t *graph.Type, noun string) {
		if len(in.homes[t]) > 0 || !t.Derived && !overlaps(in.subject(t.Name), noun) {
			return
		}
		for _, p := range in.namesakes(noun, false) {
			if (p.item != nil || in.resemblesListed(t, p)) && in.isViewOf(t, p) && in.ownKey(t, p, p.spelling()) != "" && p.namespace() == "" {
				in.settle(t, p)
			}
		}
	}
	for _, r := range in.reads {
		if r.at.collection != nil {
			continue
		}
		noun := in.term(r.at.segment).text
		if t, _ := in.elementOf(r.op.Result, noun); t != nil {
			if adopt(t, noun); r.at.holes == 0 && isPlural(r.at.segment) {
				in.listedAs[t] = append(in.listedAs[t], noun)
			}
		}
	}
	for _, outer := range in.objects {
		for _, f := range outer.Fields {
			if t := named(f.Type); t.Kind == graph.Object && t.Derived && len(t.Fields) > 1 {
				adopt(t, in.term(f.Name).text)
			}
		}
	}
}

// resemblesListed reports whether t is like what p's collection lists, if it
// lists anything.
func (in *inference) resemblesListed(t *graph.Type, p *place) bool {
	listed := in.listed(p)
	return listed == nil || alike(t, listed)
}

// decideTrust marks the homes that every value of t can be taken to have.
func (in *inference) decideTrust(t *graph.Type) {
	homes := in.homes[t]
	if len(homes) == 0 || len(homes) > maxNamesakes {
		in.homes[t] = slices.DeleteFunc(homes, func(h *home) bool { return h.scope() != nil || h.namespace() != "" || !in.isNamedFor(h) })
		homes = in.homes[t]
	}
	candidates := slices.DeleteFunc(slices.Clone(homes), func(h *home) bool { return !in.isNamedFor(h) })
	if len(candidates) == 0 && len(homes) > 0 {
		isOther := func(noun string) bool { return noun != homes[0].noun }
		if !slices.ContainsFunc(in.listedAs[t], isOther) && !slices.ContainsFunc(homes, func(h *home) bool { return isOther(h.noun) }) {
			candidates = homes
		}
	}
	for _, h := range candidates {
		h.trusted = !slices.ContainsFunc(candidates, h.isContestedBy)
	}
}

// isNamedFor reports whether a home's type is named after its collection.
func (in *inference) isNamedFor(h *home) bool {
	subject := in.subject(h.t.Name)
	return h.noun != "" && (strings.HasSuffix(subject, h.noun) || !h.t.Derived && strings.HasPrefix(subject, h.noun))
}

// isContestedBy reports whether a key might belong to other's collection and not
// to h's. A top-level collection is taken to hold all that the nested ones do.
func (h *home) isContestedBy(other *home) bool {
	if other.key != h.key || slices.Equal(other.template(), h.template()) {
		return false
	}
	if h.scope() != nil {
		return true
	}
	return other.scope() == nil && (h.namespace() != "" || other.namespace() == "")
}

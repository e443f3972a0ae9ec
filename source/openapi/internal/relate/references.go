package relate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A target is a place that an id property may refer to. If it has a scope, the
// locator finds that.
type target struct {
	*place
	locator *locator
}

// addReferences relates t to what its properties such as customer_id refer to.
func (in *inference) addReferences(t *graph.Type) {
	for _, f := range t.Fields {
		name := referenceName(f.Name)
		if name == "" || !isKey(f.Type) {
			continue
		}
		noun := in.term(name).text
		if len(in.byNoun[noun]) == 0 || in.isOwnID(t, noun) || in.field(t, noun+"type", isKey) != nil {
			continue
		}
		if to, ok := in.targetOf(t, f, noun); ok && !in.isDoubtful(t, f, to.place) {
			in.add(in.referenceRelation(t, name, f.Name, to))
		}
	}
}

// referenceName returns "customer" for customer_id or customerId, and else "".
func referenceName(property string) string {
	for _, suffix := range [...]string{"_id", "-id", "_ID", "_Id", "Id", "ID"} {
		if name, ok := strings.CutSuffix(property, suffix); ok {
			return name
		}
	}
	return ""
}

// isOwnID reports whether a property identifies t itself.
func (in *inference) isOwnID(t *graph.Type, noun string) bool {
	return in.subject(t.Name) == noun || slices.ContainsFunc(in.homes[t], func(h *home) bool { return h.noun == noun })
}

// targetOf returns the one place that the ids in a property of t can be read at.
func (in *inference) targetOf(t *graph.Type, f *graph.Field, noun string) (target, bool) {
	places := slices.DeleteFunc(slices.Clone(in.placesOf(noun)), func(p *place) bool { return !in.takesID(p) })
	var near []target
	for _, p := range places {
		if to, ok := in.asTarget(t, p, len(places) == 1); ok && holdsIDs(f.Type, p.get.arg(p.holes-1).Type) {
			near = append(near, to)
		}
	}
	if len(near) == 0 {
		return target{}, false
	}
	best := slices.MinFunc(near, func(a, b target) int { return len(a.template()) - len(b.template()) })
	return best, !slices.ContainsFunc(places, func(p *place) bool {
		return best.hasRival(p, slices.ContainsFunc(near, func(to target) bool { return to.place == p }))
	})
}

// hasRival reports whether an id that seems meant for p might be other's.
func (p *place) hasRival(other *place, otherIsNear bool) bool {
	switch {
	case p.hasPathOf(other):
		return false
	case p.isAtRoot():
		return !p.hasItemsOf(other)
	case otherIsNear:
		return true
	default: // The same sort of thing may be kept in either.
		return (p.item == nil || p.hasItemsOf(other)) && !other.isWithin(p.collection.parent)
	}
}

func (p *place) hasItemsOf(other *place) bool {
	return p.item != nil && other.item != nil && alike(p.item, other.item)
}

// takesID reports whether p reads one item by its id, and not by a name or number.
func (in *inference) takesID(p *place) bool {
	if p.get == nil || p.parent != p.collection || !needsOnly(p.get.op, p.get.args) || takesSpecialValue(p.get.arg(p.holes-1)) {
		return false
	}
	if p.item == nil && p.get.op.Result != graph.JSON {
		return false
	}
	if p.item != nil && in.describesOtherKey(p.item, p.get.arg(p.holes-1), "id") {
		return false
	}
	kind := in.kindOf(p.get.names[p.holes-1], p.noun)
	return kind == "id" || kind == bare && p.item != nil && in.term(in.ownKey(p.item, p, p.get)).text == "id"
}

// holdsIDs is stricter than canFill: text is not taken for a numeric id.
func holdsIDs(property, arg *graph.Type) bool {
	return canFill(property, arg) && (!isNumber(arg) || isNumber(property) || isOpen(property))
}

// asTarget returns p as a target for t, if t's ids can be meant for it: it is
// at the root, or beside t, or the only place of its name.
func (in *inference) asTarget(t *graph.Type, p *place, isOnly bool) (target, bool) {
	scope := p.scope()
	if scope == nil {
		isBeside := slices.ContainsFunc(in.homes[t], func(h *home) bool { return h.isWithin(p.collection.parent) })
		isNamed := p.item == nil || p.item.Derived || in.subject(p.item.Name) == p.noun
		return target{place: p}, p.isAtRoot() || isBeside || isOnly && isNamed
	}
	for _, h := range in.homes[t] {
		if h.isWithin(scope) && in.agreeThrough(scope, p.get, h.namingRead()) {
			loc := in.locatorFor(h, h.namingRead())
			return target{p, loc}, loc.reach(scope.holes) != never
		}
	}
	loc := &locator{trusted: true}
	for hole, property := range in.scopeProperties(t, scope, p.get) {
		loc.slots = append(loc.slots, slot{name: p.get.names[hole], property: property})
	}
	return target{p, loc}, loc.reach(scope.holes) == byProperties
}

// agreeThrough reports whether two reads agree on all the placeholders of p.
func (l lexicon) agreeThrough(p *place, a, b *read) bool {
	for ; p != nil; p = p.parent.nearestItem() {
		if !l.agree(p, a, b) {
			return false
		}
	}
	return true
}

func (in *inference) referenceRelation(t *graph.Type, name, property string, to target) *graph.Relation {
	loc, op, args := to.locator, to.get.op, to.get.args
	evidence, keys := "id property "+property, [][]string{{property}}
	if loc != nil {
		keys = append(keys, loc.keys(len(args)-1)...)
		evidence += "; the rest from " + loc.sources(len(args)-1)
	}
	return &graph.Relation{
		On: t, Name: name, Operation: op, Bound: args, Evidence: evidence, Keys: keys, Verify: in.verifyItem(to.place),
		Bind: func(parent graph.Parent) (values []json.RawMessage, err *graph.Error) {
			id := jsonscan.Get(parent.Data, property)
			if isBlank(id) {
				return nil, nil
			}
			if loc != nil {
				values, err = loc.locate(parent, len(args)-1, op)
				if values == nil {
					return nil, err
				}
			}
			return fitAll(append(values, id), op, args)
		},
	}
}

// addExpansion adds the read that turns a bare id into the t that it stands for.
func (in *inference) addExpansion(t *graph.Type) {
	for _, h := range in.homes[t] {
		if t.IDField == "" || !h.trusted || h.holes != 1 || h.key != t.IDField || h.item == nil || h.depth != 0 {
			continue
		}
		if op, args := h.get.op, h.get.args; needsOnly(op, args) {
			in.add(&graph.Relation{
				On: t, Operation: op, Bound: args, Evidence: "reads the item by its " + t.IDField, Verify: in.verifyItem(h.place),
				Bind: func(parent graph.Parent) ([]json.RawMessage, *graph.Error) {
					if isBlank(parent.Data) {
						return nil, nil
					}
					return fitAll([]json.RawMessage{parent.Data}, op, args)
				},
			})
		}
	}
}

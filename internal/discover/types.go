package discover

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/discover/likely"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/prose"
)

// footerCost is what a slice leaves of its budget for the answer's last line.
const footerCost = 110

// operation writes how to call an operation, its signature and its types.
func (s *slicer) operation(t target, share, room int) bool {
	op := t.operation
	head := "# " + op.Address + " (" + effectWord(op) + ", " + prose.Brief(op.Def.Origin, 160) + ")\n" + example(op, nil) + "\n"
	signature := func(d detail, args []string) string {
		return "type " + op.Parent().Name + " {\n" + described(AboutOperation(op, d.operation), d.signature(op.Field, args)) + " }\n"
	}
	own := s.undefined(append(argumentTypes(op.Field.Args), op.Field.Type))
	budget := share - footerCost - cost(head)
	d := s.chooseDetail(own, budget, len(op.Field.Args), func(d detail) string { return signature(d, d.arguments(op.Field.Args)) })

	// Pages have one size, so that their numbers mean the same in any call.
	args := d.arguments(op.Field.Args)
	pages := paginate(args, sliceBudget-footerCost-cost(head)-cost(signature(d, nil)))
	t.page = min(t.page, len(pages)-1)
	text := head + signature(d, pages[t.page]) + cutNote(len(args)-len(pages[t.page]), "arguments")
	// Instructions come on top of the budget, so that they push out no argument.
	instructions := s.instructed.lines(op.Domain) + instructionsLine(op.Address, op.Instructions)
	if !s.writePage(t, len(pages), instructions+text, room) {
		return false
	}
	s.instructed.add(op.Domain)
	s.reads, s.writes = s.reads || op.IsRead(), s.writes || !op.IsRead()
	s.types(own, d, share-footerCost-cost(text))
	return true
}

func effectWord(op *schema.Operation) string {
	if op.IsRead() {
		return "read"
	}
	return "write"
}

func cutNote(n int, what string) string {
	if n == 0 {
		return ""
	}
	return "# and " + strconv.Itoa(n) + " more " + what + "\n"
}

// argumentTypes returns the types of args, with input objects first.
func argumentTypes(args []*schema.Field) []*schema.Type {
	var objects, others []*schema.Type
	for _, arg := range args {
		if arg.Type.Named().Kind == graph.Input {
			objects = append(objects, arg.Type)
		} else {
			others = append(others, arg.Type)
		}
	}
	return append(objects, others...)
}

// undefined returns those of the types that need a definition and have none yet.
func (s *slicer) undefined(types []*schema.Type) []*schema.Type {
	var named []*schema.Type
	for _, t := range types {
		t = t.Named()
		obvious := t.Specified() || t.IsText() || t == schema.JSON
		if !obvious && !s.shown[t] && !slices.Contains(named, t) {
			named = append(named, t)
		}
	}
	return named
}

// leastMember is the fewest tokens that a field or a value can cost.
const leastMember = 2

func size(t *schema.Type) int { return len(t.Fields) + len(t.Relations) + len(t.Values) }

// definitionWithin returns a definition and its cost, without the work of writing one
// that is sure to pass the budget.
func (d detail) definitionWithin(t *schema.Type, budget int) (text string, needs int) {
	if size(t) > budget/leastMember {
		return "", max(budget, 0) + 1
	}
	text = d.definition(t)
	return text, cost(text)
}

// chooseDetail returns the most detail at which lead, which has leadSize members, and
// the types fit the budget. If they never do, lead leaves the types most of it.
func (s *slicer) chooseDetail(types []*schema.Type, budget, leadSize int, lead func(detail) string) detail {
	last := details[len(details)-1]
	if leadSize > budget/leastMember {
		return last
	}
	for _, d := range details {
		spent := cost(lead(d))
		for _, t := range types {
			if spent > budget {
				break
			}
			_, needs := d.definitionWithin(t, budget)
			if t.IsComposite() && d.output == 0 {
				// A large result is cut, so that the inputs keep their words.
				needs = min(needs, budget*2/5)
			}
			spent += needs
		}
		if spent <= budget {
			return d
		}
	}
	for _, d := range details[len(details)-2:] {
		if cost(lead(d)) <= budget/3 {
			return d
		}
	}
	return last
}

// types writes own and then the types that they reach, nearest first, within
// the budget. One of own that is too large is cut rather than left out.
func (s *slicer) types(own []*schema.Type, d detail, budget int) {
	const leastCut, mostTried = 120, 60
	queue := slices.Clone(own)
	for i := 0; i < len(queue); i++ {
		t := queue[i]
		if i >= mostTried {
			s.reached = append(s.reached, t)
			continue
		}
		if i == len(own) {
			d.output = 0
		}
		text, needs := d.definitionWithin(t, budget)
		if needs > budget {
			text, needs = detail{}.definitionWithin(t, budget)
		}
		if needs > budget {
			s.reached = append(s.reached, t)
			if i < len(own) && t.Kind != graph.Enum && budget >= leastCut {
				text = cut(t, budget/min(2, len(own)-i))
				s.write(text)
				budget -= cost(text)
			}
			continue
		}
		s.write(text)
		s.shown[t] = true
		budget -= needs
		for _, next := range s.undefined(mentionedBy(t)) {
			if !slices.Contains(queue, next) {
				queue = append(queue, next)
			}
		}
	}
}

// cut returns as much of t as fits the budget, required fields first and links
// last. It names the relations that it leaves out.
func cut(t *schema.Type, budget int) string {
	const frame = 25
	members := detail{}.members(t)
	var required, others, links []string
	for i, member := range members {
		switch {
		case t.Kind == graph.Input && t.Fields[i].Required():
			required = append(required, member)
		case t.Kind == graph.Object && i < len(t.Fields) && likely.IsLink(t.Fields[i].Name):
			links = append(links, member)
		default:
			others = append(others, member)
		}
	}
	forRelations := cost(relationsNote(t.AllFields(), budget/3))
	kept := paginate(slices.Concat(required, others, links), budget-frame-forRelations)[0]
	var left []*schema.Field
	for i, f := range t.AllFields() {
		if isRelation(f) && !slices.Contains(kept, members[i]) {
			left = append(left, f)
		}
	}
	return detail{}.enclose(t, kept) + cutNote(len(members)-len(kept), "fields") + relationsNote(left, budget/3)
}

func mentionedBy(t *schema.Type) []*schema.Type {
	var types []*schema.Type
	for _, f := range t.AllFields() {
		// A related table's filter or order would take the room of its row, from which it can be told.
		target := f.Type.Named()
		if t.Kind == graph.Input && f.IsDerived() && target.IDField == nil && target.Def.RestField == "" {
			continue
		}
		types = append(types, f.Type)
		if f.Relation == nil || f.Relation.IsResolver() {
			types = append(types, argumentTypes(f.Args)...)
		}
	}
	return append(types, t.Members...)
}

// namedType writes a type that was asked for, where it is used, and its types.
func (s *slicer) namedType(t target, share, room int) bool {
	head := s.usedBy(t.typ) + s.argumentsNote(t.typ)
	d := s.chooseDetail(nil, share-footerCost-cost(head), size(t.typ), func(d detail) string { return d.definition(t.typ) })
	members := d.members(t.typ)
	budget, fields := sliceBudget-footerCost-cost(head)-cost(d.enclose(t.typ, nil)), t.typ.AllFields()
	pages := paginate(members, budget)
	if len(pages) > 1 {
		pages = paginate(members, budget-cost(relationsNote(fields, budget/3)))
	}
	t.page = min(t.page, len(pages)-1)
	later := fields[min(len(slices.Concat(pages[:t.page+1]...)), len(fields)):]
	text := head + d.enclose(t.typ, pages[t.page]) + cutNote(len(members)-len(pages[t.page]), "members") + relationsNote(later, budget/3)
	if !s.writePage(t, len(pages), text, room) {
		return false
	}
	s.shown[t.typ] = true
	d.output = 0
	next := s.undefined(mentionedBy(t.typ))
	s.types(next, d, share-footerCost-cost(text))
	return true
}

// usedBy names a few operations that return or take a type.
func (s *slicer) usedBy(t *schema.Type) string {
	const most = 3
	var addresses []string
	for _, op := range s.schema.Operations {
		takes := slices.ContainsFunc(op.Field.Args, func(arg *schema.Field) bool { return arg.Type.Named() == t })
		if takes || op.Field.Type.Named() == t {
			addresses = append(addresses, op.Address)
		}
		if len(addresses) == most {
			break
		}
	}
	if len(addresses) == 0 {
		return ""
	}
	return "# Used by " + strings.Join(addresses, ", ") + "\n"
}

// field writes one field or argument, with its description nearly whole.
func (s *slicer) field(t target, share int) {
	d := fullDetail
	d.rules = share
	if t.field.Relation != nil {
		d = s.chooseDetail(nil, share/2, len(t.field.Args), func(d detail) string { return d.field(t.field, 0, true) })
	}
	text := "# " + t.name + "\n" + strings.TrimSpace(d.field(t.field, share, true)) + "\n"
	s.write(text)
	s.types(s.undefined(append(argumentTypes(t.field.Args), t.field.Type)), d, share-footerCost-cost(text))
}

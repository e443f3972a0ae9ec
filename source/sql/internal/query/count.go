package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/moment"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
	"github.com/skein-mcp/skein/source/sql/internal/mapping"
)

const countRows = "count(*)"

// functions are the fields of a count.
var functions = []string{mapping.Rows, mapping.Group, mapping.Sum, mapping.Avg, mapping.Min, mapping.Max, mapping.Distinct}

// A group is one of the keys in group_by.
type group struct {
	scope  *scope
	column *catalog.Column

	// unit is that of a period, or empty. value is the column, or else its period.
	unit  string
	value value
}

func groupOf(groups []group, s *scope, c *catalog.Column) (group, bool) {
	at := slices.IndexFunc(groups, func(g group) bool { return g.scope == s && g.column == c })
	if at < 0 {
		return group{scope: s, column: c, value: stored(s, c)}, false
	}
	return groups[at], true
}

// count returns the cell for a list of groups, or of one total.
func (b *builder) count(s *scope, call *graph.Call, rows *shape, p *page) string {
	var groupBy, having []byte
	if len(call.Args) > mapping.Having {
		groupBy, having = call.Args[mapping.GroupBy], call.Args[mapping.Having]
	}
	groups := b.groups(s, groupBy)
	// The count makes the query an aggregate, whatever else is selected.
	total := s.output(countRows)
	var cells []string
	for _, f := range b.merged(call.Selection) {
		switch field := rows.add(f.Key); {
		case f.Field.Name == mapping.Rows:
			cells = append(cells, b.Dialect.Cell(total, wholeNumber))
			field.leaf = wholeNumber
		case f.Field.Name == mapping.Group && groups == nil:
			cells = append(cells, b.Dialect.One(b.Dialect.Row(nil), "(SELECT 1) AS no_row WHERE "+never))
		default:
			cells = append(cells, b.aggregates(subject{scope: s, root: s, function: f.Field.Name, groups: groups}, f.Sub, field))
		}
	}
	c := choice{filter: b.where(nil, s, call.Args[mapping.Where]), ordering: b.groupOrder(s, call.Args[mapping.OrderBy], groups)}
	var keys []string
	for _, g := range groups {
		for _, key := range b.Dialect.SortKeys(g.value.SQL, g.value.Type) {
			keys = append(keys, key.SQL)
		}
	}
	if keys != nil {
		c.groupBy = " GROUP BY " + strings.Join(keys, ", ")
	}
	var kept filter
	b.requireOfGroup(&kept, subject{scope: s, root: s, isGroup: true, groups: groups}, having)
	if kept.tests != nil {
		c.groupBy += " HAVING " + b.conjunction(s, kept)
	}
	return b.rows(s, c, cells, rows, p)
}

func (b *builder) groups(root *scope, groupBy []byte) (groups []group) {
	for item := range jsonscan.Items(groupBy) {
		text, unit := string(jsonscan.Unquote(item)), ""
		if at := strings.LastIndexByte(text, ':'); at >= 0 && root.Named[text] == nil {
			text, unit = text[:at], text[at+1:]
			if moment.Periods[unit] == nil {
				units := strings.Join(slices.Sorted(maps.Keys(moment.Periods)), ", ")
				b.refuse("The key "+clip.Excerpt(item)+" in group_by does not end in a unit of time.", "Choose from: "+units+".")
				continue
			}
		}
		path := b.path(root.GroupType, text)
		if path == nil {
			continue
		}
		s, c := b.joinedAlong(root, path)
		g := b.group(s, c, unit)
		if earlier, repeats := groupOf(groups, s, c); repeats && earlier.unit != unit {
			b.refuse("The argument group_by has "+clip.Excerpt(text)+" in two ways, and group can show only one.", "Keep the finer, since each period includes its year.")
		}
		groups = append(groups, g)
	}
	return groups
}

func (b *builder) group(s *scope, c *catalog.Column, unit string) group {
	g := group{scope: s, column: c, unit: unit, value: stored(s, c)}
	switch {
	case unit == "":
		b.noteTested(s, c, byEquality)
	case c.Type.Dated() || c.Type.Numeric():
		b.noteTested(s, c, byParts)
		period := b.Dialect.Period(s.column(c), unit, c.Type)
		g.value = computed(c.Name, period.SQL, period.Type)
	default:
		b.refuse("The column "+clip.Excerpt(c.Name)+" does not hold times, so it has no "+unit+".", "Group by the column itself, or by another.")
	}
	return g
}

// aggregates returns the cell for what is selected within one of a count's fields.
func (b *builder) aggregates(of subject, selections []graph.Selection, row *shape) string {
	var cells []string
	for _, f := range b.merged(selections) {
		field := row.add(f.Key)
		if c := b.Mapping.Columns[f.Field]; c != nil {
			v := b.aggregate(of.scope, of.function, c, of.groups)
			cells, field.leaf = append(cells, b.Dialect.Cell(of.root.output(v.SQL), v.Type)), v.Type
			continue
		}
		far := of
		far.scope = b.joined(of.scope, f.Field.Name)
		cells = append(cells, b.aggregates(far, f.Sub, field))
	}
	return b.Dialect.Row(cells)
}

// aggregate returns what one of a count's fields makes of a column.
func (b *builder) aggregate(s *scope, function string, c *catalog.Column, groups []group) value {
	if function == mapping.Distinct {
		b.noteTested(s, c, byEquality)
		var counts []string
		for _, key := range b.Dialect.SortKeys(s.column(c), c.Type) {
			counts = append(counts, "count(DISTINCT "+key.SQL+")")
		}
		return computed(c.Name, joined(counts, " + ", "0"), wholeNumber)
	}
	b.noteTested(s, c, byParts)
	t := c.Type
	switch function {
	case mapping.Group:
		g, isKey := groupOf(groups, s, c)
		if !isKey {
			b.refuse("The field group has "+clip.Excerpt(c.Name)+", which is not in group_by.", "Add it to group_by, or take its min or max.")
		}
		return b.keyOf(g)
	case mapping.Sum, mapping.Avg:
		if !t.Numeric() && t.Kind != catalog.Any {
			b.refuse("The column "+clip.Excerpt(c.Name)+" is not a number, so it has no "+function+".", "Use min or max.")
		}
		t = anyNumber
	default:
		if !t.Ordered() {
			b.refuse("The column "+clip.Excerpt(c.Name)+" has no order, so it has no "+function+".", "Test it in where.")
		}
	}
	return computed(c.Name, b.Dialect.Aggregate(function, s.column(c), c.Type), t)
}

// keyOf returns the value that a group has for one of its keys.
func (b *builder) keyOf(g group) value {
	s, c, t := g.scope, g.column, g.value.Type
	key := computed(c.Name, b.Dialect.Operand(g.value.SQL, t), t)
	_, gathers := b.Dialect.(Gatherer)
	// The rows of a group may spell its time in several ways. And a Gatherer's HAVING can name a
	// column outside an aggregate only if it is a key of GROUP BY by itself.
	if t.Unnormalized || gathers && (g.unit != "" || t.ZeroIsNull || b.operand(s, c) != s.column(c)) && t.Ordered() {
		key.SQL = b.Dialect.Aggregate(mapping.Min, g.value.SQL, t)
	}
	key.unit = g.unit
	return key
}

// requireOfGroup adds the tests of a having to a filter.
func (b *builder) requireOfGroup(f *filter, of subject, having []byte) {
	for key, where := range jsonscan.Members(having) {
		switch name := string(key); {
		case isJunction(name):
			b.junction(f, of, name, where, b.requireOfGroup)
		case jsonscan.IsNull(where):
			b.refuseNull(name)
		case name == mapping.Rows:
			b.requireOfValue(f, of, computed(name, countRows, wholeNumber), where)
		default:
			columns := of
			columns.function = name
			b.require(f, columns, where)
		}
	}
}

// groupOrder returns the caller's order with its ties broken by the groups' keys. Only
// an order of those alone gives places, since the rest is not known until rows are grouped.
func (b *builder) groupOrder(root *scope, orderBy []byte, groups []group) ordering {
	order := ordering{placed: groups != nil, unique: true}
	byKey := func(g group, direction []byte) {
		var own *catalog.Column
		if g.scope == root && g.unit == "" {
			own = g.column
		}
		order.terms = b.withValue(order.terms, g.value.SQL, g.value.Type, own, direction)
	}
	for item := range jsonscan.Items(orderBy) {
		for name, columns := range jsonscan.Members(item) {
			function := string(name)
			if function == mapping.Rows && !jsonscan.IsNull(columns) {
				order.terms, order.placed = b.withValue(order.terms, countRows, wholeNumber, nil, columns), false
			}
			b.eachSorted(root, columns, func(s *scope, name string, direction []byte) {
				c := s.Named[name]
				if c == nil {
					b.joined(s, name) // This refuses a link to many rows.
					return
				}
				v := b.aggregate(s, function, c, groups)
				if g, _ := groupOf(groups, s, c); function == mapping.Group {
					byKey(g, direction)
				} else {
					order.terms, order.placed = b.withValue(order.terms, v.SQL, v.Type, nil, direction), false
				}
			})
		}
	}
	for _, g := range groups {
		byKey(g, ascending)
	}
	return order
}

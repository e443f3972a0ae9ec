package shape

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// rowFunctions are those of a formula in compute.
var rowFunctions = slices.Concat(measureKinds, []string{"count", "total"})

// A tableRow is the row that a formula in compute is worked out for, among all of its table's.
type tableRow struct {
	*row
	all    []*row
	totals map[*formula]quantity
}

// compute adds the columns that are worked out from each group, and the measures that they need.
func (c *compiler) compute(a *aggregate, formulas json.RawMessage) {
	const example = `Write it as {hours: "sum(seconds) / 3600"}.`
	if formulas != nil && formulas[0] != '{' {
		c.fail(example, "compute cannot take %s.", clip.Excerpt([]byte(formulas)))
	}
	for name, value := range jsonscan.Members(formulas) {
		if value[0] != '"' {
			c.fail(example, "compute cannot take %s.", clip.Excerpt(value))
		} else if f := c.parseFormula(string(jsonscan.Unquote(value))); f != nil {
			a.computed = append(a.computed, c.calculation(f, func(f *formula) calculation { return c.ofRow(a, f) }))
			c.column(a, string(name), schema.Decimal)
		}
	}
}

// ofRow compiles a part of a formula in compute that depends on the group.
func (c *compiler) ofRow(a *aggregate, f *formula) calculation {
	kind, of, _ := strings.Cut(f.written, ".")
	switch isCall := len(f.operands) == 1 && slices.Contains(rowFunctions, f.operator); {
	case f.written == "count", f.operator == "count" && f.operands == nil:
		return func(e *evaluator) quantity { return numberOf(big.NewRat(int64(e.row.count), 1)) }
	case isCall && f.operator == "total":
		return c.total(a, f)
	case isCall:
		kind, of = f.operator, f.operands[0].written
	case !f.isPath():
		return nil
	case of == "" || !slices.Contains(measureKinds, kind):
		c.fail("Write sum("+clip.Excerpt(f.written)+"), or use avg, min or max.", "in compute, %q has no one value for a group.", clip.Excerpt(f.written))
		return func(*evaluator) quantity { return noQuantity }
	}
	at := slices.IndexFunc(a.measures, func(m measure) bool { return m.kind == kind && m.written == of })
	if at < 0 {
		at, a.measures = len(a.measures), append(a.measures, c.measure(kind, of))
	}
	return func(e *evaluator) quantity { return e.row.cells[at].quantity(a.measures[at]) }
}

// total compiles the sum of a formula over every row, before having and first.
func (c *compiler) total(a *aggregate, f *formula) calculation {
	each := c.calculation(f.operands[0], func(f *formula) calculation { return c.ofRow(a, f) })
	return func(e *evaluator) quantity {
		if _, isKnown := e.row.totals[f]; !isKnown {
			own, sum := e.row.row, cell{}
			for _, e.row.row = range e.row.all {
				sum.addQuantity(each(e))
			}
			e.row.row, e.row.totals[f] = own, sum.quantity(measure{kind: "sum"})
		}
		return e.row.totals[f]
	}
}

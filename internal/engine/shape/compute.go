package shape

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// rowFunctions are those of a formula in compute.
var rowFunctions = slices.Concat(measureKinds, []string{"median", "count", "total", "rank", "dense_rank", "previous"})

// A tableRow is the row that a formula in compute is worked out for, among all of its table's.
type tableRow struct {
	*row
	all []*row

	// across has the values of the functions that look at every row.
	across map[*formula]map[*row]quantity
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
			before := c.terms
			a.computed = append(a.computed, c.calculation(f, func(f *formula) calculation { return c.ofRow(a, f) }))
			a.weights = append(a.weights, min(c.terms-before, mostTerms))
			c.column(a, string(name), schema.Decimal)
		}
	}
}

// ofRow compiles a part of a formula in compute that depends on the group.
func (c *compiler) ofRow(a *aggregate, f *formula) calculation {
	switch isCall := len(f.operands) == 1 && slices.Contains(rowFunctions, f.operator); {
	case f.written == "count", f.operator == "count" && f.operands == nil:
		return func(e *evaluator) quantity { return numberOf(big.NewRat(int64(e.row.count), 1)) }
	case isCall && acrossRows[f.operator] != nil:
		return c.acrossRows(a, f)
	case isCall:
		if of := f.operands[0]; f.operator == "count" && slices.Contains(slices.Concat(precedence[:3]...), of.operator) {
			c.fail("Write sum("+clip.Excerpt(of.written)+").", "%s would count the items that fail the test too.", clip.Excerpt(f.written))
		}
		return c.measured(a, f.operator, f.operands[0].written)
	case f.isPath():
		return c.named(a, f.written)
	}
	return nil
}

// measured returns a measure of the group, which it adds if it is new.
func (c *compiler) measured(a *aggregate, kind, of string) calculation {
	at := slices.IndexFunc(a.measures, func(m measure) bool { return m.kind == kind && m.written == of })
	if at < 0 {
		at, a.measures = len(a.measures), append(a.measures, c.measure(kind, of))
	}
	return func(e *evaluator) quantity { return e.row.cells[at].quantity(a.measures[at]) }
}

// named compiles a name in compute: an earlier column, or else a path that has one value in each group.
func (c *compiler) named(a *aggregate, name string) calculation {
	at, firstComputed := slices.Index(schema.Names(a.row.Fields), name), len(a.keys)+1+a.shown
	switch kind, of, _ := strings.Cut(name, "."); {
	case at >= firstComputed:
		// Each use works it out again.
		c.terms += a.weights[at-firstComputed]
		return a.computed[at-firstComputed]
	case at >= 0 && at < len(a.keys):
		return func(e *evaluator) quantity {
			return quantity{scalar: scalarOf([]byte(strings.TrimSuffix(e.row.keys[at].shown, ",")), a.row.Fields[at].Type)}
		}
	case of != "" && slices.Contains(measureKinds, kind):
		return c.measured(a, kind, of)
	}
	mistakes := len(c.errs)
	least := c.measured(a, "min", name)
	if len(c.errs) > mistakes {
		return least
	}
	greatest := c.measured(a, "max", name)
	return func(e *evaluator) quantity {
		if least(e).json() != greatest(e).json() {
			e.fail(diag.New(code.BadArgument, nil, "In compute, %q has several values in one group.", clip.Excerpt(name)).
				WithHint("Write sum(" + clip.Excerpt(name) + "), or use avg, min or max, or put it in by."))
		}
		return least(e)
	}
}

// acrossRows compiles a function of a formula's values in every row, before having and first.
func (c *compiler) acrossRows(a *aggregate, f *formula) calculation {
	each := c.calculation(f.operands[0], func(f *formula) calculation { return c.ofRow(a, f) })
	if f.operator == "previous" && a.keys == nil {
		c.fail("Give by a period, such as created:month.", "%s needs a key to go back along.", clip.Excerpt(f.written))
	}
	return func(e *evaluator) quantity {
		if e.row.across[f] == nil {
			own, values := e.row.row, map[*row]quantity{}
			for _, e.row.row = range e.row.all {
				values[e.row.row] = each(e)
			}
			e.row.row, e.row.across[f] = own, acrossRows[f.operator](a, slices.Clone(e.row.all), values)
		}
		return e.row.across[f][e.row.row]
	}
}

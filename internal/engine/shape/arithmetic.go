package shape

import (
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// A quantity is a value within a formula. A number that was worked out is exact, and has no text.
type quantity struct {
	scalar
	worked *big.Rat
}

var noQuantity = quantity{scalar: scalar{class: null}}

func numberOf(n *big.Rat) quantity { return quantity{scalar{class: number}, n} }

func oneIf(holds bool) quantity {
	if holds {
		return numberOf(big.NewRat(1, 1))
	}
	return numberOf(new(big.Rat))
}

// asRat returns a number, 1 for true, or a time's seconds since 1970. It returns nil for anything else.
func (q quantity) asRat() *big.Rat {
	if q.class == text {
		q = quantity{scalar: q.asNumber()}
	}
	switch {
	case q.worked != nil:
		return q.worked
	case q.class == boolean:
		return oneIf(q.text == "true").worked
	case math.IsInf(q.approx, 0) || q.class != number && q.class != instant:
		return nil
	case q.class == instant:
		return new(big.Rat).Add(new(big.Rat).SetFloat64(q.approx), big.NewRat(int64(q.nanos), 1e9))
	case q.approx == 0:
		// One too small for a float64 could have an exponent that takes gigabytes to write out.
		return new(big.Rat)
	}
	exact, _ := new(big.Rat).SetString(q.text) // It has been read as a float.
	return exact
}

func (q quantity) json() string {
	switch {
	case q.worked != nil:
		return decimal(q.worked)
	case q.class == null:
		return "null"
	case q.class == boolean, q.class == number && q.asRat() != nil:
		return decimal(q.asRat())
	}
	return schema.Quote(q.text)
}

// decimal writes a number exactly if it ends, and else to about 16 digits.
func decimal(n *big.Rat) string {
	if digits, isExact := n.FloatPrec(); isExact {
		return n.FloatString(digits)
	}
	return nearest(n)
}

func nearest(n *big.Rat) string {
	f, _ := n.Float64()
	if math.IsInf(f, 0) {
		return n.FloatString(0)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// A calculation is a compiled formula, of the evaluator's item or of its row.
type calculation func(e *evaluator) quantity

// calculation compiles a formula. leaf compiles the parts that depend on what the formula is
// of, and returns nil for the others.
func (c *compiler) calculation(f *formula, leaf func(*formula) calculation) calculation {
	c.terms++
	switch {
	case f.number != nil:
		return func(*evaluator) quantity { return numberOf(f.number) }
	case f.text != nil:
		constant := quantity{scalar: scalar{class: text, text: *f.text}.asString(schema.String)}
		return func(*evaluator) quantity { return constant }
	}
	if own := leaf(f); own != nil {
		return own
	}
	operands := make([]calculation, len(f.operands))
	for i, operand := range f.operands {
		operands[i] = c.calculation(operand, leaf)
	}
	if len(operands) == 2 && f.operands[0].enum != nil && f.operands[1].text != nil {
		c.constant([]byte(schema.Quote(*f.operands[1].text)), f.operands[0].enum)
	}
	operate := operations[f.operator+"/"+strconv.Itoa(len(operands))]
	if operate == nil {
		c.fail("Use round(x, digits), abs(x), coalesce(x, y) or, in compute, "+strings.Join(rowFunctions, ", ")+".", "%s is no function here.", clip.Excerpt(f.written))
	}
	return func(e *evaluator) quantity {
		values := make([]quantity, len(operands))
		for i, operand := range operands {
			values[i] = operand(e)
		}
		result, isNumeric := operate(values)
		if at := slices.IndexFunc(values, func(q quantity) bool { return q.class != null && q.asRat() == nil }); !isNumeric && at >= 0 {
			e.fail(diag.New(code.BadArgument, nil, "%q needs numbers, and one item has %q.", clip.Excerpt(f.written), clip.Excerpt(values[at].text)).
				WithHint("Use fields that hold numbers or times, or leave such items out with @filter."))
		}
		return result
	}
}

// An operation reports false if it lacked a number.
type operation func(operands []quantity) (quantity, bool)

// ofNumbers gives null if an operand is null or the result is nil, as for a division by zero.
func ofNumbers(operate func(z *big.Rat, x []*big.Rat) *big.Rat) operation {
	return func(operands []quantity) (quantity, bool) {
		numbers := make([]*big.Rat, len(operands))
		for i, q := range operands {
			if numbers[i] = q.asRat(); numbers[i] == nil {
				return noQuantity, false
			}
		}
		if result := operate(new(big.Rat), numbers); result != nil {
			return numberOf(result), true
		}
		return noQuantity, true
	}
}

// comparing gives 1 or 0, as @filter would keep the item or not.
func comparing(name string) operation {
	accepts, isOrdered := comparisons[name], name != "eq" && name != "ne"
	return func(q []quantity) (quantity, bool) {
		order, isAlike := match(q[0].scalar, q[1].scalar)
		if q[0].worked != nil || q[1].worked != nil {
			a, b := q[0].asRat(), q[1].asRat()
			if order, isAlike = 1, a != nil && b != nil; isAlike {
				order = a.Cmp(b)
			}
		}
		return oneIf(accepts(order) && (!isOrdered || isAlike && q[0].class != null)), true
	}
}

func (q quantity) isTrue() bool { return q.asRat() != nil && q.asRat().Sign() != 0 }

// round takes a half away from zero.
func round(z *big.Rat, x []*big.Rat) *big.Rat {
	const mostDigits = 30
	digits, _ := append(x, z)[1].Float64()
	z, _ = z.SetString(x[0].FloatString(int(min(max(digits, 0), mostDigits))))
	return z
}

// operations are by name and number of operands.
var operations = map[string]operation{
	"+/2": ofNumbers(func(z *big.Rat, x []*big.Rat) *big.Rat { return z.Add(x[0], x[1]) }),
	"-/2": ofNumbers(func(z *big.Rat, x []*big.Rat) *big.Rat { return z.Sub(x[0], x[1]) }),
	"*/2": ofNumbers(func(z *big.Rat, x []*big.Rat) *big.Rat { return z.Mul(x[0], x[1]) }),
	"//2": ofNumbers(func(z *big.Rat, x []*big.Rat) *big.Rat {
		if x[1].Sign() == 0 {
			return nil
		}
		return z.Quo(x[0], x[1])
	}),
	"abs/1": ofNumbers(func(z *big.Rat, x []*big.Rat) *big.Rat { return z.Abs(x[0]) }), "round/1": ofNumbers(round), "round/2": ofNumbers(round),

	"=/2": comparing("eq"), "==/2": comparing("eq"), "!=/2": comparing("ne"), "<>/2": comparing("ne"),
	"</2": comparing("lt"), "<=/2": comparing("lte"), ">/2": comparing("gt"), ">=/2": comparing("gte"),

	"and/2": func(q []quantity) (quantity, bool) { return oneIf(q[0].isTrue() && q[1].isTrue()), true },
	"or/2":  func(q []quantity) (quantity, bool) { return oneIf(q[0].isTrue() || q[1].isTrue()), true },
	"coalesce/2": func(q []quantity) (quantity, bool) {
		if q[0].class == null {
			return q[1], true
		}
		return q[0], true
	},
}

// ofItem compiles a path in a formula that is worked out for each item. A list counts as its length.
func (c *compiler) ofItem(f *formula) calculation {
	switch {
	case !f.isPath():
		return nil
	case f.written == "null":
		return func(*evaluator) quantity { return noQuantity }
	}
	p := c.scalarPath(f.written, true)
	if within := (path{steps: p.steps[:max(len(p.steps)-1, 0)]}); within.lists() != nil {
		c.fail("Put @aggregate on that inner list.", "%q goes through a list, so it has no one value in a formula.", clip.Excerpt(f.written))
	}
	if p.typ.Kind == graph.Enum {
		f.enum = ShownLeaf(p.typ)
	}
	return func(e *evaluator) quantity {
		found, _ := e.reach(nil, e.item, p.steps)
		if len(found) > 1 {
			e.fail(diag.New(code.BadArgument, nil, "%q has several values in one item, so it cannot be in a formula.", clip.Excerpt(f.written)).WithHint("Put @aggregate on that inner list."))
		}
		value := append(found, nil)[0]
		if v := (Value{Data: value}); isList(v) {
			return numberOf(big.NewRat(int64(len(items(v))), 1))
		}
		if f.enum != nil {
			// A formula names an enum's value as results do.
			value = json.RawMessage(strings.TrimSuffix(groupValue(value, p.typ).shown, ","))
		}
		s, _ := e.scalar(value, p.typ)
		return quantity{scalar: s}
	}
}

// isFormula reports whether a measure is one, and not a path.
func (c *compiler) isFormula(written string) bool {
	if !strings.ContainsAny(written, "+-*/<>=(") {
		return false
	}
	trial := newCompiler(c.item, Site{Place: c.top.place, Selection: c.top.selection})
	p := trial.path(written)
	return trial.errs != nil || p.typ == schema.JSON && surelyFormula().MatchString(written)
}

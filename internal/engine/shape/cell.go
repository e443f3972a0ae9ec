package shape

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// A cell gathers the values of one measure in one group. The zero value has had none.
type cell struct {
	// n counts the values of a sum, which is whole plus rest. Most sums never need rest.
	n, whole int64
	rest     *big.Rat

	// isRounded reports that the sum has a value whose digits do not end.
	isRounded bool

	// best is the least or the greatest value, and bestNumber that of those that are numbers. The
	// second counts if all of them were, though their type is String.
	best, bestNumber extreme
	hasText          bool

	// distinct has the different values, unless a source has counted them.
	distinct map[string]struct{}
	counted  int

	// all has the values for a median.
	all []*big.Rat
}

// perValue is about how many bytes a median keeps for each.
const perValue = 96

type extreme struct {
	scalar
	shown string
}

// add takes one value, and returns about how many bytes the cell has grown by.
func (c *cell) add(e *evaluator, m measure, value []byte) (grown int) {
	t := m.typ.Named()
	s, ok := e.scalar(value, t)
	if !ok || s.class == null {
		return 0
	}
	switch m.kind {
	case "count":
		c.counted++
	case "distinct":
		return c.addDistinct(groupValue(value, t).id)
	case "min", "max":
		one := cell{best: extreme{s, strings.TrimSuffix(groupValue(value, t).shown, ",")}}
		one.bestNumber = extreme{s.asNumber(), one.best.shown}
		one.hasText = one.bestNumber.class != number
		c.merge(m, &one)
	default:
		if s = s.asNumber(); s.class != number || math.IsInf(s.approx, 0) {
			e.fail(diag.New(code.BadArgument, nil, "%s of %q needs numbers, and one item has %s.", m.kind, clip.Excerpt(m.written), clip.Excerpt(value)).
				WithHint("Give a field that holds numbers, or leave such items out with @filter. To count by it, put it in by."))
			return 0
		}
		if m.kind == "median" {
			c.all = append(c.all, quantity{scalar: s}.asRat())
			return perValue + len(s.text)
		}
		c.addNumber(s)
	}
	return 0
}

// addWorked is add for the value of a formula.
func (c *cell) addWorked(e *evaluator, m measure, q quantity) (grown int) {
	if (m.kind == "sum" || m.kind == "avg") && q.worked != nil {
		c.addQuantity(q)
		return 0
	}
	return c.add(e, m, []byte(q.json()))
}

// addQuantity cuts a fraction that does not end, since the denominator of a sum of many would grow with each.
func (c *cell) addQuantity(q quantity) {
	const digitsKept = 40
	n := q.asRat()
	if n == nil {
		return
	}
	if _, ends := n.FloatPrec(); !ends {
		n, _ = new(big.Rat).SetString(n.FloatString(digitsKept))
		c.isRounded = true
	}
	c.n++
	c.addRest(n)
}

func (c *cell) addDistinct(id string) (grown int) {
	const overhead = 32
	if _, has := c.distinct[id]; has {
		return 0
	}
	if c.distinct == nil {
		c.distinct = map[string]struct{}{}
	}
	c.distinct[id] = struct{}{}
	return len(id) + overhead
}

func (c *cell) addNumber(s scalar) {
	c.n++
	if whole, err := strconv.ParseInt(s.text, 10, 64); err == nil {
		c.addWhole(whole)
		return
	}
	// One too small for a float64 could have an exponent that takes gigabytes to write out.
	if s.approx != 0 {
		exact, _ := new(big.Rat).SetString(s.text) // It has been read as a float.
		c.addRest(exact)
	}
}

func (c *cell) addWhole(n int64) {
	if sum := c.whole + n; (sum > c.whole) == (n > 0) {
		c.whole = sum
	} else {
		c.addRest(new(big.Rat).SetInt64(n))
	}
}

func (c *cell) addRest(n *big.Rat) {
	if n == nil {
		return
	}
	if c.rest == nil {
		c.rest = new(big.Rat)
	}
	c.rest.Add(c.rest, n)
}

// merge adds another cell's values, and returns as add does.
func (c *cell) merge(m measure, other *cell) (grown int) {
	grown = perValue * len(other.all)
	c.n, c.counted = c.n+other.n, c.counted+other.counted
	c.all = append(c.all, other.all...)
	c.addWhole(other.whole)
	c.addRest(other.rest)
	for id := range other.distinct {
		grown += c.addDistinct(id)
	}
	better := func(a, b extreme) extreme {
		order := compare(b.scalar, a.scalar)
		if a.shown == "" || b.shown != "" && order != 0 && (order < 0) == (m.kind == "min") {
			return b
		}
		return a
	}
	c.best, c.bestNumber = better(c.best, other.best), better(c.bestNumber, other.bestNumber)
	c.hasText, c.isRounded = c.hasText || other.hasText, c.isRounded || other.isRounded
	return grown
}

// json returns the cell's value. With no values that is null, as in SQL.
func (c *cell) json(m measure) string {
	switch {
	case c.best.shown == "":
		return c.quantity(m).json()
	case !c.hasText && !isDated(m.typ.Named()):
		return c.bestNumber.shown
	}
	return c.best.shown
}

func (c *cell) quantity(m measure) quantity {
	switch {
	case m.kind == "distinct" || m.kind == "count":
		return numberOf(big.NewRat(int64(len(c.distinct)+c.counted), 1))
	case c.best.shown != "":
		return quantity{scalar: scalarOf([]byte(c.json(m)), m.columnType())}
	case c.all != nil:
		slices.SortFunc(c.all, (*big.Rat).Cmp)
		middle := new(big.Rat).Add(c.all[len(c.all)/2], c.all[(len(c.all)-1)/2])
		return numberOf(middle.Quo(middle, big.NewRat(2, 1)))
	case c.n == 0:
		return noQuantity
	}
	total := new(big.Rat).SetInt64(c.whole)
	if c.rest != nil {
		total.Add(total, c.rest)
	}
	if m.kind == "avg" {
		total.Quo(total, new(big.Rat).SetInt64(c.n))
	}
	if c.isRounded {
		total.SetString(nearest(total))
	}
	return numberOf(total)
}

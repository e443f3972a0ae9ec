package shape

import (
	"cmp"
	"math/big"
	"slices"
)

// acrossRows are the functions that give each row a value from those of all rows, which they may reorder.
var acrossRows = map[string]func(a *aggregate, rows []*row, values map[*row]quantity) map[*row]quantity{
	"total": total,
	"rank": func(_ *aggregate, rows []*row, values map[*row]quantity) map[*row]quantity {
		return rank(rows, values, false)
	},
	"dense_rank": func(_ *aggregate, rows []*row, values map[*row]quantity) map[*row]quantity {
		return rank(rows, values, true)
	},
	"previous": previous,
}

func total(_ *aggregate, rows []*row, values map[*row]quantity) map[*row]quantity {
	var sum cell
	for _, r := range rows {
		sum.addQuantity(values[r])
	}
	whole := sum.quantity(measure{kind: "sum"})
	for _, r := range rows {
		values[r] = whole
	}
	return values
}

// rank gives the greatest value 1, and null to what is not a number or a time.
func rank(rows []*row, values map[*row]quantity, isDense bool) map[*row]quantity {
	numbers := map[*row]*big.Rat{}
	for _, r := range rows {
		numbers[r], values[r] = values[r].asRat(), noQuantity
	}
	rows = slices.DeleteFunc(rows, func(r *row) bool { return numbers[r] == nil })
	slices.SortFunc(rows, func(a, b *row) int { return numbers[b].Cmp(numbers[a]) })
	place := 0
	for i, r := range rows {
		if isNew := i == 0 || numbers[r].Cmp(numbers[rows[i-1]]) != 0; isNew && isDense {
			place++
		} else if isNew {
			place = i + 1
		}
		values[r] = numberOf(big.NewRat(int64(place), 1))
	}
	return values
}

// previous goes back along the first key that is a period, or else the last key, among the rows whose
// other keys are the same.
func previous(a *aggregate, rows []*row, values map[*row]quantity) map[*row]quantity {
	along := slices.IndexFunc(a.keys, func(key groupKey) bool { return key.unit != "" })
	if along < 0 {
		along = len(a.keys) - 1
	}
	compareOthers := func(x, y *row) (order int) {
		for i := 0; i < len(x.keys) && order == 0; i++ {
			if i != along {
				order = cmp.Compare(x.keys[i].id, y.keys[i].id)
			}
		}
		return order
	}
	slices.SortFunc(rows, func(x, y *row) int {
		return cmp.Or(compareOthers(x, y), compareKeys(x.keys[along].shown, y.keys[along].shown))
	})
	earlier := map[*row]quantity{}
	for i, r := range rows {
		if earlier[r] = noQuantity; i > 0 && compareOthers(rows[i-1], r) == 0 && r.keys[along].shown != "null," {
			earlier[r] = values[rows[i-1]]
		}
	}
	return earlier
}

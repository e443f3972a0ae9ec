//go:build unix

package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// A row's cells are JSON's scalars, and in a gold row also times.
type row []any

// An answer is what one gold statement gives.
type answer struct {
	// ties holds the rows in order, with no LIMIT, in runs within which any order is
	// right. A statement with no ORDER BY has one run.
	ties [][]row

	// length is the number of rows within the LIMIT.
	length int
}

// splitTies cuts two orders of the same rows wherever both have had the same rows so far.
func splitTies(ascending, descending []row) (ties [][]row) {
	start := 0
	for end := 1; end <= len(ascending); end++ {
		if drawnFrom(ascending[start:end], descending[start:end], slices.Equal) {
			ties, start = append(ties, ascending[start:end]), end
		}
	}
	return ties
}

// drawnFrom reports whether each of the rows can be paired with a different one of the pool.
func drawnFrom(pool, rows []row, same func(pooled, r row) bool) bool {
	pool = slices.Clone(pool)
	for _, r := range rows {
		i := slices.IndexFunc(pool, func(pooled row) bool { return same(pooled, r) })
		if i < 0 {
			return false
		}
		pool = slices.Delete(pool, i, i+1)
	}
	return true
}

// isIn reports whether some of the table's columns, a different one for each of the
// answer's, hold exactly the answer's rows.
func (a answer) isIn(table []row) bool {
	if len(table) != a.length {
		return false
	}
	return a.length == 0 || a.chooseColumns(table, nil)
}

func (a answer) chooseColumns(table []row, chosen []int) bool {
	if !a.agrees(table, chosen) {
		return false
	}
	if len(chosen) == len(a.ties[0][0]) {
		return true
	}
	for column := range table[0] {
		if !slices.Contains(chosen, column) && a.chooseColumns(table, append(chosen, column)) {
			return true
		}
	}
	return false
}

// agrees compares the answer's first columns with the chosen ones of the table.
func (a answer) agrees(table []row, chosen []int) bool {
	same := func(gold, got row) bool {
		for i, column := range chosen {
			if !sameCell(gold[i], got[column]) {
				return false
			}
		}
		return true
	}
	for _, tied := range a.ties {
		n := min(len(tied), len(table))
		if !drawnFrom(tied, table[:n], same) {
			return false
		}
		table = table[n:]
	}
	return true
}

// tolerance is a little over the precision of PostgreSQL's real.
const tolerance = 2e-7

func sameCell(gold, got any) bool {
	switch gold := gold.(type) {
	case float64:
		number, isNumber := got.(float64)
		bothWhole := gold == math.Trunc(gold) && number == math.Trunc(number)
		return isNumber && (gold == number || !bothWhole && math.Abs(gold-number) <= tolerance*math.Abs(gold))
	case time.Time:
		text, _ := got.(string)
		return spellsTime(text, gold)
	}
	return gold == got
}

// spellsTime reports whether text is the instant, or a period that starts at it.
func spellsTime(text string, instant time.Time) bool {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly, "2006-01", "2006"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed.Equal(instant)
		}
	}
	year, week := instant.ISOWeek()
	startsWeek := instant.Weekday() == time.Monday && instant.Equal(instant.Truncate(24*time.Hour))
	return startsWeek && text == fmt.Sprintf("%d-W%02d", year, week)
}

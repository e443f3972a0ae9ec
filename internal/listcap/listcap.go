// Package listcap knows the lengths at which servers and programs cut a list without saying so.
package listcap

import (
	"slices"
	"strconv"
	"strings"
)

var smallAndOdd = []int{10, 20, 25, 30, 50, 64, 99, 128, 250, 255, 256, 512, 999, 1024, 9999}

// IsUsual reports whether n is a length that a reply is often held to, though more was asked
// for. No request tells such a cap from a list of just that length.
func IsUsual(n int) bool {
	hasOneLeadingDigit := len(strings.TrimRight(strconv.Itoa(n), "0")) == 1
	return n >= 100 && hasOneLeadingDigit || slices.Contains(smallAndOdd, n)
}

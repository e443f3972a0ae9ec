// Package lazy puts off work that a package would do when it is initialised. Every
// command of a program that links Skein would pay for that, whether or not it serves.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles the expression when it is first called.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

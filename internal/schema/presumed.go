package schema

import (
	"fmt"
	"slices"
	"strings"
)

// A presumedWrite is an operation that its backend offers as a read, and that its
// source takes for a write.
type presumedWrite struct{ address, sign string }

// presume records a write if it is a presumed one, and returns the reason for which
// it is gated, if any, with the sign added.
func (s *Schema) presume(p *placed, gated string) string {
	sign := p.def.WriteSign
	if sign == "" {
		return gated
	}
	s.presumed = append(s.presumed, presumedWrite{p.address, sign})
	if gated == "" {
		return ""
	}
	return gated + ", and " + sign
}

// notePresumed makes one note of them all, since a description may have hundreds.
func (s *Schema) notePresumed() {
	const mostNamed = 5
	if len(s.presumed) == 0 {
		return
	}
	var named []string
	for _, w := range s.presumed[:min(len(s.presumed), mostNamed)] {
		named = append(named, w.address+" ("+w.sign+")")
	}
	list := strings.Join(named, ", ")
	if more := len(s.presumed) - len(named); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	s.Notes = append(s.Notes, "described as reads, but taken for writes: "+list+"; give any that changes nothing to Options.MarkRead")
}

// WriteSign returns why the operation at an address is taken for a write although
// its backend offers it as a read, or "".
func (s *Schema) WriteSign(address string) string {
	if i := slices.IndexFunc(s.presumed, func(w presumedWrite) bool { return w.address == address }); i >= 0 {
		return s.presumed[i].sign
	}
	return ""
}

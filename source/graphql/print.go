package graphql

import (
	"slices"
	"strconv"
	"strings"
)

// A printer writes selection sets. One that is used twice becomes a fragment
// unless it is tiny, so the text grows with the number of distinct sets.
type printer struct {
	strings.Builder
	uses      map[*set]int
	names     map[*set]string
	fragments []*set
}

// printSets returns the root's selection set, followed by its fragments.
func printSets(root *set) string {
	p := &printer{uses: map[*set]int{}, names: map[*set]string{}}
	p.count(root)
	p.body(root)
	for i := 0; i < len(p.fragments); i++ { // Printing one may add more.
		s := p.fragments[i]
		p.WriteString(" fragment " + p.names[s] + " on " + s.on.Name)
		p.body(s)
	}
	return p.String()
}

func (p *printer) count(s *set) {
	p.uses[s]++
	if p.uses[s] > 1 {
		return
	}
	for _, it := range s.items {
		if it.sub != nil {
			p.count(it.sub)
		}
	}
}

func (p *printer) body(s *set) {
	p.WriteString(" {")
	for _, it := range s.items {
		p.WriteString(" " + it.head)
		switch {
		case it.sub == nil:
		case p.uses[it.sub] > 1 && !it.sub.tiny():
			p.WriteString(" { ..." + p.fragment(it.sub) + " }")
		default:
			p.body(it.sub)
		}
	}
	p.WriteString(" }")
}

func (p *printer) fragment(s *set) string {
	if p.names[s] == "" {
		p.fragments = append(p.fragments, s)
		p.names[s] = "F" + strconv.Itoa(len(p.fragments))
	}
	return p.names[s]
}

func (s *set) tiny() bool {
	const few = 3
	return len(s.items) <= few && !slices.ContainsFunc(s.items, func(it item) bool { return it.sub != nil })
}

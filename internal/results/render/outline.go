package render

import (
	"fmt"

	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// Outline returns the shape of a value in at most room bytes, much as a GraphQL
// selection: {posts[120]{id body(91%) user{name}}}. Brackets count the items of
// all the lists in that place, and a heavy field has its share of the bytes.
func Outline(value []byte, room int) string {
	var top shape
	top.add(value, 0)
	for _, width := range []int{mostMembers, 12, 4} {
		for depth := maxDepth; depth >= min(width, 4)-1; depth-- {
			if out := top.append(nil, len(value), depth, width); len(out) <= room {
				return string(out)
			}
		}
	}
	return "…"
}

const mostMembers = 60

// A shape merges all the values found in one place.
type shape struct {
	name         string
	bytes, items int
	isList       bool

	members []*shape
	byName  map[string]*shape
	hasMore bool // than mostMembers
}

func (s *shape) add(value []byte, depth int) {
	if depth == maxDepth {
		return
	}
	s.isList = s.isList || kind(value) == '['
	for item := range jsonscan.Items(value) {
		s.items++
		if kind(item) == '{' {
			s.add(item, depth+1)
		}
	}
	for name, member := range jsonscan.Members(value) {
		if m := s.member(name); m != nil {
			m.bytes += len(member)
			m.add(member, depth+1)
		}
	}
}

func (s *shape) member(name []byte) *shape {
	if m := s.byName[string(name)]; m != nil {
		return m
	}
	if len(s.members) == mostMembers {
		s.hasMore = true
		return nil
	}
	if s.byName == nil {
		s.byName = map[string]*shape{}
	}
	m := &shape{name: clip.Excerpt(label(name))}
	s.members, s.byName[string(name)] = append(s.members, m), m
	return m
}

func (s *shape) append(out []byte, total, depth, width int) []byte {
	const heavy = 10 // percent
	out = append(out, s.name...)
	if s.isList {
		out = fmt.Appendf(out, "[%d]", s.items)
	}
	switch {
	case len(s.members) == 0:
		if share := int64(s.bytes) * 100 / int64(max(total, 1)); share >= heavy {
			out = fmt.Appendf(out, "(%d%%)", share)
		}
		return out
	case depth == 0:
		return append(out, "{…}"...)
	}
	separator := byte('{')
	for _, m := range s.members[:min(width, len(s.members))] {
		out, separator = m.append(append(out, separator), total, depth-1, width), ' '
	}
	if s.hasMore || len(s.members) > width {
		out = append(out, " …"...)
	}
	return append(out, '}')
}

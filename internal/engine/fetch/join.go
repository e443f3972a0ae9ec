package fetch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/engine/partial"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A joiner puts the pages of a list together in the envelope of the last that had items.
type joiner struct {
	// folder is nil if every list is kept.
	folder Folder

	envelope *Reply

	// lists are the items, and then those of [graph.Page.Also]. bytes counts their pages.
	lists []joinedList
	bytes int

	// beside has the envelope's other lists by name, such as the records that items refer to.
	beside map[string]*besideList

	// loose are the faults of all the pages that belong to no item.
	loose []partial.Fault
}

type joinedList struct {
	items [][]byte
	gaps  []*partial.Tree

	// groups stand in place of items, if each page has an object of lists.
	groups [][]byte
}

// A besideList leaves out what a later page repeats.
type besideList struct {
	items []string
	seen  map[string]bool
}

func listPaths(page *graph.Page) [][]string { return append([][]string{page.Items}, page.Also...) }

// add takes a page that follows so many items, and returns how many it has.
func (j *joiner) add(reply *Reply, before int) int {
	for i, path := range listPaths(reply.Page) {
		if i == len(j.lists) {
			j.lists = append(j.lists, joinedList{})
		}
		j.lists[i].add(jsonscan.Get(reply.Data, path...), reply.Gaps.At(path))
	}
	for _, fault := range reply.Gaps.Loose() {
		j.loose = append(j.loose, fault.Shifted(reply.Page.Items, before))
	}
	added := countItems(jsonscan.Get(reply.Data, reply.Page.Items...))
	if added > 0 || j.envelope == nil {
		j.envelope, j.bytes = reply, j.bytes+len(reply.Data)
	}
	j.addBeside(reply)
	return added
}

func (l *joinedList) add(list []byte, gaps *partial.Tree) {
	if jsonscan.Peek(list, 0) == '{' {
		l.groups = append(l.groups, list)
	}
	first := len(l.items)
	for item := range jsonscan.Items(list) {
		l.items, l.gaps = append(l.items, item), append(l.gaps, gaps.Item(len(l.items)-first))
	}
}

// countItems returns the length of a list, or of all the lists that an object groups.
// An object with no list in it has its members for items.
func countItems(list []byte) int {
	n, members := length(list), 0
	for _, group := range jsonscan.Members(list) {
		members++
		n += length(group)
		for _, inner := range jsonscan.Members(group) {
			n += length(inner)
		}
	}
	return cmp.Or(n, members)
}

func length(list []byte) (n int) {
	for range jsonscan.Items(list) {
		n++
	}
	return n
}

// holder returns the path of the object that has a page's list, if one does.
func holder(page *graph.Page) (path []string, exists bool) {
	if len(page.Items) == 0 {
		return nil, false
	}
	return page.Items[:len(page.Items)-1], true
}

func (j *joiner) addBeside(reply *Reply) {
	at, exists := holder(reply.Page)
	if !exists {
		return
	}
	for name, value := range jsonscan.Members(jsonscan.Get(reply.Data, at...)) {
		path := slices.Concat(at, []string{string(name)})
		isItems := slices.ContainsFunc(listPaths(reply.Page), func(list []string) bool { return slices.Equal(list, path) })
		if value[0] != '[' || isItems || j.folder != nil && !j.folder.Reads(path) {
			continue
		}
		if j.beside == nil {
			j.beside = map[string]*besideList{}
		}
		list := cmp.Or(j.beside[string(name)], &besideList{seen: map[string]bool{}})
		j.beside[string(name)] = list
		list.add(value)
	}
}

func (l *besideList) add(list []byte) {
	first := len(l.items)
	for item := range jsonscan.Items(list) {
		if !l.seen[string(item)] {
			l.items = append(l.items, string(item))
		}
	}
	for _, item := range l.items[first:] {
		l.seen[item] = true
	}
}

// lacks reports whether a list beside the items of a page has fewer than are needed of it so far.
func (j *joiner) lacks(need partial.Need, page *graph.Page) bool {
	at, exists := holder(page)
	isItems := slices.ContainsFunc(listPaths(page), func(list []string) bool { return slices.Equal(list, need.Path) })
	if !exists || isItems || len(need.Path) != len(at)+1 || !slices.Equal(need.Path[:len(at)], at) {
		return false
	}
	return len(cmp.Or(j.beside[need.Path[len(at)]], &besideList{}).items) < need.Items
}

// keepFirst drops all but the first n items.
func (j *joiner) keepFirst(n int) {
	for i := range j.lists {
		l := &j.lists[i]
		l.items, l.gaps = l.items[:min(n, len(l.items))], l.gaps[:min(n, len(l.gaps))]
	}
}

// dropItems lets go of the items so far.
func (j *joiner) dropItems() { j.lists, j.bytes = make([]joinedList, len(j.lists)), 0 }

// joined returns the envelope with every item in its lists, and what that lacks.
func (j *joiner) joined() ([]byte, *partial.Tree) {
	data, gaps, page := j.envelope.Data, j.envelope.Gaps, j.envelope.Page
	for i, path := range listPaths(page) {
		switch list := j.lists[i]; jsonscan.Peek(jsonscan.Get(data, path...), 0) {
		case '{':
			data = jsonscan.Set(data, mergeGroups(list.groups, 0), path...)
		case '[':
			data, gaps = jsonscan.Set(data, jsonscan.Array(list.items), path...), gaps.WithItems(path, list.gaps)
		}
	}
	if len(j.beside) > 0 {
		at, _ := holder(page)
		data = jsonscan.Set(data, j.withBeside(jsonscan.Get(data, at...)), at...)
	}
	return data, gaps.WithLoose(j.loose)
}

// withBeside returns an object with the lists beside the items joined, whether or not it has them.
func (j *joiner) withBeside(object []byte) []byte {
	var out jsonscan.Object
	for name, value := range jsonscan.Members(object) {
		if j.beside[string(name)] == nil {
			out.Add(string(name), value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(j.beside)) {
		out.Add(name, []byte("["+strings.Join(j.beside[name].items, ",")+"]"))
	}
	return out.JSON()
}

// mergeGroups joins the values that several pages have at one place: lists end to end, and
// objects key by key. Of anything else the last counts.
func mergeGroups(values [][]byte, depth int) []byte {
	const deepest = 8
	values = slices.DeleteFunc(values, jsonscan.IsNull)
	if len(values) == 0 {
		return []byte("null")
	}
	var items [][]byte
	var names []string
	members := map[string][][]byte{}
	for _, value := range values {
		items = slices.AppendSeq(items, jsonscan.Items(value))
		for name, member := range jsonscan.Members(value) {
			if members[string(name)] == nil {
				names = append(names, string(name))
			}
			members[string(name)] = append(members[string(name)], member)
		}
	}
	last := values[len(values)-1]
	switch {
	case len(items) > 0:
		return jsonscan.Array(items)
	case len(names) == 0 || len(values) == 1 || depth == deepest:
		return last
	}
	var merged jsonscan.Object
	for _, name := range names {
		merged.Add(name, mergeGroups(members[name], depth+1))
	}
	return merged.JSON()
}

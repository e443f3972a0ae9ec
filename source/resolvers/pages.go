package resolvers

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

const unfollowedItems = "These items are one page of a list, and their resolver runs apart from the one that takes the page's arguments."

// itemsResolvedWithPage returns the fields that have resolvers and hold the items of a page,
// such as a connection's nodes. Pages can be joined only if they come with their items, so
// these are resolved with the page and are no relations. That will not do for a field that
// takes arguments, or whose type also comes from elsewhere.
func (x *executor) itemsResolvedWithPage() map[*graph.Field]bool {
	onTheWay := map[*graph.Field]bool{}
	candidates := map[*graph.Field][]*graph.Operation{}
	for op, b := range x.byOperation {
		for _, path := range x.pager.Lists(op) {
			onTheWay[b.field] = true
			for _, f := range path {
				onTheWay[f] = true
				if x.resolvers[f] != nil {
					candidates[f] = append(candidates[f], op)
				}
			}
		}
	}
	comesFromElsewhere := map[*graph.Type]bool{}
	for on, fields := range x.fields {
		if on.Kind != graph.Object {
			continue
		}
		for _, f := range fields {
			t := f.Type.Named()
			comesFromElsewhere[t] = comesFromElsewhere[t] || !onTheWay[f]
			for _, member := range t.Members {
				comesFromElsewhere[member] = true
			}
		}
	}
	withPage := map[*graph.Field]bool{}
	for f, pagedOps := range candidates {
		withPage[f] = len(f.Args) == 0 && !comesFromElsewhere[x.resolvers[f].on]
		for _, op := range append(pagedOps, x.operations[f]) {
			x.unfollowed[op] = x.unfollowed[op] || !withPage[f]
		}
	}
	return withPage
}

// resolveSelected is a [paging.Send]. Only the pager gives a call a selection.
func (x *executor) resolveSelected(ctx context.Context, calls []*graph.Call) []graph.Result {
	results := x.resolveAll(ctx, calls)
	if !slices.ContainsFunc(calls, func(call *graph.Call) bool { return len(call.Selection) > 0 }) {
		return results
	}
	c := &completer{executor: x, known: map[fieldOf]*graph.Result{}}
	for {
		completed := slices.Clone(results)
		for i, call := range calls {
			c.call, c.partial = call, slices.Clip(results[i].Partial)
			completed[i].Data = c.complete(results[i].Data, call.Selection, nil)
			completed[i].Partial = c.partial
		}
		if len(c.missing) == 0 {
			return completed
		}
		for i, result := range x.resolveAll(ctx, c.missing) {
			*c.awaited[i] = result
		}
		c.missing, c.awaited = nil, nil
	}
}

// A completer adds the selected fields to results, under their keys. It notes the resolvers
// that it has no value from yet, so that they run together before it tries again.
type completer struct {
	*executor
	known   map[fieldOf]*graph.Result
	missing []*graph.Call
	awaited []*graph.Result

	call    *graph.Call
	partial []*graph.Error
}

type fieldOf struct {
	field  *graph.Field
	parent string
}

func (c *completer) complete(value []byte, selections []graph.Selection, path []string) []byte {
	if len(selections) == 0 || jsonscan.IsNull(value) {
		return value
	}
	if value[0] == '[' {
		var items [][]byte
		for item := range jsonscan.Items(value) {
			items = append(items, c.complete(item, selections, path))
		}
		return jsonscan.Array(items)
	}
	object := value
	for _, selection := range selections {
		for _, f := range selection.Fields {
			at := append(slices.Clip(path), f.Key)
			if member := c.complete(c.member(value, f.Field, at), f.Sub, at); len(member) > 0 {
				object = withMember(object, f.Key, member)
			}
		}
	}
	return object
}

// member returns the value of an object's field, or nil if that is not known.
func (c *completer) member(object []byte, f *graph.Field, path []string) []byte {
	op, parent := c.operations[f], jsonscan.Get(object, handleKey)
	if op == nil || c.unfollowed[op] || len(parent) == 0 {
		return jsonscan.Get(object, f.Name)
	}
	key := fieldOf{f, string(parent)}
	if c.known[key] == nil {
		args := make([]json.RawMessage, len(op.Args))
		args[0], c.known[key] = parent, &graph.Result{}
		c.missing = append(c.missing, &graph.Call{Operation: op, Effect: graph.Read, Args: args, Scratch: c.call.Scratch})
		c.awaited = append(c.awaited, c.known[key])
	}
	result := c.known[key]
	for _, err := range append([]*graph.Error{result.Err}, result.Partial...) {
		if err != nil {
			moved := *err
			moved.Path = slices.Concat(path, err.Path)
			c.partial = append(c.partial, &moved)
		}
	}
	if result.Err != nil {
		return []byte("null")
	}
	return result.Data
}

func withMember(object []byte, key string, value []byte) []byte {
	if len(jsonscan.Get(object, key)) > 0 {
		return jsonscan.Set(object, value, key)
	}
	out := jsonscan.AppendKey(slices.Clone(object[:len(object)-1]), key)
	return append(append(out, value...), '}')
}

// confirmEnds looks past each short page of a batch at once. Most are the last, and the
// engine would spend a call of the request's allowance on each to learn that.
func (x *executor) confirmEnds(ctx context.Context, calls []*graph.Call, results []graph.Result) {
	var next []*graph.Call
	var doubted []*graph.Page
	for i, result := range results {
		page := result.Page
		if page != nil && page.More == graph.PossiblyMore && page.Cursor != "" && calls[i].Items > 0 {
			call := *calls[i]
			call.Cursor = page.Cursor
			next, doubted = append(next, &call), append(doubted, page)
		}
	}
	if len(next) < 2 {
		return
	}
	for i, result := range x.pager.Execute(ctx, next, x.resolveSelected) {
		hasItems := func(path []string) bool {
			return len(slices.Collect(jsonscan.Items(jsonscan.Get(result.Data, path...)))) > 0
		}
		last := result.Page
		if last != nil && last.More == graph.NoMore && !hasItems(last.Items) && !slices.ContainsFunc(last.Also, hasItems) {
			*doubted[i] = *last
		}
	}
}

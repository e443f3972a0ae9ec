package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/e2e/programs"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/openapi"
)

// A standing is the most that has been learned of a relation. A later one
// overrides an earlier.
type standing int

const (
	unreached standing = iota
	// refused is a call to the right place that the server answered with an error.
	refused
	rightButEmpty
	right
	wrong
)

// A crawl follows every relation from every object that it meets, wherever in
// whichever reply, and checks each call against the ledger.
type crawl struct {
	ctx    context.Context
	graph  *graph.Graph
	ledger ledger

	relations map[*graph.Type][]*graph.Relation
	replies   map[string]*reply
	pending   []*reply

	standings map[*graph.Relation]standing
	faults    map[*graph.Relation]string
	uses      int

	// unbound counts, for each relation, the objects that gave a coded error.
	unbound map[string]int
}

// A reply is a call that has been made, and its outcome.
type reply struct {
	call   *graph.Call
	data   json.RawMessage
	value  any
	failed bool
}

func checkLive(ctx context.Context, server *programs.Server, r *report) error {
	known, err := readLedger(&api{ctx: ctx, server: server})
	if err != nil {
		return err
	}
	g, err := load(ctx, server.URL+descriptionPath, &openapi.Options{BaseURL: server.URL, Header: http.Header{"Authorization": {server.Authorization}}})
	if err != nil {
		return err
	}
	c := &crawl{
		ctx: ctx, graph: g, ledger: known, relations: map[*graph.Type][]*graph.Relation{}, replies: map[string]*reply{},
		standings: map[*graph.Relation]standing{}, faults: map[*graph.Relation]string{}, unbound: map[string]int{},
	}
	for _, relation := range g.Relations {
		c.relations[relation.On] = append(c.relations[relation.On], relation)
	}
	c.start()
	for i := 0; i < len(c.pending); i++ {
		c.visit(c.pending[i].call, c.pending[i].call.Operation.Result, c.pending[i].value, 0)
	}
	c.report(r)
	return ctx.Err()
}

func (c *crawl) start() {
	roots := map[string][]json.RawMessage{
		"GET /admin/users": nil, "GET /orgs": nil, "GET /repos/search": nil, "GET /repos/issues/search": nil,
		"GET /packages/{owner}": {json.RawMessage(`"acme"`)},
	}
	for _, op := range c.graph.Operations {
		if args, ok := roots[op.Origin]; ok {
			call := newCall(op)
			copy(call.Args, args)
			c.execute(call)
		}
	}
}

func newCall(op *graph.Operation) *graph.Call {
	return &graph.Call{Operation: op, Effect: graph.Read, Args: make([]json.RawMessage, len(op.Args))}
}

// execute makes each distinct call once, and queues its result to be visited.
func (c *crawl) execute(call *graph.Call) *reply {
	key := fmt.Sprintf("%s %s", call.Operation.Origin, call.Args)
	if c.replies[key] == nil {
		result := c.graph.Executor.Execute(c.ctx, call)
		c.replies[key] = &reply{call: call, data: result.Data, value: decode(result.Data), failed: result.Err != nil}
		c.pending = append(c.pending, c.replies[key])
	}
	return c.replies[key]
}

func (c *crawl) visit(call *graph.Call, t *graph.Type, value any, depth int) {
	for t.Of != nil {
		t = t.Of
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			c.visit(call, t, item, depth)
		}
	case object:
		if relations := c.relations[t]; relations != nil {
			parent := graph.Parent{Data: json.RawMessage(encode(value)), Call: call, Depth: depth}
			for _, relation := range relations {
				c.follow(relation, parent, value)
			}
		}
		for _, f := range t.Fields {
			c.visit(call, f.Type, value[f.Name], depth+1)
		}
	}
}

func (c *crawl) follow(relation *graph.Relation, parent graph.Parent, o object) {
	values, err := relation.Bind(parent)
	if c.uses++; err != nil {
		c.unbound[relation.On.Name+"."+relation.Name]++
	}
	if values == nil {
		return
	}
	call := newCall(relation.Operation)
	for i, arg := range relation.Bound {
		call.Args[arg] = values[i]
	}
	got := c.execute(call)
	verdict := right
	switch fault := c.faultOf(relation, o, got); {
	case fault != "":
		verdict, c.faults[relation] = wrong, fault+", in the reply to "+pathOf(parent.Call)
	case relation.Verify != nil && relation.Verify(values, got.data) != nil:
		verdict, c.faults[relation] = wrong, "refused the right reply to "+pathOf(call)
	case got.failed:
		verdict = refused
	case isEmpty(got.value):
		verdict = rightButEmpty
	}
	c.standings[relation] = max(c.standings[relation], verdict)
}

// faultOf says how a call is not the one that a relation promises for o, or "".
func (c *crawl) faultOf(relation *graph.Relation, o object, got *reply) string {
	template, path := relation.Operation.Path, pathOf(got.call)
	tail := template[strings.LastIndexByte(template, '}')+1:]
	if tail == "" {
		return c.faultOfReference(relation, o, got)
	}
	home, ok := c.ledger[entryOf(relation.On.Name, o)]
	switch {
	case !ok:
		return fmt.Sprintf("called %s for an object that the ledger lacks", path)
	case !strings.HasSuffix(path, home+tail):
		return fmt.Sprintf("called %s for the object at %s", path, home)
	default:
		return ""
	}
}

func (c *crawl) faultOfReference(relation *graph.Relation, o object, got *reply) string {
	id, path := text(o, relation.Name+"_id"), pathOf(got.call)
	home, exists := c.ledger[entry{relation.Operation.Result.Name, id}]
	switch {
	case got.value != nil && text(got.value, "id") != id:
		return fmt.Sprintf("%s has the id %s, not %s", path, text(got.value, "id"), id)
	case got.failed && exists && path != home:
		return fmt.Sprintf("called %s for the object at %s", path, home)
	default:
		return ""
	}
}

func pathOf(call *graph.Call) string {
	path := call.Operation.Path
	for i, arg := range call.Operation.Args {
		path = strings.ReplaceAll(path, "{"+arg.Name+"}", fmt.Sprint(decode(call.Args[i])))
	}
	return path
}

// isEmpty reports whether a value is a list of nothing or an envelope of one.
func isEmpty(value any) bool {
	return slices.Contains([]string{"null", "[]", "{}"}, encode(value)) || text(value, "total_count") == "0"
}

func (c *crawl) report(r *report) {
	names := map[standing][]string{}
	for _, relation := range c.graph.Relations {
		s := c.standings[relation]
		names[s] = append(names[s], relation.On.Name+"."+relation.Name)
	}
	good, bad := len(names[right])+len(names[rightButEmpty]), len(names[wrong])
	r.heading("Gitea's relations against the live server")
	r.row("Inferred", len(c.graph.Relations))
	r.row("Right, with data", len(names[right]))
	r.row("Right, with nothing to list", len(names[rightButEmpty]))
	r.row("Wrong for any object", bad)
	r.row("Only ever answered with an error", len(names[refused]))
	r.row("Not reached", len(names[unreached]))
	r.row("Times followed", c.uses)
	for _, name := range slices.Sorted(maps.Keys(c.unbound)) {
		r.row("  unbound: "+name, c.unbound[name])
	}
	r.row("Distinct calls", len(c.replies))
	r.note("Only errors: %s", strings.Join(names[refused], ", "))
	r.note("Not reached: %s", strings.Join(names[unreached], ", "))
	for _, relation := range c.graph.Relations {
		if fault := c.faults[relation]; fault != "" {
			r.note("Wrong: %s.%s %s", relation.On.Name, relation.Name, fault)
		}
	}
	r.share(good, good+bad)
}

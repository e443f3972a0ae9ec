package check

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/bench/corpus/sample"
	"github.com/skein-mcp/skein/bench/corpus/spec"
)

// An operation is one of a description's, with the field that Skein made of it.
type operation struct {
	*subject
	*spec.Operation
	field skein.Field
	def   *ast.FieldDefinition

	// branch varies the members of unions and enums from one operation to the next.
	branch int
}

// A call is one run of an operation.
type call struct {
	args *arguments

	// sent is nil if no request arrived. fault says what is wrong with it.
	sent  *request
	fault *Finding

	response spec.Object
}

// check calls the operation with all that it takes, and then with only what it requires.
func (o *operation) check(ctx context.Context, out *Outcome) {
	class := o.resultClass()
	if out.Counts[class]++; class == Untyped {
		out.tally(class, o.Origin(), finding(Skein, "the result is untyped although its schema gives a type", "%s", o.def.Type))
	}
	r, sel := o.makeReply(), selection{}
	want, lost := o.schema.expect(sel, r.value, o.def.Type)
	if lost != nil {
		sel = selection{"__typename": nil}
	}
	full := o.call(ctx, false, r, sel)
	if full.args.reduced {
		out.Counts[Reduced]++
	}
	if full.args.body != nil && full.args.body.opaque {
		out.Counts[OpaqueBody]++
	}
	fault, before := full.fault, len(out.Findings)
	if fault == nil {
		fault = o.call(ctx, true, r, sel).fault
	}
	out.tally(Carried, o.Origin(), fault)
	if full.sent != nil {
		out.tally(Returned, o.Origin(), o.judgeResult(r, want, lost, full.response))
	}
	if fault == nil {
		out.tally(Accepted, o.Origin(), o.judgeRequest(full))
	}
	if len(out.Findings) == before {
		out.Counts[Passed]++
	}
}

// call tries the body's media types in turn, since the choice among them is Skein's.
func (o *operation) call(ctx context.Context, lean bool, r *reply, sel selection) *call {
	args := o.makeParameters(lean)
	if len(o.Body) == 0 || lean && !o.BodyRequired {
		return o.send(ctx, args, r, sel)
	}
	var best *call
	for _, chosen := range offers(o.Body) {
		c := o.send(ctx, o.withBody(*args, chosen, lean), r, sel)
		if c.fault == nil {
			return c
		}
		if best == nil || best.fault.Kind == wrongMediaType && c.sent != nil {
			best = c
		}
	}
	return best
}

// send charges a failure to Skein unless an argument is known not to fit its schema.
func (o *operation) send(ctx context.Context, args *arguments, r *reply, sel selection) *call {
	c := &call{args: args}
	if c.fault = o.execute(ctx, c, r, sel); c.fault == nil {
		c.fault = o.compare(args, c.sent)
	}
	if c.fault != nil && c.fault.Kind != wrongMediaType && args.flaw != nil {
		c.fault = args.flaw.explaining(c.fault.Detail)
	}
	return c
}

func (o *operation) execute(ctx context.Context, c *call, r *reply, sel selection) *Finding {
	req, err := o.document(c.args, sel)
	if err != nil {
		return finding(Skein, "a value has no place among the arguments", "%v", err)
	}
	var resp skein.Response
	received := o.standIn.during(r, func() { resp = o.server.Execute(ctx, req) })
	decoded, err := spec.DecodeJSON(resp.JSON)
	switch c.response = spec.AsObject(decoded); {
	case err != nil:
		return finding(Skein, "the response is not JSON", "%v", err)
	case len(received) == 0:
		return finding(Skein, "valid arguments are refused", "%s", firstError(c.response))
	case len(received) > 1:
		return finding(Skein, "one call makes several requests", "%d", len(received))
	}
	c.sent = &received[0]
	return nil
}

func firstError(response spec.Object) string {
	if errs := response.List("errors"); len(errs) > 0 {
		return spec.AsObject(errs[0]).Text("message")
	}
	return ""
}

// document returns the GraphQL request that passes args as variables.
func (o *operation) document(args *arguments, sel selection) (skein.Request, error) {
	var declared, passed []string
	variables := map[string]any{}
	pass := func(name string, arg *ast.ArgumentDefinition, v any) (err error) {
		if arg == nil {
			return fmt.Errorf("there is no argument for %s", name)
		}
		declared = append(declared, "$"+arg.Name+": "+arg.Type.String())
		passed = append(passed, arg.Name+": $"+arg.Name)
		variables[arg.Name], err = o.schema.variable(v, arg.Type)
		return err
	}
	for _, p := range args.parameters {
		if err := pass(p.In+" parameter "+p.Name, o.argumentFor(p.Parameter), p.value); err != nil {
			return skein.Request{}, err
		}
	}
	if args.body != nil {
		if err := pass("the body", o.def.Arguments.ForName("input"), args.body.value); err != nil {
			return skein.Request{}, err
		}
	}
	query := o.field.Kind + parenthesize(declared) + " { " + strings.ReplaceAll(o.field.Address, ".", " { ") +
		parenthesize(passed) + sel.String() + strings.Repeat(" }", 1+strings.Count(o.field.Address, "."))
	return skein.Request{Query: query, Variables: spec.EncodeJSON(variables)}, nil
}

func parenthesize(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return "(" + strings.Join(list, ", ") + ")"
}

// judgeResult charges a wrong result to Skein unless the reply does not fit its schema.
func (o *operation) judgeResult(r *reply, want any, lost error, response spec.Object) *Finding {
	got := response["data"]
	for name := range strings.SplitSeq(o.field.Address, ".") {
		got = spec.AsObject(got)[name]
	}
	var f *Finding
	missing, _ := errors.AsType[*noField](lost)
	switch difference := differ("result", want, got, o.schema.composite(o.def.Type) != nil); {
	case missing != nil && missing.property == sample.ExtraKey:
		return finding(Unsupported, "a reply's undeclared key cannot be selected on an object that has fields", "%v", lost)
	case lost != nil:
		f = finding(Skein, "a reply's value has no place in the result", "%v", lost)
	case response.Has("errors"):
		f = finding(Skein, "a valid reply gives an error", "%s", firstError(response))
	case r.body == nil && o.isEmptyResult(got), r.body != nil && difference == "":
		return nil
	default:
		f = finding(Skein, "the result differs from the reply", "%s", difference)
	}
	if flaw := o.replyFlaw(r); flaw != nil {
		return flaw.explaining(f.Detail)
	}
	return f
}

// isEmptyResult reports whether got is what a reply without a body should give.
func (o *operation) isEmptyResult(got any) bool {
	if len(o.Reply) == 0 {
		return got == true
	}
	return got == nil || got == true && o.def.Type.NamedType == "JSON" || o.schema.isOurs(o.def.Type, "Binary")
}

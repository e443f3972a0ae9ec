package engine

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
)

// An Explanation says what a request would do.
type Explanation struct {
	Valid  bool          `json:"valid"`
	Errors diag.List     `json:"errors,omitempty"`
	Depth  int           `json:"depth,omitzero"`
	Fields int           `json:"fields,omitzero"`
	Calls  []PlannedCall `json:"calls"`
}

// A PlannedCall is one call that a request would make.
type PlannedCall struct {
	Address   string `json:"address"`
	Kind      string `json:"kind"`
	Operation string `json:"operation"`

	// Request is what would be sent, without its secrets.
	Request string `json:"request,omitempty"`

	// Each is set if the call repeats: it is "page", or the type for each of
	// whose values a relation is followed.
	Each string `json:"each,omitempty"`
}

// JSON returns the explanation as compact JSON.
func (x Explanation) JSON() []byte {
	// Nothing in an Explanation can fail to encode once bad UTF-8 is allowed.
	out, _ := json.Marshal(x, jsontext.AllowInvalidUTF8(true))
	return out
}

// mostExplained bounds the operations of one document that Explain goes through.
const mostExplained = 10

// Explain takes a request as far as it goes without a call. If the request
// names none of its document's several operations, it explains them all.
func (e *Engine) Explain(req Request) (x Explanation) {
	defer func() {
		if cause := recover(); cause != nil {
			x = Explanation{Errors: diag.List{diag.Panicked(e.Logger, cause)}}
		}
		x.Errors = e.Names.InErrors(x.Errors)
	}()
	e.explain(req, &x)
	if len(x.Errors) > 0 && x.Errors[0].Code == code.BadRequest && req.OperationName == "" {
		if doc, err := e.parse(req.Query); err == nil && len(doc.OperationNames()) > 1 {
			return e.explainEach(req, doc.OperationNames())
		}
	}
	x.Valid = len(x.Errors) == 0
	return x
}

func (e *Engine) explainEach(req Request, names []string) (x Explanation) {
	if len(names) > mostExplained {
		return Explanation{Errors: diag.List{diag.New(code.TooComplex, nil,
			"The document has %d operations; at most %d are checked at once.", len(names), mostExplained).WithHint("Send fewer.")}}
	}
	for _, req.OperationName = range names {
		e.explain(req, &x)
		if len(x.Errors) > 0 {
			return x
		}
	}
	x.Valid = true
	return x
}

func (e *Engine) explain(req Request, x *Explanation) {
	r, errs := e.start(req)
	if errs != nil {
		x.Errors = errs
		return
	}
	x.Depth, x.Fields = max(x.Depth, r.op.Depth), max(x.Fields, r.op.Fields)
	x.Errors = denials(r.plan)
	if r.plan.Writes && len(r.plan.Denied) > 0 {
		return
	}
	for i := range r.tasks {
		t := &r.tasks[i]
		op := t.Field.Operation
		request, errs := r.preview(t)
		if errs != nil {
			x.Errors = append(x.Errors, errs...)
			continue
		}
		planned := PlannedCall{Address: op.Address, Kind: op.Kind(), Operation: op.Def.Origin, Request: request}
		if t.request.Demand.Enough > 0 {
			planned.Each = "page"
		}
		x.Calls = append(x.Calls, planned)
	}
	for _, related := range r.plan.Relations {
		op := related.Operation
		x.Calls = append(x.Calls, PlannedCall{Address: op.Address, Kind: op.Kind(), Operation: op.Def.Origin, Each: related.On.Name})
	}
}

// preview returns what a task would send, or why it could not.
func (r *run) preview(t *task) (string, diag.List) {
	request, err := t.Field.Operation.Graph.Executor.Preview(&t.request.Call)
	if err != nil {
		t.fail(r.client.Describe(t.Field.Operation, err))
	}
	return request, t.Errors
}

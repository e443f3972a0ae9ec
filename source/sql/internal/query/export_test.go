package query

import "github.com/skein-mcp/skein/graph"

// CheckCondition returns the error of a call's where as the condition of a write.
func (c Compiler) CheckCondition(call *graph.Call) *graph.Error {
	c.Caller = call
	b := &builder{Compiler: c}
	b.condition(b.scope(c.Mapping.Operations[call.Operation].Table, false), call.Args[0])
	return b.err
}

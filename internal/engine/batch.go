package engine

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/project"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
)

// jobsFor returns the calls that get what is wanted, using a declared batch
// wherever it stands for two or more.
func (r *run) jobsFor(wanted []*want) []job {
	var jobs []job
	var batched []*schema.Operation
	groups := map[*schema.Operation][]*want{}
	for _, w := range wanted {
		if !w.batchable() {
			jobs = append(jobs, w.job())
			continue
		}
		if groups[w.op] == nil {
			batched = append(batched, w.op)
		}
		groups[w.op] = append(groups[w.op], w)
	}
	for _, op := range batched {
		for group := range slices.Chunk(groups[op], op.Batch.Size) {
			if len(group) == 1 {
				jobs = append(jobs, group[0].job())
			} else {
				jobs = append(jobs, r.batchJob(op.Batch, group))
			}
		}
	}
	return jobs
}

func (w *want) job() job {
	return job{op: w.op, call: w.call, most: w.most, done: func(f *project.Fetched) { w.result = f }}
}

// batchable reports whether the call has a key that can be listed, and no more.
func (w *want) batchable() bool {
	b := w.op.Batch
	if b == nil || w.alone || w.call.Args[b.KeyArg] == nil {
		return false
	}
	for i, arg := range w.call.Args {
		if arg != nil && i != b.KeyArg {
			return false
		}
	}
	key, list := w.call.Args[b.KeyArg], b.With.Field.AllArgs()[b.ListArg].Type
	if list.Nullable().Kind != graph.List {
		return !bytes.ContainsRune(key, ',')
	}
	return schema.Fit(key, list.Nullable().Of) != nil
}

func (r *run) batchJob(b *schema.Batch, group []*want) job {
	list := b.With.Field.AllArgs()[b.ListArg].Type.Nullable()
	keys := make([][]byte, len(group))
	for i, w := range group {
		if keys[i] = jsonscan.Unquote(w.call.Args[b.KeyArg]); list.Kind == graph.List {
			keys[i] = schema.Fit(w.call.Args[b.KeyArg], list.Of)
		}
	}
	call := new(r.newCall(b.With, make([]json.RawMessage, len(b.With.Def.Args))))
	if list.Kind == graph.List {
		call.Args[b.ListArg] = jsonscan.Array(keys)
	} else {
		call.Args[b.ListArg] = diag.AppendString(nil, string(bytes.Join(keys, []byte(","))))
	}
	// Records are matched by key, never by position. One that is missing is
	// fetched alone, which gives either the record or the API's reason.
	return job{op: b.With, call: call, most: len(group), done: func(f *project.Fetched) {
		records := map[string][]byte{}
		for record := range jsonscan.Items(jsonscan.Get(f.Data, b.Items...)) {
			records[string(jsonscan.Unquote(jsonscan.Get(record, b.Key...)))] = record
		}
		for _, w := range group {
			if record := records[string(jsonscan.Unquote(w.call.Args[b.KeyArg]))]; record != nil {
				w.result = &project.Fetched{Data: record, Call: w.call}
			} else if f.Err != nil {
				w.result = &project.Fetched{Err: f.Err}
			}
		}
	}}
}

package mcpserver

import (
	"bytes"
	"encoding/json"
	"sync"
)

var replies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// recycle lets the buffer of a rare large reply go.
func recycle(reply *bytes.Buffer) {
	const mostKept = 128 << 10
	if reply.Reset(); reply.Cap() <= mostKept {
		replies.Put(reply)
	}
}

// encode writes the answer to a plain call.
func (h *httpHandler) encode(out *bytes.Buffer, p *plainCall, r result) {
	out.WriteString(`{"jsonrpc":"2.0","id":`)
	out.Write(p.id)
	out.WriteString(`,"result":{`)
	if p.revision == statelessSince {
		out.WriteString(`"_meta":`)
		out.Write(h.meta)
		out.WriteByte(',')
	}
	if r.structured || len(r.notes)+len(r.links)+len(r.images) > 0 {
		// With no header the SDK assumes a revision that has no links, as does "".
		whole, _ := json.Marshal(r.forClient(p.revision)) // what is structured is our own JSON
		out.Write(bytes.TrimSuffix(bytes.TrimPrefix(whole, []byte("{")), []byte("}")))
	} else {
		out.WriteString(`"content":[{"type":"text","text":`)
		_ = json.NewEncoder(out).Encode(r.text) // a string always encodes
		out.Truncate(out.Len() - len("\n"))
		if out.WriteString("}]"); r.isError {
			out.WriteString(`,"isError":true`)
		}
	}
	if p.revision == statelessSince {
		out.WriteString(`,"resultType":"complete"`)
	}
	out.WriteString("}}")
}

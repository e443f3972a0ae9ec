package mcpserver

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// errorReply encodes the JSON-RPC error that answers a message which never
// reached a handler. Its id is the message's if that can be read, else null.
func errorReply(message []byte, errorCode int64, text string) []byte {
	reply, _ := json.Marshal(struct { // the id is valid JSON, so this always encodes
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", messageID(message), jsonrpc.Error{Code: errorCode, Message: text}})
	return reply
}

// messageID returns a message's id if it is a string or a number, else nil.
func messageID(message []byte) json.RawMessage {
	var envelope struct {
		ID json.RawMessage `json:"id"`
	}
	if json.Unmarshal(message, &envelope) != nil || len(envelope.ID) == 0 {
		return nil
	}
	if c := envelope.ID[0]; c == '"' || c == '-' || '0' <= c && c <= '9' {
		return envelope.ID
	}
	return nil
}

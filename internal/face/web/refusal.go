package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/skein-mcp/skein/graph/code"
)

const tryLater = "Try again shortly. If it lasts, tell the server's operator."

// A refusal is the answer to a request that is not executed.
type refusal struct {
	status  int
	code    string
	message string
	hint    string
}

func bodyTooLarge(limit int64) *refusal {
	return &refusal{http.StatusRequestEntityTooLarge, code.TooLarge,
		fmt.Sprintf("the request body is over the limit of %d bytes", limit), "Send less at once."}
}

// write sends the refusal as the endpoint's clients expect errors: JSON-RPC at
// /mcp, and a GraphQL response anywhere else.
func (f *refusal) write(w http.ResponseWriter, r *http.Request) {
	const serverError = -32000 // JSON-RPC's code for an error of the transport
	type object = map[string]any
	details := object{"code": f.code, "hint": f.hint}
	body := object{"errors": []object{{"message": f.message, "extensions": details}}}
	mediaType, _ := responseType(r.Header)
	if endpoint(r) == "/mcp" {
		mediaType = mediaJSON
		body = object{"jsonrpc": "2.0", "id": nil, "error": object{"code": serverError, "message": f.message, "data": details}}
	}
	encoded, _ := json.Marshal(body) // strings and numbers always encode
	writeBody(w, f.status, mediaType, encoded)
}

func writeBody(w http.ResponseWriter, status int, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // the caller has gone if this fails
}

package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A graphqlHandler serves the GraphQL-over-HTTP specification.
type graphqlHandler func(context.Context, engine.Request) engine.Response

func (execute graphqlHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Add("Vary", "Accept")
	if refused := execute.serve(w, r); refused != nil {
		refused.write(w, r)
	}
}

func (execute graphqlHandler) serve(w http.ResponseWriter, r *http.Request) *refusal {
	if r.Method != http.MethodGet && r.Method != http.MethodPost {
		w.Header().Set("Allow", "GET, POST")
		return &refusal{http.StatusMethodNotAllowed, code.BadRequest, "/graphql takes only GET and POST", howToPost}
	}
	mediaType, acceptable := responseType(r.Header)
	if !acceptable {
		return &refusal{http.StatusNotAcceptable, code.BadRequest, "the Accept header allows no GraphQL response",
			"Accept " + mediaGraphQL + " or " + mediaJSON + "."}
	}
	req, refused := readRequest(r)
	if refused != nil {
		return refused
	}
	resp := execute(r.Context(), req)
	if r.Method == http.MethodGet && resp.Refusal == code.WrongTool {
		w.Header().Set("Allow", "POST")
		return &refusal{http.StatusMethodNotAllowed, code.BadRequest, "GET cannot run a mutation", howToPost}
	}
	writeBody(w, statusOf(resp, mediaType), mediaType, resp.JSON)
	return nil
}

// statusOf is 200 for a response with data. Under the older media type it is
// 200 for any well-formed request that need not wait, as clients there trust no other status.
func statusOf(resp engine.Response, mediaType string) int {
	switch {
	case resp.Refusal == code.RateLimited:
		return http.StatusTooManyRequests
	case resp.Refusal == code.Unavailable:
		return http.StatusServiceUnavailable
	case resp.Refusal == "" || mediaType == mediaJSON:
		return http.StatusOK
	case resp.Refusal == code.WritesDisabled, resp.Refusal == code.NotListed, resp.Refusal == code.Unconfirmed, resp.Refusal == code.Forbidden:
		return http.StatusForbidden
	case resp.Refusal == code.Internal:
		return http.StatusInternalServerError
	default:
		return http.StatusBadRequest
	}
}

const howToPost = `POST a JSON object such as {"query": "{ __typename }"} with Content-Type: application/json.`

func malformed(message string) *refusal {
	return &refusal{http.StatusBadRequest, code.BadRequest, message, howToPost}
}

// parameters holds a request's parameters as JSON, whichever way they came.
type parameters map[string]json.RawMessage

func readRequest(r *http.Request) (engine.Request, *refusal) {
	req, read := engine.Request{Header: r.Header}, bodyParameters
	if r.Method == http.MethodGet {
		req.Only, read = engine.Reads, urlParameters
	}
	params, refused := read(r)
	if refused != nil {
		return req, refused
	}
	if params.omits("query") {
		return req, malformed("query is required")
	}
	req.Variables = params["variables"]
	return req, cmp.Or(
		params.readString("query", &req.Query),
		params.readString("operationName", &req.OperationName),
		params.checkObject("variables"),
		params.checkObject("extensions"),
	)
}

// bodyParameters refuses forms and plain text, which a page on any origin can
// post without a preflight.
func bodyParameters(r *http.Request) (parameters, *refusal) {
	if !isJSON(r.Header.Get("Content-Type")) {
		return nil, &refusal{http.StatusUnsupportedMediaType, code.BadRequest, "Content-Type must be application/json, in UTF-8", howToPost}
	}
	body, err := io.ReadAll(r.Body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, bodyTooLarge(tooLarge.Limit)
	}
	if err != nil {
		return nil, malformed("the request body ended early or came too slowly")
	}
	var params parameters
	err = json.Unmarshal(body, &params)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, malformed("the request body is not JSON: " + syntax.Error())
	}
	if err != nil {
		return nil, malformed("the request body must be one JSON object")
	}
	given := url.Values{}
	for name := range jsonscan.Members(body) {
		given.Add(string(name), "")
	}
	return params, refuseRepeated(given)
}

func urlParameters(r *http.Request) (parameters, *refusal) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, malformed("the query string is not URL-encoded")
	}
	params := parameters{}
	for _, name := range []string{"query", "operationName"} {
		if values.Has(name) {
			params[name], _ = json.Marshal(values.Get(name)) // a string always encodes
		}
	}
	for _, name := range []string{"variables", "extensions"} {
		params[name] = bytes.TrimSpace([]byte(values.Get(name)))
	}
	return params, refuseRepeated(values)
}

// refuseRepeated refuses a parameter that is given twice, since one value would be lost.
func refuseRepeated(given url.Values) *refusal {
	for _, name := range []string{"query", "operationName", "variables"} {
		if len(given[name]) > 1 {
			return malformed(name + " is given twice")
		}
	}
	return nil
}

func (p parameters) omits(name string) bool {
	return len(p[name]) == 0 || string(p[name]) == "null"
}

func (p parameters) readString(name string, into *string) *refusal {
	if p.omits(name) || json.Unmarshal(p[name], into) == nil {
		return nil
	}
	return malformed(name + " must be a string")
}

func (p parameters) checkObject(name string) *refusal {
	if p.omits(name) || p[name][0] == '{' && json.Valid(p[name]) {
		return nil
	}
	return malformed(name + " must be a JSON object")
}

package graphql

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/upstream"
	"github.com/skein-mcp/skein/source/internal/sdlgraph"
)

const introspectionTimeout = 2 * time.Minute

// readSchema reads a file of SDL, or a saved introspection result.
func readSchema(path string, limit int64) (*sdlgraph.Schema, error) {
	content, err := readFile(path, limit)
	if err != nil {
		return nil, fmt.Errorf("graphql.Options.Schema: %w", err)
	}
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	if trimmed := bytes.TrimSpace(content); bytes.HasPrefix(trimmed, []byte("{")) {
		return savedIntrospection(path, trimmed)
	}
	doc, err := sdlgraph.Parse(path, string(content))
	if err != nil {
		return nil, fmt.Errorf("%w; graphql.Options.Schema takes the endpoint's SDL", err)
	}
	return sdlgraph.Convert(path, doc)
}

func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	if limit <= 0 {
		return io.ReadAll(file)
	}
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s is larger than %d bytes; raise Options.Limits.DescriptionBytes", path, limit)
	}
	return content, err
}

func savedIntrospection(path string, content []byte) (*sdlgraph.Schema, error) {
	value := jsonscan.Get(content, "data", "__schema")
	if value == nil {
		value = jsonscan.Get(content, "__schema")
	}
	if value == nil {
		return nil, fmt.Errorf("%s: this is neither SDL nor an introspection result; give graphql.Options.Schema one of those", path)
	}
	return fromIntrospection(path, value)
}

func fromIntrospection(name string, value []byte) (*sdlgraph.Schema, error) {
	doc, err := sdlgraph.FromIntrospection(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give the endpoint's SDL with graphql.Options.Schema FILE", name, err)
	}
	return sdlgraph.Convert(name, doc)
}

// introspectionQueries go from the newest specification to the oldest, since a
// server refuses the whole of a query that has anything it does not know.
var introspectionQueries = []string{
	introspectionQuery("description", "isOneOf", "(includeDeprecated: true)", "isDeprecated deprecationReason"),
	introspectionQuery("description", "", "(includeDeprecated: true)", "isDeprecated deprecationReason"),
	introspectionQuery("", "", "", ""),
}

func introspectionQuery(ofSchema, ofType, inputArgs, ofInput string) string {
	return `query IntrospectionQuery { __schema { ` + ofSchema + `
  queryType { name } mutationType { name } subscriptionType { name }
  types { kind name description ` + ofType + `
    fields(includeDeprecated: true) { name description isDeprecated deprecationReason type { ...Ref } args` + inputArgs + ` { ...Input } }
    inputFields` + inputArgs + ` { ...Input }
    enumValues(includeDeprecated: true) { name description isDeprecated deprecationReason }
    interfaces { name } possibleTypes { name } } } }
fragment Input on __InputValue { name description defaultValue type { ...Ref } ` + ofInput + ` }
fragment Ref on __Type { kind name ofType { kind name ofType { kind name ofType { kind name
  ofType { kind name ofType { kind name ofType { kind name ofType { kind name } } } } } } } }`
}

func introspect(ctx context.Context, e *endpoint, limit int64) (*sdlgraph.Schema, error) {
	limited, cancel := context.WithTimeout(ctx, introspectionTimeout)
	defer cancel()
	client := e.client(limit)
	var failure *graph.Error
	for _, query := range introspectionQueries {
		reply, err := client.Do(limited, e.request(requestBody(query, nil), nil, true))
		if ctx.Err() != nil {
			return nil, fmt.Errorf("%s: %w", e, ctx.Err())
		}
		if err != nil {
			return nil, unreached(e, err, limit)
		}
		var value []byte
		if value, failure = schemaIn(reply, e.secrets); failure == nil {
			return fromIntrospection(e.String(), value)
		}
		if !mayBeTooNew(reply.Status) {
			break
		}
	}
	return nil, fmt.Errorf("%s: introspection failed: %w; %s, or give the endpoint's SDL with graphql.Options.Schema FILE", e, failure, remedy(failure))
}

// schemaIn returns the value of __schema in a reply.
func schemaIn(reply *upstream.Reply, secrets upstream.Secrets) ([]byte, *graph.Error) {
	resp, err := readResponse(reply, secrets, true)
	if err != nil {
		return nil, err
	}
	if value := jsonscan.Get(resp.data, "__schema"); !jsonscan.IsNull(value) {
		return value, nil
	}
	if len(resp.errors) > 0 {
		return nil, resp.errors[0]
	}
	return nil, &graph.Error{Code: errUpstream, Message: "the reply has no schema"}
}

// mayBeTooNew reports whether servers answer an invalid query with this status.
func mayBeTooNew(status int) bool {
	return status < 300 || status == http.StatusBadRequest || status == http.StatusUnprocessableEntity || status == http.StatusInternalServerError
}

func unreached(e *endpoint, err *graph.Error, limit int64) error {
	if err.Code == code.ReplyTooLarge {
		return fmt.Errorf("%s: the schema is larger than %d bytes; raise Options.Limits.DescriptionBytes", e, limit)
	}
	return fmt.Errorf("%s: %w; %s, or give the endpoint's SDL with graphql.Options.Schema FILE", e, err, remedy(err))
}

func remedy(err *graph.Error) string {
	switch {
	case err.Status == http.StatusUnauthorized, err.Status == http.StatusForbidden:
		return "give a credential with graphql.Options.Header 'Authorization: …'"
	case err.Code == code.Unreachable:
		return err.Hint
	case err.Code == code.BadReply, err.Code == code.BadRedirect, err.Code == code.Timeout, !mayBeTooNew(err.Status):
		return "check that graphql.New's endpoint is the endpoint's address, which often ends in /graphql"
	}
	return "enable introspection on the server"
}

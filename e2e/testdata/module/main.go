// This program embeds Skein in a service on each of several routers. It calls
// each through MCP, mounted on that same router, and prints the answer.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/labstack/echo/v4"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/humaapi"
	"github.com/skein-mcp/skein/source/openapi"
)

const description = `
openapi: 3.1.0
servers: [{url: /api}]
paths:
  /notes/{id}:
    get:
      operationId: get
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {content: {application/json: {schema: {properties: {id: {type: string}, by: {type: string}}}}}}
`

// A Note says which user the router's middleware found.
type Note struct {
	ID string `json:"id"`
	By string `json:"by"`
}

type userKey struct{}

func main() {
	gin.SetMode(gin.ReleaseMode)
	for _, service := range []func() (string, http.Handler){withChi, withHumaOnChi, withGin, withEcho} {
		name, handler := service()
		fmt.Println(name, ask(handler))
	}
}

func withChi() (string, http.Handler) {
	router := chi.NewRouter()
	router.Use(authenticate)
	router.Get("/api/notes/{id}", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(Note{chi.URLParam(r, "id"), r.Context().Value(userKey{}).(string)})
	})
	router.Mount("/agents/mcp", mcp(described(router)))
	return "chi", router
}

func withHumaOnChi() (string, http.Handler) {
	router, inner := chi.NewRouter(), chi.NewRouter()
	router.Use(authenticate)
	router.Mount("/api", inner)
	config := huma.DefaultConfig("Notes", "1.0.0")
	config.Servers = []*huma.Server{{URL: "https://notes.example/api"}}
	api := humachi.New(inner, config)
	get := huma.Operation{Method: http.MethodGet, Path: "/notes/{id}", OperationID: "get"}
	huma.Register(api, get, func(ctx context.Context, in *struct {
		ID string `path:"id"`
	}) (*struct{ Body Note }, error) {
		return &struct{ Body Note }{Note{in.ID, ctx.Value(userKey{}).(string)}}, nil
	})
	router.Mount("/agents/mcp", mcp(humaapi.New(api, &openapi.Options{Handler: router})))
	return "huma", router
}

func withGin() (string, http.Handler) {
	router := gin.New()
	router.Use(func(c *gin.Context) { c.Set("user", user(c.Request)) })
	router.GET("/api/notes/:id", func(c *gin.Context) { c.JSON(http.StatusOK, Note{c.Param("id"), c.GetString("user")}) })
	router.Any("/agents/mcp", gin.WrapH(mcp(described(router))))
	return "gin", router
}

func withEcho() (string, http.Handler) {
	router := echo.New()
	router.Use(echo.WrapMiddleware(authenticate))
	router.GET("/api/notes/:id", func(c echo.Context) error {
		return c.JSON(http.StatusOK, Note{c.Param("id"), c.Request().Context().Value(userKey{}).(string)})
	})
	router.Any("/agents/mcp", echo.WrapHandler(mcp(described(router))))
	return "echo", router
}

func user(r *http.Request) string {
	return map[string]string{"Bearer first-token": "ada"}[r.Header.Get("Authorization")]
}

func authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), userKey{}, user(r))))
	})
}

func described(router http.Handler) graph.Source {
	return openapi.New("notes", &openapi.Options{Document: []byte(description), Handler: router})
}

func mcp(source graph.Source) http.Handler {
	server, err := skein.New(context.Background(), []graph.Source{source}, nil)
	if err != nil {
		log.Fatal(err)
	}
	handler, err := server.MCPHandler(nil)
	if err != nil {
		log.Fatal(err)
	}
	return handler
}

func ask(service http.Handler) string {
	const message = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "graphql_query",
		"arguments": {"query": "{ notes { a: get(id: \"n1\") { id by } b: get(id: \"n2\") { id } } }"}}}`
	r := httptest.NewRequest(http.MethodPost, "https://notes.example/agents/mcp", strings.NewReader(message))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "Bearer first-token")
	w := httptest.NewRecorder()
	service.ServeHTTP(w, r)
	var reply struct {
		Result struct{ Content []struct{ Text string } }
	}
	if err := json.Unmarshal(w.Body.Bytes(), &reply); err != nil || len(reply.Result.Content) == 0 {
		log.Fatalf("MCP answered %d %s", w.Code, w.Body)
	}
	return reply.Result.Content[0].Text
}

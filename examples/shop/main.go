// Shop is a huma service that serves its own API to agents, over MCP at /mcp.
//
//	SHOP_TOKEN=secret go run ./examples/shop
//
// Anyone may browse the catalog, and orders need the token. Only this file knows
// of Skein.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/humaapi"
	"github.com/skein-mcp/skein/source/openapi"
)

func main() {
	addr := flag.String("http", "127.0.0.1:8080", "listen at this address")
	flag.Parse()
	handler, err := service(context.Background(), os.Getenv("SHOP_TOKEN"))
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("the API is described at http://%s/openapi.json, and MCP is at http://%[1]s/mcp", *addr)
	server := &http.Server{Addr: *addr, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

func service(ctx context.Context, token string) (http.Handler, error) {
	mux := http.NewServeMux()
	api := humago.New(mux, huma.DefaultConfig("Shop", "1.0.0"))
	newShop().register(api, token)

	// Calls enter at the outermost handler, so any middleware around mux belongs here too.
	source := humaapi.New(api, &openapi.Options{Handler: mux})
	server, err := skein.New(ctx, []graph.Source{source}, &skein.Options{AllowWrite: true})
	if err != nil {
		return nil, err
	}
	mcp, err := server.MCPHandler(nil)
	if err != nil {
		return nil, err
	}
	mux.Handle("/mcp", mcp)
	return mux, nil
}

// Notes is a service whose handlers are reached in three ways: by a browser with a
// cookie, by a script with a bearer token, and by an MCP client through OAuth.
//
//	NOTES_CLIENT_SECRET=... go run ./examples/notes -issuer https://id.example.com -client-id ID
//
// Register one application at the OpenID provider, with the redirect URI
// http://127.0.0.1:8080/auth/callback. The browser and MCP clients share it.
// Only this file knows of Skein.
package main

import (
	"context"
	"flag"
	"log"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/oauth/login"
	"github.com/skein-mcp/skein/source/humaapi"
	"github.com/skein-mcp/skein/source/openapi"
)

const callbackPath = "/auth/callback"

type settings struct {
	publicURL, issuer, clientID, clientSecret string
}

func main() {
	s := settings{clientSecret: os.Getenv("NOTES_CLIENT_SECRET")}
	addr := flag.String("http", "127.0.0.1:8080", "listen at this loopback address")
	flag.StringVar(&s.issuer, "issuer", "", "the OpenID provider's URL")
	flag.StringVar(&s.clientID, "client-id", "", "the application's ID at the provider")
	flag.Parse()
	s.publicURL = "http://" + *addr
	handler, err := service(context.Background(), s)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("log in at %s/auth/login, or add %[1]s/agent/mcp to an MCP client", s.publicURL)
	server := &http.Server{Addr: *addr, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

func service(ctx context.Context, s settings) (http.Handler, error) {
	users, err := newAccounts(ctx, s)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	api := humago.New(routes, huma.DefaultConfig("Notes", "1.0.0"))
	newNotebook().register(api)

	// A call that comes through Skein has an identity, which no HTTP request can forge.
	private := requireUser(routes, func(r *http.Request) string {
		if id := graph.IdentityOf(r.Context()); id != nil {
			return id.Subject
		}
		return users.of(r)
	})
	server, err := skein.New(ctx, []graph.Source{humaapi.New(api, &openapi.Options{Handler: private})}, &skein.Options{AllowWrite: true})
	if err != nil {
		return nil, err
	}
	provider := login.Provider{Issuer: s.issuer, ClientID: s.clientID, ClientSecret: s.clientSecret, Scopes: scopes}
	guard, err := login.New(ctx, provider, s.publicURL+"/agent/mcp", &login.Options{
		Allow: []string{"*"}, RoutesPath: "/oauth", CallbackPath: callbackPath, Logger: slog.Default(),
	})
	if err != nil {
		return nil, err
	}
	agent, err := server.Handler(&skein.HTTPOptions{Guard: guard})
	if err != nil {
		return nil, err
	}

	sameOrigin := http.NewCrossOriginProtection()
	mux := http.NewServeMux()
	mux.Handle("/", sameOrigin.Handler(private))
	mux.Handle("/agent/", http.StripPrefix("/agent", agent))
	mux.HandleFunc("GET /auth/login", users.start)
	mux.HandleFunc("GET "+callbackPath, users.finish)
	mux.Handle("POST /auth/tokens", sameOrigin.Handler(http.HandlerFunc(users.newToken)))
	return guard.Wrap(mux), nil
}

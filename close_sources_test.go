package skein_test

import (
	"database/sql"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/graphql"
	"github.com/skein-mcp/skein/source/openapi"
	skeinsql "github.com/skein-mcp/skein/source/sql"
)

// SQLite removes a database's log when its last connection closes.
func TestReloadsLeaveNoConnectionToADatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := db.Exec(`PRAGMA journal_mode = WAL; CREATE TABLE items (id INTEGER PRIMARY KEY); INSERT INTO items VALUES (7)`); err != nil {
		t.Fatal(err)
	}
	source := skeinsql.New(path, nil)
	server := reloadable(t, []graph.Source{source})
	for range 50 {
		reload(t, server, source)
		wantContains(t, string(server.Execute(t.Context(), skein.Request{Query: "{ list_items { id } }"}).JSON), `"id":7`)
	}
	if err := server.Close(); err != nil {
		t.Error(err)
	}
	_ = db.Close()
	if _, err := os.Stat(path + "-wal"); !os.IsNotExist(err) {
		t.Errorf("a connection still has the log open: %v", err)
	}
}

func TestCloseDropsIdleConnectionsToAnAPI(t *testing.T) {
	const description = `{"openapi": "3.0.0", "paths": {"/word": {"get": {"operationId": "word", "tags": ["a"], "responses": {"200": {"description": ""}}}}}}`
	schema := filepath.Join(t.TempDir(), "schema.graphql")
	if err := os.WriteFile(schema, []byte("type Query { word: String }"), 0o600); err != nil {
		t.Fatal(err)
	}
	for document, source := range map[string]func(url string) graph.Source{
		"{ a { word } }": func(url string) graph.Source {
			return openapi.New("api", &openapi.Options{Document: []byte(description), BaseURL: url})
		},
		"{ word }": func(url string) graph.Source { return graphql.New(url, &graphql.Options{Schema: schema}) },
	} {
		api := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"data": {"word": "hello"}}`)
		}))
		closed := make(chan struct{}, 1)
		api.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				closed <- struct{}{}
			}
		}
		api.Start()
		t.Cleanup(api.Close)
		server := reloadable(t, []graph.Source{source(api.URL)})
		if got := server.Execute(t.Context(), skein.Request{Query: document}); got.HasErrors {
			t.Fatalf("%s gave %s", document, got.JSON)
		}
		if err := server.Close(); err != nil {
			t.Error(err)
		}
		select {
		case <-closed:
		case <-time.After(20 * time.Second): // It would time out by itself after 50.
			t.Errorf("the connection of %s stayed open", document)
		}
	}
}

//go:build unix

package main

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// handWrittenDSN is the variable that makes this program the hand-written server.
const handWrittenDSN = "SKEIN_BENCH_SQL_SERVE"

// startHandWritten serves the join from a process of its own, as Skein is served.
func startHandWritten(ctx context.Context, dsn string) (*endpoint, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return startEndpoint(ctx, func(port string) *exec.Cmd {
		cmd := command(ctx, self)
		cmd.Env = []string{handWrittenDSN + "=" + dsn, "PORT=" + port}
		return cmd
	})
}

// serveHandWritten takes a question's name for its query. Any other has no data.
func serveHandWritten(dsn, port string) error {
	pool, err := pgxpool.New(context.Background(), dsn)
	if err != nil {
		return err
	}
	ways := map[string]way{}
	for _, q := range questions {
		ways[q.String()] = q.joined(pool)
	}
	handle := func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Query     string
			Variables struct{ Shelf int }
		}
		reply, err := []byte(`{"data":{}}`), json.NewDecoder(r.Body).Decode(&request)
		if ask := ways[request.Query]; ask != nil {
			reply, err = ask(r.Context(), request.Variables.Shelf)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply) // The client reports a short reply.
	}
	return (&http.Server{Addr: "127.0.0.1:" + port, Handler: http.HandlerFunc(handle), ReadHeaderTimeout: time.Minute}).ListenAndServe()
}

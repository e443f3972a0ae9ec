package main

import (
	"context"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

// A Note is seen by its author alone.
type Note struct {
	ID   int    `json:"id" readOnly:"true"`
	Text string `json:"text" minLength:"1"`
}

type body[T any] struct{ Body T }

type userKey struct{}

// requireUser admits the requests that identify finds a user for.
func requireUser(next http.Handler, identify func(*http.Request) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user := identify(r)
		if user == "" {
			http.Error(w, "log in at /auth/login, or send a bearer token", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), userKey{}, user)))
	})
}

func userOf(ctx context.Context) string { return ctx.Value(userKey{}).(string) }

type notebook struct {
	mu    sync.Mutex
	notes map[string][]Note // by user
}

func newNotebook() *notebook { return &notebook{notes: map[string][]Note{}} }

func (n *notebook) register(api huma.API) {
	huma.Register(api, huma.Operation{Method: http.MethodGet, Path: "/notes", OperationID: "list-notes", Summary: "List your notes"}, n.list)
	huma.Register(api, huma.Operation{Method: http.MethodPost, Path: "/notes", OperationID: "add-note", Summary: "Write a note"}, n.add)
}

func (n *notebook) list(ctx context.Context, _ *struct{}) (*body[[]Note], error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return &body[[]Note]{append([]Note{}, n.notes[userOf(ctx)]...)}, nil
}

func (n *notebook) add(ctx context.Context, in *body[Note]) (*body[Note], error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	user := userOf(ctx)
	note := Note{len(n.notes[user]) + 1, in.Body.Text}
	n.notes[user] = append(n.notes[user], note)
	return &body[Note]{note}, nil
}

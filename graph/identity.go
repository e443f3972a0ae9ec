package graph

import (
	"context"
	"encoding/json"
)

// An Identity is a caller whose token the server has verified. It must not change.
type Identity struct {
	// Issuer and Subject together tell the caller from every other, for good.
	Issuer, Subject string

	// Name is what a person would call the caller, and Client is the program that
	// calls for them. Either may be empty.
	Name, Client string

	Scopes []string

	// Claims is a JSON object of all that is known of the caller, or empty.
	Claims json.RawMessage
}

type identityKey struct{}

// WithIdentity returns a context whose requests are made for id.
func WithIdentity(ctx context.Context, id *Identity) context.Context {
	return context.WithValue(ctx, identityKey{}, id)
}

// IdentityOf returns the verified caller of a request or a call, or nil.
func IdentityOf(ctx context.Context) *Identity {
	id, _ := ctx.Value(identityKey{}).(*Identity)
	return id
}

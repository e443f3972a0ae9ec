package main

import (
	"context"
	"log/slog"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/store"
)

// oauthFlags choose the guard of the HTTP endpoints.
type oauthFlags struct{}

func (o *oauthFlags) register(*pflag.FlagSet) {}

// set reports that some flag asks for OAuth.
func (o *oauthFlags) set() bool { return false }

// guard returns the guard that the flags ask for. It is called only if they are set.
func (o *oauthFlags) guard(context.Context, process, store.Store, *slog.Logger) (skein.Guard, error) {
	return nil, nil
}

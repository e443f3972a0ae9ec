package cmdline

import (
	"errors"

	"github.com/skein-mcp/skein/internal/diag"
)

// Flags turns the options that a text names into flags.
var Flags = diag.NewNames(FlagNames)

// WithFlags returns err, which may be nil, naming flags where it named options.
func WithFlags(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(Flags.In(err.Error()))
}

// FlagNames gives the flag or variable for each option that the library's messages name.
var FlagNames = map[string]string{
	"Options.Include":                 "--include",
	"Options.Exclude":                 "--exclude",
	"Options.AllowWrite":              "--allow-write",
	"Options.WriteInclude":            "--write-include",
	"Options.MarkRead":                "--mark-read",
	"Options.MarkWrite":               "--mark-write",
	"Options.Reveal":                  "--reveal",
	"Options.ForwardHeaders":          "--forward-header",
	"Options.Mode":                    "--mode",
	"Options.OutputDir":               "--output-dir",
	"Options.ConfirmDestructive":      "--confirm-destructive",
	"Options.Store":                   "--store",
	"Options.Named.Files":             "--operations",
	"Options.Named.Only":              "--only-operations",
	"Options.Rates.Requests":          "--rate-requests",
	"Options.Rates.Calls":             "--rate-calls",
	"Options.Limits.Depth":            "--max-depth",
	"Options.Limits.Fields":           "--max-fields",
	"Options.Limits.Calls":            "--max-calls",
	"Options.Limits.InFlight":         "--max-in-flight",
	"Options.Limits.Timeout":          "--timeout",
	"Options.Limits.DocumentBytes":    "--max-document-bytes",
	"Options.Limits.ReplyBytes":       "--max-reply-bytes",
	"Options.Limits.ResultBytes":      "--max-result-bytes",
	"Options.Limits.DescriptionBytes": "--max-description-bytes",
	"Options.Limits.OutputBytes":      "--max-output-bytes",
	"MountOptions.ForwardHeaders":     "forward-header under sources in a --config file",
	"login.Options.SecretKey":         "SKEIN_SECRET_KEY",
	"HTTPOptions.AllowOrigins":        "--allow-origin",
	"HTTPOptions.AllowHosts":          "--allow-host",
	"HTTPOptions.CallerCredentials":   "--caller-credentials",
	"HTTPOptions.GraphiQLAssets":      "--graphiql-assets",
	"openapi.Options.BaseURL":         "--base-url",
	"openapi.Options.Header":          "--header",
	"openapi.Options.DocumentHeader":  "--openapi-header",
	"openapi.Options.ServerVariables": "--server-variable",
	"openapi.Options.AllowRefOrigins": "--allow-ref-origin",
	"openapi.Options.ResponseHeaders": "--response-header",
	"graphql.Options.Schema":          "--graphql-schema",
	"command.Options.Capabilities":    "--capabilities",
	"oauth.Options.Scopes":            "--oauth-scope",
	"oauth.Options.OptionalScopes":    "--oauth-optional-scope",
	"oauth.Options.ClientID":          "--oauth-client-id",
	"oauth.Options.IntrospectionURL":  "--oauth-introspection-url",
	"login.Options.Allow":             "--login-allow",
	"login.Options.Grant":             "--login-grant",
	"login.Options.CallbackPath":      "--login-callback-path",
	"login.Options.RedirectSchemes":   "--login-redirect-scheme",
	"login.Provider.Issuer":           "--login-issuer",
	"login.Provider.AuthorizeURL":     "--login-authorize-url",
	"login.Provider.TokenURL":         "--login-token-url",
	"login.Provider.UserURL":          "--login-user-url",
	"login.Provider.Scopes":           "--login-scope",
	"login.Provider.SubjectClaim":     "--login-subject-claim",
	"openapi.New's location":          "--openapi",
	"graphql.New's endpoint":          "--graphql",
	"oauth.New's issuer":              "--oauth-issuer",
	"the guard's public URL":          "--public-url",
	"ListenAndServe's address":        "--http",
	"HTTPOptions.BearerToken":         "SKEIN_BEARER_TOKEN",
	"oauth.Options.ClientSecret":      "SKEIN_OAUTH_CLIENT_SECRET",
	"Options.DropAuthorization":       "--forward-header none",
	"the Transport's RootCAs":         "--ca-cert",
	"the Transport's Certificates":    "--client-cert and --client-key",
	"graphql.Options.Header":          "--header",
	"login.Provider.ClientID":         "--oauth-client-id",
	"login.Provider.ClientSecret":     "SKEIN_OAUTH_CLIENT_SECRET",
}

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/cmd/skein/internal/watch"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/demo"
	"github.com/skein-mcp/skein/internal/upstream"
	"github.com/skein-mcp/skein/source/graphql"
	"github.com/skein-mcp/skein/source/openapi"
)

// apiFlags say where an API is and how to call it. They are flags, and the keys
// of an entry of sources.
type apiFlags struct {
	location, endpoint, schemaFile string
	demo                           bool
	api                            openapi.Options
	headers, documentHeaders       []string
	serverVariables                []string
	tls                            upstream.TLSOptions
	cli                            cliFlags
	sql                            sqlFlags
}

func (a *apiFlags) register(f *pflag.FlagSet) {
	f.SortFlags = false
	f.Var(single{&a.location}, "openapi", "OpenAPI or Swagger description, as a `FILE|URL`")
	f.Var(single{&a.endpoint}, "graphql", "`URL` of a GraphQL endpoint")
	f.StringVar(&a.schemaFile, "graphql-schema", "", "read the endpoint's schema from this `FILE` instead of introspecting")
	a.cli.register(f)
	a.sql.register(f)
	f.BoolVar(&a.demo, "demo", false, "use the bundled blog instead of an API")
	f.StringVar(&a.api.BaseURL, "base-url", "", "`URL` of the API; with no path it replaces only the description's scheme and host")
	f.StringArrayVar(&a.headers, "header", nil, "send `'Name: value'` with every call (repeatable)")
	f.StringArrayVar(&a.documentHeaders, "openapi-header", nil, "send `'Name: value'` only to fetch the description (repeatable)")
	f.StringArrayVar(&a.serverVariables, "server-variable", nil, "set a server variable of the description, as `NAME=VALUE` (repeatable)")
	f.Var(cmdline.List(&a.api.AllowRefOrigins, "ORIGIN"), "allow-ref-origin", "let the description $ref documents on this origin")
	f.Var(cmdline.List(&a.api.ResponseHeaders, "NAME"), "response-header", "let @headers read this header too")
	f.StringVar(&a.tls.CAFile, "ca-cert", "", "trust the authorities in this PEM `FILE` too")
	f.StringVar(&a.tls.CertFile, "client-cert", "", "present the certificate in this PEM `FILE`")
	f.StringVar(&a.tls.KeyFile, "client-key", "", "PEM `FILE` with the key of --client-cert")
}

// An entry is one source of the graph.
type entry struct {
	watch.Spec

	// mount is nil for a source at the root that has no policy of its own.
	mount *skein.MountOptions

	// remote reports that the description is fetched, so that it can be down.
	remote bool

	// credentials reports that it is known, without loading, to hold some.
	credentials bool

	// overHTTP reports that its calls are HTTP requests, which carry the caller's headers.
	overHTTP bool
}

// realKinds are the flags that each name a source other than the demo.
var realKinds = []string{"openapi", "graphql", "cli", "sql"}

func (a *apiFlags) hasReal() bool {
	return a.location != "" || a.endpoint != "" || a.cli.manifest != "" || a.sql.dsn != ""
}

// isOneAPI reports whether the description and the endpoint are stated to share an
// origin, so that a header for one may go to both.
func (a *apiFlags) isOneAPI() bool { return a.location != "" && sameOrigin(a.api.BaseURL, a.endpoint) }

// entries returns the sources that the flags describe: none, one, or one of each
// kind. auth fills security schemes.
func (a *apiFlags) entries(p process, auth func(string) string) ([]entry, error) {
	if a.demo {
		opts := &openapi.Options{Document: demo.Document(), Transport: demo.Transport(), Paging: a.api.Paging}
		return []entry{{Spec: watch.Spec{Source: openapi.New("demo", opts), Name: "demo", Key: a.key()}}}, nil
	}
	if err := a.check(); err != nil {
		return nil, err
	}
	api, err := a.options(auth)
	if err != nil {
		return nil, err
	}
	var entries []entry
	if a.location != "" {
		e := entry{Spec: watch.Spec{Source: openapi.New(a.location, api), Name: "openapi"}, remote: isURL(a.location)}
		if !e.remote {
			e.File = a.location
		}
		entries = append(entries, e)
	}
	if a.endpoint != "" {
		source := graphql.New(a.endpoint, &graphql.Options{Schema: a.schemaFile, Header: api.Header, Transport: api.Transport})
		entries = append(entries, entry{Spec: watch.Spec{Source: source, Name: "graphql", File: a.schemaFile}, remote: a.schemaFile == ""})
	}
	programs, cliErr := a.cli.entries(p.getenv)
	databases, sqlErr := a.sql.entries()
	overHTTP := len(entries)
	entries = slices.Concat(entries, programs, databases)
	for i := range entries {
		entries[i].Key, entries[i].credentials = a.key(), i >= overHTTP || len(api.Header) > 0
		entries[i].overHTTP = i < overHTTP
	}
	return entries, errors.Join(cliErr, sqlErr)
}

// check refuses flags that would be ignored, or would send a header astray.
func (a *apiFlags) check() error {
	both := a.location != "" && a.endpoint != ""
	switch {
	case a.location == twice:
		return errors.New("--openapi is given more than once; give one description, or list several under sources in a --config file")
	case a.endpoint == twice:
		return errors.New("--graphql is given more than once; give one endpoint, or list several under sources in a --config file")
	case a.cli.manifest == twice || a.sql.dsn == twice:
		return errors.New("--cli or --sql is given more than once; give one, or list several under sources in a --config file")
	case isDatabase(a.location) || isDatabase(a.endpoint):
		return errors.New("that is a database, not an API; give it with --sql")
	case a.schemaFile != "" && a.endpoint == "":
		return errors.New("--graphql-schema needs the endpoint too; give --graphql URL")
	case both && a.headers != nil && !a.isOneAPI():
		return errors.New("--header would go to both the --openapi and the --graphql API; give each its own under sources in a --config file, " +
			"or, if they share an origin, state it with --base-url")
	}
	for _, f := range []struct {
		name         string
		set, anyKind bool
	}{
		{"header", a.headers != nil, true}, {"ca-cert or --client-cert", a.tls != upstream.TLSOptions{}, true},
		{"base-url", a.api.BaseURL != "", false}, {"openapi-header", a.documentHeaders != nil, false},
		{"server-variable", a.serverVariables != nil, false}, {"allow-ref-origin", a.api.AllowRefOrigins != nil, false},
		{"response-header", a.api.ResponseHeaders != nil, false},
	} {
		switch {
		case !f.set || a.location != "" || f.anyKind && a.endpoint != "":
		case a.endpoint != "":
			return fmt.Errorf("--%s is for an OpenAPI description, not a GraphQL endpoint; remove it", f.name)
		case a.hasReal():
			return fmt.Errorf("--%s is for an API that is called over HTTP; remove it", f.name)
		default:
			return fmt.Errorf("--%s belongs to no source; move it under the one of sources that it is for", f.name)
		}
	}
	if a.location == "" && a.api.Paging != nil {
		return errors.New("paging belongs to no OpenAPI description; put it beside the key openapi")
	}
	return nil
}

func (a *apiFlags) options(getenv func(string) string) (*openapi.Options, error) {
	api := a.api
	api.Getenv = getenv
	api.ServerVariables = map[string]string{}
	for i, pair := range a.serverVariables {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--server-variable number %d has no name; write it as NAME=VALUE", i+1)
		}
		api.ServerVariables[name] = value
	}
	var errs [3]error
	api.Header, errs[0] = parseHeaders("--header", a.headers)
	api.DocumentHeader, errs[1] = parseHeaders("--openapi-header", a.documentHeaders)
	if a.tls != (upstream.TLSOptions{}) {
		api.Transport, errs[2] = upstream.NewTransport(a.tls)
	}
	api.Transport = watch.Transport(upstream.OrDefault(api.Transport))
	return &api, errors.Join(errs[:]...)
}

// key is the same for flags that load alike. It holds secrets.
func (a *apiFlags) key() string {
	plain := *a
	plain.api.Paging = nil
	paging, _ := json.Marshal(a.api.Paging) // It has pointers, and always encodes.
	key := fmt.Sprintf("%#v %s", plain, paging)
	for _, file := range []string{a.tls.CAFile, a.tls.CertFile, a.tls.KeyFile} {
		if info, err := os.Stat(file); err == nil {
			key += " " + info.ModTime().String()
		}
	}
	return key
}

func isURL(location string) bool { return strings.Contains(location, "://") }

func sameOrigin(a, b string) bool {
	u, errU := url.Parse(a)
	v, errV := url.Parse(b)
	return errU == nil && errV == nil && u.Host != "" && upstream.SameOrigin(u, v)
}

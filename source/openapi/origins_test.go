package openapi_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/upstream"
	"github.com/skein-mcp/skein/source/openapi"
)

const (
	keyScheme = "\ncomponents: {securitySchemes: {key: {type: apiKey, in: header, name: Authorization}}}"
	elsewhere = minimal + "\nservers: [{url: 'http://other.test/v1'}]" + keyScheme
)

// variables returns a Getenv. Its arguments are names, less SKEIN_AUTH_, and values.
func variables(pairs ...string) func(string) string {
	values := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		values["SKEIN_AUTH_"+pair[0]] = pair[1]
	}
	return func(name string) string { return values[name] }
}

// credentialed returns the method and URL of each request that had an Authorization.
func (n *network) credentialed() (sent []string) {
	for _, req := range n.requests {
		if req.Header["Authorization"] != nil {
			sent = append(sent, req.Method+" "+req.URL.String())
		}
	}
	return sent
}

func localFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "api.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFetchedDescriptionCannotChooseWhoGetsACredential(t *testing.T) {
	const (
		docs    = "https://docs.test/api.yaml"
		moved   = "servers: [{url: 'https://other.test'}]"
		part    = "https://parts.test/x.yaml"
		refers  = "\npaths: {/x: {$ref: '" + part + "'}}" + keyScheme
		swagger = "swagger: '2.0'\nsecurityDefinitions: {key: {type: apiKey, in: header, name: Authorization}}\n"
	)
	for _, c := range []struct {
		name, location, text, origin string
	}{
		{"the description's servers", docs, minimal + "\n" + moved + keyScheme, "https://other.test"},
		{"a path's", docs, "openapi: 3.0.0\npaths: {/x: {" + moved + ", get: {}}}" + keyScheme, "https://other.test"},
		{"an operation's", docs, "openapi: 3.0.0\nservers: [{url: /}]\npaths: {/x: {get: {" + moved + "}}}" + keyScheme, "https://other.test"},
		{"another port", docs, minimal + "\nservers: [{url: '//docs.test:8443'}]" + keyScheme, "https://docs.test:8443"},
		{"a variable's default", docs, minimal + "\nservers: [{url: 'https://{h}.test', variables: {h: {default: other}}}]" + keyScheme, "https://other.test"},
		{"Swagger's host", docs, swagger + "host: other.test\npaths: {/x: {get: {}}}", "https://other.test"},
		{"Swagger's schemes", docs, swagger + "host: docs.test\nschemes: [http]\npaths: {/x: {get: {}}}", "http://docs.test"},
		{"a redirect", "https://docs.test/moved", minimal + "\nservers: [{url: 'https://parts.test'}]" + keyScheme, "https://parts.test"},
		{"a local file's fetched part", localFile(t, "openapi: 3.0.0\nservers: [{url: 'https://api.test'}]"+refers), "{" + moved + ", get: {}}", "https://other.test"},
		{"a part that names its own origin", localFile(t, "openapi: 3.0.0"+refers), "{servers: [{url: 'https://parts.test'}], get: {}}", "https://parts.test"},
		{"a part's schemes", localFile(t, swagger+"host: api.test\nschemes: [https]"+refers), "{get: {schemes: [http]}}", "http://api.test"},
	} {
		for credential, opts := range map[string]openapi.Options{
			"header": {Header: http.Header{"Authorization": {"held"}}},
			"scheme": {Getenv: variables("KEY", "held")},
		} {
			t.Run(c.name+"/"+credential, func(t *testing.T) {
				net := network{files: map[string]http.HandlerFunc{docs: serve(c.text), part: serve(c.text), "https://docs.test/moved": redirect(part)}}
				opts.Transport, opts.AllowRefOrigins = &net, []string{"https://parts.test"}
				_, err := openapi.New(c.location, &opts).Load(t.Context(), quiet)
				if wantError(t, err, "confirm it with openapi.Options.BaseURL "+c.origin); net.credentialed() != nil {
					t.Errorf("the credential went with %q", net.credentialed())
				}
				opts.BaseURL = c.origin
				call(t, load(t, c.location, &opts), 0)
				if got := net.credentialed(); len(got) != 1 || !strings.HasPrefix(got[0], "GET "+c.origin+"/x") {
					t.Errorf("once confirmed, the credential went with %q", got)
				}
			})
		}
	}
}

func TestTheRefusalOffersToKeepTLS(t *testing.T) {
	for location, c := range map[string]struct{ server, want string }{
		"https://docs.test/api.yaml": {"http://docs.test", "keep TLS with openapi.Options.BaseURL https://docs.test"},
		"http://docs.test/api.yaml":  {"https://docs.test", "give the description's https URL"},
	} {
		net := network{files: map[string]http.HandlerFunc{location: serve(minimal + "\nservers: [{url: '" + c.server + "'}]")}}
		_, err := openapi.New(strings.Replace(location, "//", "//kim:hunter2@", 1), &openapi.Options{Transport: &net}).Load(t.Context(), quiet)
		if wantError(t, err, c.want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error holds a secret: %v", err)
		}
	}
}

func TestTheOperatorsOwnDescriptionMayNameAnyOrigin(t *testing.T) {
	for location, document := range map[string][]byte{localFile(t, elsewhere): nil, docsURL: []byte(elsewhere)} {
		var net network
		call(t, load(t, location, &openapi.Options{Document: document, Getenv: variables("KEY", "held"), Transport: &net}), 0)
		if got := net.credentialed(); !slices.Equal(got, []string{"GET http://other.test/v1/x"}) {
			t.Errorf("%s: the credential went with %q", location, got)
		}
	}
}

func TestAFetchedDescriptionCannotChooseWhoGetsACallersCredential(t *testing.T) {
	net := network{files: map[string]http.HandlerFunc{docsURL: serve(elsewhere)}}
	g := load(t, docsURL, &openapi.Options{Transport: &net})
	wantContains(t, strings.Join(g.Notes, "\n"), "openapi.Options.BaseURL http://other.test")
	call(t, g, 0)

	brought := &graph.Call{Operation: g.Operations[0], Effect: graph.Read, Header: http.Header{"Authorization": {"caller"}}}
	if err := g.Executor.Execute(t.Context(), brought).Err; err == nil || err.Code != "FORBIDDEN" || len(net.requests) != 2 {
		t.Errorf("got %+v after %d requests", err, len(net.requests))
	}
	g = load(t, docsURL, &openapi.Options{BaseURL: "http://other.test", Transport: &net})
	brought.Operation = g.Operations[0]
	if g.Executor.Execute(t.Context(), brought); !slices.Equal(net.credentialed(), []string{"GET http://other.test/v1/x"}) {
		t.Errorf("once confirmed, the credential went with %q", net.credentialed())
	}
}

func TestAFetchedDescriptionCannotChooseWhoGetsAClientSecret(t *testing.T) {
	const (
		api     = "openapi: 3.0.0\nservers: [{url: 'https://api.test'}]\nsecurity: [{o: []}]\n"
		docs    = "https://docs.test/api.yaml"
		part    = "https://parts.test/part.yaml"
		onePath = "paths: {/x: {get: {}}}\n"
	)
	scheme := func(tokenURL string) string {
		return "{type: oauth2, flows: {clientCredentials: {tokenUrl: '" + tokenURL + "'}}}"
	}
	with := func(scheme string) string { return "components: {securitySchemes: {o: " + scheme + "}}" }
	for _, c := range []struct {
		name, location, text, stated string
		want                         string // It is empty if loading must fail.
	}{
		{"fetched", docs, api + onePath + with(scheme("https://auth.test/t")), "", ""},
		{"in a fetched part", localFile(t, api+onePath+with("{$ref: '"+part+"'}")), scheme("https://auth.test/t"), "", ""},
		{"confirmed", docs, api + onePath + with(scheme("https://other.test/t")), "https://auth.test/t", "https://auth.test/t"},
		{"at the API's origin", docs, api + onePath + with(scheme("/t")), "", "https://api.test/t"},
		{"in a local file", localFile(t, api+onePath+with(scheme("https://auth.test/t"))), "", "", "https://auth.test/t"},
		{
			"relative, beside fetched servers", localFile(t, api+"paths: {/x: {get: {}}, /y: {$ref: '"+part+"'}}\n"+with(scheme("/t"))),
			"{servers: [{url: 'https://other.test'}], get: {}, put: {}, post: {}, patch: {}, delete: {}, head: {}}", "", "https://api.test/t",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			net := network{files: map[string]http.HandlerFunc{docs: serve(c.text), part: serve(c.text), c.want: serve(`{"access_token": "issued"}`)}}
			opts := &openapi.Options{
				Transport: &net, AllowRefOrigins: []string{"https://parts.test"},
				Getenv: variables("O_CLIENT_ID", "app", "O_CLIENT_SECRET", "held", "O_TOKEN_URL", c.stated),
			}
			if c.location == docs {
				opts.BaseURL = "https://api.test"
			}
			if c.want == "" {
				_, err := openapi.New(c.location, opts).Load(t.Context(), quiet)
				wantError(t, err, "confirm it with SKEIN_AUTH_O_TOKEN_URL=https://auth.test/t")
				return
			}
			call(t, load(t, c.location, opts), 0)
			if got := net.credentialed(); !slices.Equal(got, []string{"POST " + c.want, "GET https://api.test/x"}) {
				t.Errorf("credentials went with %q", got)
			}
		})
	}
}

func TestADescriptionAtTheAPIsOriginIsReadWithItsCredentials(t *testing.T) {
	for name, servers := range map[string]string{"no server": "", "a relative one": "\nservers: [{url: /v1}]", "its own": "\nservers: [{url: 'http://docs.test:80'}]"} {
		for credential, opts := range map[string]openapi.Options{
			"header":          {Header: http.Header{"Authorization": {"held"}}},
			"scheme":          {Getenv: variables("KEY", "held")},
			"scheme and base": {Getenv: variables("KEY", "held"), BaseURL: "http://docs.test"},
		} {
			net := network{files: map[string]http.HandlerFunc{docsURL: func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Authorization") == "held" {
					serve(minimal+servers+keyScheme)(w, r)
				} else {
					serve("openapi: 3.0.0\npaths: {}"+servers+keyScheme)(w, r)
				}
			}}}
			opts.Transport = &net
			if g := load(t, docsURL, &opts); len(g.Operations) != 1 || !slices.Equal(net.authorizations(), []string{"", "held"}) {
				t.Errorf("%s, %s: %d operations after %q", name, credential, len(g.Operations), net.authorizations())
			}
		}
	}
}

func TestTheSecondReadingIsCheckedAndMustSucceed(t *testing.T) {
	for want, second := range map[string]http.HandlerFunc{"openapi.Options.BaseURL http://other.test": serve(elsewhere), "with the API's credentials": http.NotFound} {
		net := network{files: map[string]http.HandlerFunc{docsURL: func(w http.ResponseWriter, r *http.Request) {
			if r.Header["Authorization"] == nil {
				serve(minimal)(w, r)
			} else {
				second(w, r)
			}
		}}}
		_, err := openapi.New(docsURL, &openapi.Options{Header: http.Header{"Authorization": {"held"}}, Transport: &net}).Load(t.Context(), quiet)
		wantError(t, err, want)
	}
}

// A certificateAsker is a TLS server that notes which requests had a client certificate.
type certificateAsker struct {
	*httptest.Server
	mu    sync.Mutex
	files map[string]http.HandlerFunc
	seen  []string
}

func askForCertificates(t *testing.T, policy tls.ClientAuthType) *certificateAsker {
	a := &certificateAsker{files: map[string]http.HandlerFunc{}}
	a.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.seen = append(a.seen, fmt.Sprint(r.URL.Path, " ", len(r.TLS.PeerCertificates)))
		if file := a.files[r.URL.Path]; file != nil {
			file(w, r)
		}
	}))
	a.TLS, a.Config.ErrorLog = &tls.Config{ClientAuth: policy}, log.New(io.Discard, "", 0)
	a.StartTLS()
	t.Cleanup(a.Close)
	return a
}

func (a *certificateAsker) put(path string, file http.HandlerFunc) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.files[path] = file
	return a.URL + path
}

func (a *certificateAsker) want(t *testing.T, seen ...string) {
	t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Equal(a.seen, seen) {
		t.Errorf("the paths and their numbers of certificates were %q, want %q", a.seen, seen)
	}
	a.seen = nil
}

func TestAClientCertificateIsAHeldCredential(t *testing.T) {
	home, other, strict := askForCertificates(t, tls.RequestClientCert), askForCertificates(t, tls.RequestClientCert), askForCertificates(t, tls.RequireAnyClientCert)
	transport := home.Client().Transport.(*http.Transport)
	transport.TLSClientConfig.Certificates = home.TLS.Certificates
	transport.TLSClientConfig.ClientSessionCache = tls.NewLRUClientSessionCache(0)
	opts := &openapi.Options{Transport: transport, AllowRefOrigins: []string{other.URL}}
	moved := "servers: [{url: '" + other.URL + "'}]"

	_, err := openapi.New(home.put("/moved", serve(minimal+"\n"+moved)), opts).Load(t.Context(), quiet)
	wantError(t, err, upstream.ErrUnconfirmedOrigin.Error())
	home.want(t, "/moved 0")

	home.put("/leaves", redirect(other.put("/bounce", redirect(home.URL+"/back"))))
	part := other.put("/part", serve("{"+moved+", get: {}}"))
	g := load(t, home.put("/api", serve("openapi: 3.0.0\npaths: {/leaves: {get: {}}, /far: {$ref: '"+part+"'}}")), opts)
	if !g.HoldsCertificate {
		t.Error("the graph does not say that it holds a certificate")
	}
	call(t, g, 0)
	call(t, g, 1)
	home.want(t, "/api 0", "/api 1", "/leaves 1", "/back 0")
	other.want(t, "/part 0", "/part 0", "/bounce 0", "/far 0")

	location := strict.put("/api", serve(minimal))
	call(t, load(t, location, opts), 0)
	strict.want(t, "/api 1", "/x 1")
	opts.BaseURL = other.URL
	call(t, load(t, location, opts), 0)
	other.want(t, "/x 1")
}

func TestAnotherServerIsNoted(t *testing.T) {
	const description = `{"openapi": "3.1.0", "servers": [{"url": "http://127.0.0.1:9"}], "paths": {
		"/notes": {"get": {}}, "/files": {"get": {"servers": [{"url": "http://127.0.0.1:7"}]}}}}`
	const want = "no credentials are sent to http://127.0.0.1:7, the server of GET /files: it is not the source's origin"
	for _, held := range []http.Header{nil, {"Authorization": {"Bearer abc"}}} {
		source := openapi.New("api.json", &openapi.Options{Document: []byte(description), Header: held})
		g, err := source.Load(t.Context(), graph.Env{Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(g.Notes, []string{want}) {
			t.Errorf("with the headers %v the notes are %q", held, g.Notes)
		}
	}
}

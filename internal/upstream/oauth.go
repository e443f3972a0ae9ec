package upstream

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/text/clip"
)

const maxTokenReply = 1 << 20

// ClientCredentials are what OAuth's client credentials grant needs.
type ClientCredentials struct {
	ID, Secret, TokenURL string
	Scopes               []string
}

// Tokens gets access tokens and renews them. It is safe for concurrent use.
type Tokens struct {
	client  Client
	config  clientcredentials.Config
	secrets Secrets

	// turn lets one caller fetch while the others wait, each on its own context.
	turn    chan struct{}
	current atomic.Pointer[oauth2.Token]
}

// Tokens returns a source of tokens that uses c's transport and logger.
func (c *Client) Tokens(creds ClientCredentials) *Tokens {
	basic := "Basic " + BasicToken(url.QueryEscape(creds.ID), url.QueryEscape(creds.Secret))
	t := &Tokens{
		client:  *c,
		config:  clientcredentials.Config{ClientID: creds.ID, ClientSecret: creds.Secret, TokenURL: creds.TokenURL, Scopes: creds.Scopes},
		secrets: Secrets{}.With(creds.Secret, Held).With(basic, Held),
		turn:    make(chan struct{}, 1),
	}
	t.client.limit = maxTokenReply
	return t
}

// Get returns a token that has not expired.
func (t *Tokens) Get(ctx context.Context) (string, *graph.Error) {
	if token := t.current.Load(); token.Valid() {
		return token.AccessToken, nil
	}
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return "", noToken(ctx, &graph.Error{Message: "the token endpoint did not answer"})
	}
	if token := t.current.Load(); token.Valid() {
		return token.AccessToken, nil
	}
	return t.fetch(ctx)
}

// Forget drops a token that the API rejected, unless it was already replaced.
func (t *Tokens) Forget(rejected string) {
	if token := t.current.Load(); token != nil && token.AccessToken == rejected {
		t.current.CompareAndSwap(token, nil)
	}
}

func (t *Tokens) fetch(ctx context.Context) (string, *graph.Error) {
	exchange := &tokenExchange{tokens: t}
	client := &http.Client{
		Transport:     exchange,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	token, err := t.config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if err == nil && httpguts.ValidHeaderFieldValue(token.AccessToken) {
		t.current.Store(token)
		return token.AccessToken, nil
	}
	failure := exchange.failure
	if failure == nil {
		failure = &graph.Error{Code: code.BadReply, Message: "the token endpoint's reply holds no usable token"}
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			failure.Message += ": " + clip.To(oneLine(t.secrets.Text(refusal.ErrorCode+" "+refusal.ErrorDescription)), 200)
		}
	}
	return "", noToken(ctx, failure)
}

func noToken(ctx context.Context, err *graph.Error) *graph.Error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		err.Code = code.Cancelled
	case ctx.Err() != nil:
		err.Code = code.Timeout
	}
	err.Message = "nothing was sent, for lack of an OAuth token: " + err.Message
	return err
}

// A tokenExchange carries the requests of x/oauth2, so that they are bounded
// and logged like any other, and keeps the last failure in our own words.
type tokenExchange struct {
	tokens  *Tokens
	failure *graph.Error
}

func (x *tokenExchange) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	if err = errors.Join(err, req.Body.Close()); err != nil {
		return nil, err
	}
	h := &hop{Request: Request{
		Method: req.Method, URL: req.URL, Header: req.Header.Clone(), Body: body, Read: true, Secrets: x.tokens.secrets,
	}}
	h.Header["User-Agent"] = userAgent
	h.Header.Set("Accept", "application/json")
	reply, failed := x.tokens.client.attempt(req.Context(), h)
	if failed != nil {
		x.failure = h.explain(req.Context(), failed, maxTokenReply)
		return nil, x.failure
	}
	defer reply.Release()
	x.failure = nil
	if !reply.OK() {
		x.failure = &graph.Error{
			Code: code.HTTP(reply.Status), Status: reply.Status,
			Message: "the token endpoint answered " + http.StatusText(reply.Status) + ": " + reply.Excerpt(),
		}
	}
	return &http.Response{
		StatusCode: reply.Status, Header: reply.Header, Request: req,
		Body: io.NopCloser(bytes.NewReader(bytes.Clone(reply.Body))),
	}, nil
}

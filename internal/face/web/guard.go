package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/caller/access"
	"github.com/skein-mcp/skein/internal/telemetry"
	"github.com/skein-mcp/skein/internal/upstream/inprocess"
)

// A Guard verifies bearer tokens. The root package's Guard documents it. Admit
// returns no identity if all callers share one token.
type Guard interface {
	Admit(r *http.Request, token string) (id *graph.Identity, upstream string, err error)
	Challenge() map[string]string
	Route(r *http.Request) http.Handler
}

// ErrInvalidToken is a token that is wrong, as against one that cannot be checked.
var ErrInvalidToken = errors.New("the token is not valid")

var errMalformed = fmt.Errorf("%w: it is wrong or malformed", ErrInvalidToken)

func (h *handler) guardPage(r *http.Request) http.Handler {
	if h.guard == nil {
		return nil
	}
	return h.guard.Route(r)
}

// serveGuarded passes a request to next once its caller is known and within bounds.
func (h *handler) serveGuarded(next http.Handler, w http.ResponseWriter, r *http.Request) *refusal {
	if h.onlyLoopback != nil && h.onlyLoopback() && isRemote(r) {
		return &refusal{http.StatusForbidden, code.Forbidden, "this server acts as one signed-in user, so it answers only its own machine",
			"The operator can guard it with OAuth instead of a bearer token."}
	}
	ctx, header, refused := h.admit(w, r)
	if refused != nil {
		return refused
	}
	ctx, outcome := access.WithOutcome(ctx)
	w = &outcomeWriter{ResponseWriter: w, outcome: outcome, guard: h.guard, id: graph.IdentityOf(ctx)}
	if refused := h.throttled(ctx); refused != nil {
		h.refuse(w, r, refused) // This w adds Retry-After.
		return nil
	}
	r = r.WithContext(ctx)
	r.Header = header
	if h.maxBody > 0 {
		if r.ContentLength > h.maxBody {
			return bodyTooLarge(h.maxBody)
		}
		r.Body = http.MaxBytesReader(w, r.Body, h.maxBody)
	}
	next.ServeHTTP(w, r)
	return nil
}

// isRemote reports a peer with an IP address that is not loopback.
func isRemote(r *http.Request) bool {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && !peer.Addr().IsLoopback()
}

// admit returns the caller's context, and their headers without the token that was
// verified: that is meant for this process, and must never leave it.
func (h *handler) admit(w http.ResponseWriter, r *http.Request) (context.Context, http.Header, *refusal) {
	ctx, header, caller := telemetry.Extract(r.Context(), r.Header), r.Header, inprocess.Caller{Addr: r.RemoteAddr}
	if h.guard == nil {
		return inprocess.WithCaller(h.identify(ctx, header), caller), header, nil
	}
	id, upstream, refused := h.verify(w, r)
	if refused != nil {
		return nil, nil, refused
	}
	if id != nil {
		ctx = graph.WithIdentity(ctx, id)
	}
	// Each spelling of one token would otherwise be another caller, with its own rate.
	verified := "Bearer " + bearerToken(header)
	header = maps.Clone(header)
	header.Set("Authorization", verified)
	ctx, caller.Authorization = h.identify(ctx, header), cmp.Or(upstream, verified)
	if header.Del("Authorization"); upstream != "" {
		ctx = access.Lend(ctx, upstream)
		header.Set("Authorization", upstream)
		keepPastThisHop(header, "Authorization")
	}
	return inprocess.WithCaller(ctx, caller), header, nil
}

// keepPastThisHop takes a name out of Connection. A caller who could have their own
// credential dropped would act with the server's.
func keepPastThisHop(header http.Header, name string) {
	if values := header["Connection"]; httpguts.HeaderValuesContainsToken(values, name) {
		header["Connection"] = slices.DeleteFunc(strings.Split(strings.Join(values, ","), ","),
			func(token string) bool { return strings.EqualFold(strings.TrimSpace(token), name) })
	}
}

// bearerToken returns "" unless there is exactly one.
func bearerToken(header http.Header) string {
	if values := header["Authorization"]; len(values) == 1 {
		if scheme, token, _ := strings.Cut(values[0], " "); strings.EqualFold(scheme, "Bearer") {
			return strings.TrimLeft(token, " ")
		}
	}
	return ""
}

// verify sets the challenge on w if it refuses.
func (h *handler) verify(w http.ResponseWriter, r *http.Request) (id *graph.Identity, upstream string, _ *refusal) {
	hint := "Log in as the WWW-Authenticate header describes, and send the header Authorization: Bearer TOKEN."
	if _, shared := h.guard.(*bearerGuard); shared {
		hint = "Send the header Authorization: Bearer TOKEN, with the value of the server's HTTPOptions.BearerToken."
	}
	if len(r.Header["Authorization"]) == 0 {
		challenge(w, h.guard, "", nil)
		return nil, "", &refusal{http.StatusUnauthorized, code.Unauthenticated, "this server needs a bearer token", hint}
	}
	err := errMalformed
	if token := bearerToken(r.Header); token != "" {
		id, upstream, err = h.guard.Admit(r, token)
	}
	switch {
	case errors.Is(err, ErrInvalidToken):
		challenge(w, h.guard, "invalid_token", nil)
		return nil, "", &refusal{http.StatusUnauthorized, code.Unauthenticated, err.Error(), hint}
	case err != nil:
		w.Header().Set("Retry-After", "5")
		return nil, "", &refusal{http.StatusServiceUnavailable, code.Unavailable, "the token cannot be checked, so nothing was run: " + err.Error(), tryLater}
	case id == nil:
		return nil, "", nil
	}
	for scope := range strings.FieldsSeq(h.guard.Challenge()["scope"]) {
		if !slices.Contains(id.Scopes, scope) {
			challenge(w, h.guard, "insufficient_scope", id.Scopes)
			return nil, "", &refusal{http.StatusForbidden, code.Forbidden, "the token lacks the scope " + scope, "Log in again, and ask for that scope."}
		}
	}
	return id, upstream, nil
}

// challenge asks for scopes beside those that every caller needs. It leaves out
// offline_access, which no resource needs.
func challenge(w http.ResponseWriter, g Guard, failure string, scopes []string) {
	params := map[string]string{}
	maps.Copy(params, g.Challenge())
	scopes = slices.DeleteFunc(slices.Concat(scopes, strings.Fields(params["scope"])), func(scope string) bool { return scope == "offline_access" })
	params["scope"] = strings.Join(slices.Compact(slices.Sorted(slices.Values(scopes))), " ")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if params[name] != "" {
			pairs = append(pairs, name+`="`+escape.Replace(params[name])+`"`)
		}
	}
	if failure != "" {
		pairs = append(pairs, `error="`+failure+`"`)
	}
	w.Header().Set("WWW-Authenticate", strings.TrimSpace("Bearer "+strings.Join(pairs, ", ")))
}

func (h *handler) throttled(ctx context.Context) *refusal {
	if h.throttle == nil {
		return nil
	}
	switch err := h.throttle(ctx); {
	case err == nil:
		return nil
	case err.Code == code.RateLimited:
		return &refusal{http.StatusTooManyRequests, err.Code, err.Message, err.Hint}
	default:
		return &refusal{http.StatusServiceUnavailable, err.Code, err.Message, err.Hint}
	}
}

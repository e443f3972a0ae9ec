package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/oauth/internal/issuer"
)

const (
	maxDocumentBytes = 16 << 10
	maxDocuments     = 512
	maxFetches       = 16 // at once
	documentTimeout  = 5 * time.Second

	usualDocumentLife = 5 * time.Minute
	maxDocumentLife   = 24 * time.Hour
)

// documents fetches client ID metadata documents. Their URLs come from anonymous
// callers, so it reaches public addresses only.
type documents struct {
	http   *http.Client
	cache  *lru.Cache[string, cachedClient]
	places chan struct{}
}

type cachedClient struct {
	*client
	until time.Time
}

func newDocuments() *documents {
	// The rule sees the address being dialled, so no DNS answer gets round it. A
	// proxy would, so there is none.
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !public(to.Addr()) {
			return errors.New("the address is not public")
		}
		return nil
	}}
	cache, _ := lru.New[string, cachedClient](maxDocuments) // The size is positive.
	transport := &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: maxDocumentBytes}
	return &documents{issuer.NewClient(transport), cache, make(chan struct{}, maxFetches)}
}

var globalIPv6 = netip.MustParsePrefix("2000::/3")

// reserved lists the special-purpose ranges that netip takes for global and not private.
var reserved = []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
	"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"}

func public(addr netip.Addr) bool {
	addr = addr.Unmap()
	isReserved := slices.ContainsFunc(reserved, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) })
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || globalIPv6.Contains(addr)) && !isReserved
}

func (d *documents) client(ctx context.Context, id string) (*client, error) {
	if cached, ok := d.cache.Get(id); ok && time.Now().Before(cached.until) {
		return cached.client, nil
	}
	c, life, err := d.fetch(ctx, id)
	if err != nil {
		return nil, refuse("invalid_client", "the client's metadata document at %s cannot be used: %s", clip.Excerpt(id), err)
	}
	d.cache.Add(id, cachedClient{c, time.Now().Add(life)})
	return c, nil
}

func (d *documents) fetch(ctx context.Context, id string) (*client, time.Duration, error) {
	u, err := url.Parse(id)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil || len(u.Path) < 2 || len(id) > maxRedirectBytes ||
		strings.ContainsFunc(id+u.Host, func(r rune) bool { return r > '~' || r == '#' }) ||
		slices.ContainsFunc(strings.Split(u.Path, "/"), func(part string) bool { return part == "." || part == ".." }) {
		return nil, 0, errors.New("its URL must be https and ASCII, with a path and with no user name, dot segment or fragment")
	}
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	select {
	case d.places <- struct{}{}:
		defer func() { <-d.places }()
	case <-ctx.Done():
		return nil, 0, errors.New("too many documents are being fetched; try again")
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return nil, 0, err
	}
	req.Header.Set("Accept", "application/json")
	resp, err := d.http.Do(req)
	if err != nil { // The cause would tell a stranger which names our network has.
		return nil, 0, fmt.Errorf("it must be served from a public address, with a valid certificate, within %s", documentTimeout)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return nil, 0, fmt.Errorf("it answered %d, and redirects are not followed", resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxDocumentBytes+1))
	if err != nil || len(body) > maxDocumentBytes {
		return nil, 0, fmt.Errorf("it must be at most %s, and arrive within %s", diag.Size(maxDocumentBytes), documentTimeout)
	}
	c, err := parseDocument(id, body)
	return c, cacheLife(resp.Header.Get("Cache-Control")), err
}

func parseDocument(id string, body []byte) (*client, error) {
	var doc struct {
		client
		ID      string   `json:"client_id"`
		Secret  string   `json:"client_secret"`
		Methods []string `json:"token_endpoint_auth_methods_supported"`
	}
	err := json.Unmarshal(body, &doc)
	doc.Name = displayName(doc.Name)
	switch {
	case err != nil || doc.Name == "" || len(doc.Redirects) == 0:
		return nil, errors.New("it must be a JSON object with client_id, client_name and redirect_uris")
	case doc.ID != id:
		return nil, errors.New("its client_id is not its own URL")
	case doc.Secret != "" || doc.Method != "" && doc.Method != "none" && !slices.Contains(doc.Methods, "none"):
		return nil, errors.New("it must hold no secret, and its token_endpoint_auth_method must be none")
	}
	return &doc.client, nil
}

func cacheLife(cacheControl string) time.Duration {
	life := usualDocumentLife
	for directive := range strings.SplitSeq(strings.ToLower(cacheControl), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-store", "no-cache":
			return 0
		case "max-age":
			seconds, _ := strconv.ParseUint(value, 10, 32) // Nonsense gives zero, and too much the most.
			life = min(time.Duration(seconds)*time.Second, maxDocumentLife)
		}
	}
	return life
}

package wire

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/upstream"
)

// A keyring holds the server's own credentials.
type keyring struct {
	header http.Header

	// schemes has one Scheme of each name, sorted. filled has those that the
	// environment fills, and names the headers and cookies that any of them use.
	schemes []*Scheme
	filled  map[string]*credential
	names   []string

	secrets upstream.Secrets
}

func newKeyring(cfg *Config, header http.Header) (*keyring, error) {
	k := &keyring{header: header, schemes: schemesOf(cfg), filled: map[string]*credential{}}
	var errs []error
	for _, s := range k.schemes {
		if name, in := s.Place(); in != InQuery {
			k.names = append(k.names, name)
		}
		if cfg.Getenv == nil {
			continue
		}
		c, err := readCredential(s, cfg.Getenv, cfg.Origin)
		if c == nil {
			errs = append(errs, err)
			continue
		}
		k.filled[s.Name] = c
		k.secrets = k.secrets.With(c.secret, upstream.Held)
	}
	k.secrets = k.secrets.WithHeader(header, upstream.Held, k.names)
	return k, errors.Join(errs...)
}

func schemesOf(cfg *Config) []*Scheme {
	byName := map[string]*Scheme{}
	for _, endpoint := range cfg.Endpoints {
		for _, alternative := range endpoint.Security {
			for _, s := range alternative {
				byName[s.Name] = s
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *Scheme) int { return strings.Compare(a.Name, b.Name) })
}

// holds reports whether the server has a credential for s.
func (k *keyring) holds(s *Scheme) bool { return k.filled[s.Name] != nil || s.carriedBy(k.header) }

// How well an alternative can be met, worst first.
const (
	unmet = iota
	// Documents often list as needed together what are really alternatives.
	partlyMet
	met
	// A caller who brings an identity is not given the server's as well.
	metByCaller
)

func (k *keyring) rate(alternative []*Scheme, forwarded http.Header) int {
	have, byCaller := 0, false
	for _, s := range alternative {
		brought := s.carriedBy(forwarded)
		byCaller = byCaller || brought
		if brought || k.holds(s) {
			have++
		}
	}
	switch {
	case have == 0:
		return unmet
	case have < len(alternative):
		return partlyMet
	case byCaller:
		return metByCaller
	}
	return met
}

// choose returns the first of the alternatives that are best met, or nil.
func (k *keyring) choose(alternatives [][]*Scheme, forwarded http.Header) (chosen []*Scheme, rating int) {
	for _, alternative := range alternatives {
		if r := k.rate(alternative, forwarded); r > rating {
			chosen, rating = alternative, r
		}
	}
	return chosen, rating
}

// presented is what the security schemes add to one request.
type presented struct {
	fields []field
	query  string

	// oauth is the scheme whose token is still to be fetched, if there is one.
	oauth *Scheme
}

type field struct {
	name   string
	values []string
}

// present returns the environment's credentials for an endpoint, but for those
// that a held or forwarded header takes the place of.
func (k *keyring) present(alternatives [][]*Scheme, forwarded http.Header) presented {
	var p presented
	if len(k.filled) == 0 {
		return p
	}
	chosen, _ := k.choose(alternatives, forwarded)
	for _, s := range chosen {
		c := k.filled[s.Name]
		switch name, in := s.Place(); {
		case c == nil, s.carriedBy(forwarded), s.carriedBy(k.header):
		case c.client != nil:
			p.oauth = s
		case in == InQuery:
			pair := appendEscaped(append(appendEscaped(nil, name, strict), '='), c.value, strict)
			p.query = upstream.JoinQuery(p.query, string(pair))
		case in == InCookie:
			p.fields = append(p.fields, field{"Cookie", []string{name + "=" + c.value}})
		default:
			p.fields = append(p.fields, field{name, []string{c.value}})
		}
	}
	return p
}

// DescriptionHeader returns held with the headers and cookies that getenv fills for the
// best of the alternatives. It has no OAuth token, since loading fetches none.
func DescriptionHeader(alternatives [][]*Scheme, held http.Header, getenv func(string) string) http.Header {
	cfg := Config{Endpoints: map[*graph.Operation]*Endpoint{nil: {Security: alternatives}}, Getenv: getenv}
	keys, _ := newKeyring(&cfg, held) // NewExecutor reports a variable that cannot be used.
	header := http.Header{}
	for _, f := range keys.present(alternatives, nil).fields {
		setHeader(header, f.name, f.values)
	}
	if len(header) == 0 {
		return held
	}
	for name, values := range held {
		setHeader(header, name, values)
	}
	return header
}

package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// libpqOnly has the parameters of libpq that pgx does not know, and would send to the server as
// settings, each with its variable. Those that no code reads change nothing that Skein relies on.
var libpqOnly = map[string]string{
	"hostaddr": "PGHOSTADDR", "load_balance_hosts": "PGLOADBALANCEHOSTS", "fallback_application_name": "", "replication": "",
	"keepalives": "", "keepalives_idle": "", "keepalives_interval": "", "keepalives_count": "",
	"requiressl": "PGREQUIRESSL", "sslcrl": "PGSSLCRL", "sslcrldir": "PGSSLCRLDIR",
	"ssl_min_protocol_version": "PGSSLMINPROTOCOLVERSION", "ssl_max_protocol_version": "PGSSLMAXPROTOCOLVERSION",
	"requirepeer": "PGREQUIREPEER", "gssencmode": "PGGSSENCMODE",
	"scram_client_key": "", "scram_server_key": "", "oauth_issuer": "", "oauth_client_id": "", "oauth_client_secret": "", "oauth_scope": "",
	"tcp_user_timeout": "", "sslcompression": "", "sslkeylogfile": "", "gsslib": "", "gssdelegation": "", "tty": "", "authtype": "",
}

// parameters are the values of [libpqOnly], with the faults that have been found in them.
type parameters struct {
	values map[string]string
	faults []error
}

// refuse quotes no value, since a mistyped DSN may have put a password there.
func (p *parameters) refuse(name, why string) {
	if variable := libpqOnly[name]; variable != "" {
		name += " (or " + variable + ")"
	}
	p.faults = append(p.faults, fmt.Errorf("the PostgreSQL parameter %s %s", name, why))
}

// oneOf returns a parameter's value, which is empty or one of those allowed.
func (p *parameters) oneOf(name string, allowed ...string) string {
	at := slices.IndexFunc(allowed, func(value string) bool { return strings.EqualFold(value, p.values[name]) })
	if at >= 0 {
		return allowed[at]
	}
	if p.values[name] != "" {
		p.refuse(name, "has a value that it cannot take; give one of "+strings.Join(allowed, ", "))
	}
	return ""
}

func (p *parameters) number(name string, otherwise int) int {
	if p.values[name] == "" {
		return otherwise
	}
	n, err := strconv.Atoi(strings.TrimSpace(p.values[name]))
	if err != nil {
		p.refuse(name, "is not a whole number; correct or remove it")
	}
	return max(n, 0)
}

// parseDSN reads a DSN and the PG* variables as libpq does.
func parseDSN(dsn string) (*pgxpool.Config, error) {
	config, p, err := parseWithPgx(dsn)
	if err != nil {
		return nil, err
	}
	// pgx settles TLS as it parses, so what bears on that is given to it in its own words.
	if addresses := p.values["hostaddr"]; addresses != "" && isSocket(config.ConnConfig.Host) {
		dsn = withParameter(dsn, "host", addresses)
		if config, p, err = parseWithPgx(dsn); err != nil {
			return nil, err
		}
	}
	if p.oneOf("requiressl", "0", "1") == "1" && slices.ContainsFunc(attempts(config.ConnConfig), isPlainTCP) {
		if config, p, err = parseWithPgx(withParameter(dsn, "sslmode", "require")); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(attempts(config.ConnConfig), isPlainTCP) {
			p.refuse("requiressl", "cannot be applied to this DSN; give sslmode=require in it")
		}
	}
	conn := config.ConnConfig
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = p.values["fallback_application_name"]
	}
	p.refuseUnsupported(conn)
	p.secure(conn)
	p.address(conn)
	p.keepAlive(conn)
	if p.oneOf("load_balance_hosts", "disable", "random") == "random" {
		config.BeforeConnect = shuffleHosts
	}
	return config, errors.Join(p.faults...)
}

func parseWithPgx(dsn string) (*pgxpool.Config, *parameters, error) {
	config, err := pgxpool.ParseConfig(dsn)
	if err != nil {
		return nil, nil, errors.New("the PostgreSQL DSN is not valid, or names a file that cannot be read; " +
			"write it as postgres://USER:PASSWORD@HOST:5432/DATABASE?sslmode=MODE, with any punctuation in the password percent-encoded")
	}
	p := &parameters{values: map[string]string{}}
	for name, variable := range libpqOnly {
		value, isGiven := config.ConnConfig.RuntimeParams[name]
		if !isGiven {
			value = os.Getenv(variable)
		}
		p.values[name] = value
		delete(config.ConnConfig.RuntimeParams, name)
	}
	return config, p, nil
}

var userInfo = lazy.Regexp(`^[a-z]+://[^/@]*@`)

// withParameter returns a DSN in which a value that needs no escapes replaces any other.
func withParameter(dsn, name, value string) string {
	isURL := strings.HasPrefix(dsn, "postgres://") || strings.HasPrefix(dsn, "postgresql://")
	switch {
	case !isURL && strings.HasSuffix(strings.TrimSpace(dsn), "="):
		dsn += "'' "
	case !isURL:
		dsn += " "
	case !strings.Contains(userInfo().ReplaceAllString(dsn, ""), "?"):
		dsn += "?"
	case !strings.HasSuffix(dsn, "?") && !strings.HasSuffix(dsn, "&"):
		dsn += "&"
	}
	return dsn + name + "=" + value
}

// refuseUnsupported refuses what would be unsafe or misleading to ignore.
func (p *parameters) refuseUnsupported(conn *pgx.ConnConfig) {
	for _, name := range []string{"scram_client_key", "scram_server_key", "oauth_issuer", "oauth_client_id", "oauth_client_secret", "oauth_scope"} {
		if p.values[name] != "" {
			p.refuse(name, "is for a way to log in that Skein lacks; use a password or a client certificate")
		}
	}
	if p.oneOf("gssencmode", "disable", "prefer", "require") == "require" {
		p.refuse("gssencmode", "requires GSSAPI encryption, which Skein lacks; use sslmode=verify-full instead")
	}
	if !slices.Contains([]string{"", "0", "false", "off", "no"}, strings.ToLower(p.values["replication"])) {
		p.refuse("replication", "asks for a connection that cannot run Skein's statements; remove it")
	}
	// It says nothing of a connection over TCP.
	if p.values["requirepeer"] != "" && slices.ContainsFunc(attempts(conn), func(a *pgconn.FallbackConfig) bool { return isSocket(a.Host) }) {
		p.refuse("requirepeer", "asks for a check that Skein cannot make; keep the socket in a folder that only the server can write, and remove it")
	}
}

func isSocket(host string) bool { return strings.HasPrefix(host, "/") || filepath.IsAbs(host) }

func isPlainTCP(a *pgconn.FallbackConfig) bool { return a.TLSConfig == nil && !isSocket(a.Host) }

// attempts returns the ways in which pgx tries to connect, in order.
func attempts(conn *pgx.ConnConfig) []*pgconn.FallbackConfig {
	return append([]*pgconn.FallbackConfig{{Host: conn.Host, Port: conn.Port, TLSConfig: conn.TLSConfig}}, conn.Fallbacks...)
}

// hosts returns the attempts for each host of the DSN. One has two if TLS is optional.
func hosts(conn *pgx.ConnConfig) [][]*pgconn.FallbackConfig {
	var all [][]*pgconn.FallbackConfig
	for rest := attempts(conn); len(rest) > 0; {
		n := 1
		if len(rest) > 1 && rest[0].Host == rest[1].Host && isPlainTCP(rest[0]) != isPlainTCP(rest[1]) {
			n = 2
		}
		all, rest = append(all, rest[:n]), rest[n:]
	}
	return all
}

func setHosts(conn *pgx.ConnConfig, hosts [][]*pgconn.FallbackConfig) {
	all := slices.Concat(hosts...)
	conn.Host, conn.Port, conn.TLSConfig, conn.Fallbacks = all[0].Host, all[0].Port, all[0].TLSConfig, all[1:]
}

// address applies hostaddr. A host's name has by now found its password, and is what its certificate must have.
func (p *parameters) address(conn *pgx.ConnConfig) {
	if p.values["hostaddr"] == "" {
		return
	}
	all, addresses := hosts(conn), strings.Split(p.values["hostaddr"], ",")
	if len(addresses) != len(all) {
		p.refuse("hostaddr", "must have as many items as host; give an address, or nothing, for each")
		return
	}
	for i, address := range addresses {
		if address == "" {
			continue
		}
		if _, err := netip.ParseAddr(address); err != nil || isSocket(all[i][0].Host) {
			p.refuse("hostaddr", "must be an IP address, for a host that is no socket; give a name as host")
		}
		for _, attempt := range all[i] {
			attempt.Host = address
		}
	}
	setHosts(conn, all)
}

func (p *parameters) keepAlive(conn *pgx.ConnConfig) {
	dialer := &net.Dialer{KeepAliveConfig: net.KeepAliveConfig{
		Enable: p.number("keepalives", 1) != 0, Count: p.number("keepalives_count", 0),
		Idle: time.Duration(p.number("keepalives_idle", 0)) * time.Second, Interval: time.Duration(p.number("keepalives_interval", 0)) * time.Second,
	}}
	if !dialer.KeepAliveConfig.Enable {
		dialer.KeepAlive = -1
	}
	dialer.Timeout, conn.DialFunc = conn.ConnectTimeout, dialer.DialContext
}

// shuffleHosts has one connection try the hosts, and the addresses of each, in a random order.
func shuffleHosts(_ context.Context, conn *pgx.ConnConfig) error {
	all, lookUp := hosts(conn), conn.LookupFunc
	shuffle(all)
	setHosts(conn, all)
	conn.LookupFunc = func(ctx context.Context, host string) ([]string, error) {
		addresses, err := lookUp(ctx, host)
		shuffle(addresses)
		return addresses, err
	}
	return nil
}

func shuffle[T any](items []T) {
	rand.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

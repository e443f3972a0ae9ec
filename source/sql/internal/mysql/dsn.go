package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/internal/upstream/backend"
)

// IsURL reports whether a DSN is for this package. Either scheme serves either server.
func IsURL(dsn string) bool {
	return strings.HasPrefix(dsn, "mysql://") || strings.HasPrefix(dsn, "mariadb://")
}

// Backend returns what a DSN's database is known by, or "" if the DSN is not valid.
func Backend(dsn string) string {
	s, err := parseURL(dsn)
	if err != nil {
		return ""
	}
	return backend.Name("mysql", s.Addr, s.DBName, s.User)
}

// settings are what a DSN says.
type settings struct {
	*mysql.Config

	// place is what errors call the server.
	place       string
	connections int

	// hasBooleans reports that tinyint(1) is a boolean.
	hasBooleans bool
}

var (
	parameters = []string{"ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "socket", "connect_timeout", "pool_max_conns", "tinyInt1isBit"}

	// Other programs' URLs have these, for what Skein settles itself.
	ignoredParameters = []string{"charset", "collation", "parseTime"}

	// In any other URL, punctuation in the password may have made a host or a database of part of it.
	plainURL = lazy.Regexp(`^[a-z]+://([^/?#]*@)?[^@#]*$`)
)

// parseURL reads a DSN. Its errors quote none of it, since any part may be a misplaced password.
func parseURL(dsn string) (*settings, error) {
	invalid := errors.New("the MySQL DSN is not valid; write it as mysql://USER:PASSWORD@HOST:3306/DATABASE?ssl-mode=MODE, " +
		"with any punctuation in the password, and any @ or # after it, percent-encoded")
	u, err := url.Parse(dsn)
	if err != nil || !plainURL().MatchString(dsn) {
		return nil, invalid
	}
	given, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, invalid
	}
	for name, values := range given {
		if isKnown := slices.Contains(parameters, name) || slices.Contains(ignoredParameters, name); !isKnown || len(values) > 1 {
			return nil, errors.New("the MySQL DSN has a parameter twice, or one that Skein does not know; use only " + strings.Join(parameters, ", "))
		}
	}
	s := &settings{Config: mysql.NewConfig()}
	password, hasPassword := u.User.Password()
	if !hasPassword {
		password = os.Getenv("MYSQL_PWD")
	}
	s.User, s.Passwd, s.DBName = u.User.Username(), password, strings.TrimPrefix(u.Path, "/")
	host := cmp.Or(u.Hostname(), "localhost")
	s.Net, s.Addr = "tcp", net.JoinHostPort(host, cmp.Or(u.Port(), "3306"))
	if socket := given.Get("socket"); socket != "" {
		s.Net, s.Addr = "unix", socket
	}
	s.place = map[string]string{"mysql": "MySQL", "mariadb": "MariaDB"}[u.Scheme]
	if s.Net == "tcp" {
		s.place += " at " + s.Addr
	}
	seconds, badSeconds := strconv.ParseUint(cmp.Or(given.Get("connect_timeout"), "10"), 10, 16)
	connections, badConnections := strconv.ParseUint(cmp.Or(given.Get("pool_max_conns"), "16"), 10, 16)
	if badSeconds != nil || badConnections != nil || seconds == 0 || connections == 0 {
		return nil, errors.New("the MySQL DSN's connect_timeout or pool_max_conns is not valid; give a whole number above zero")
	}
	s.Timeout, s.connections = time.Duration(seconds)*time.Second, int(connections)
	if s.hasBooleans, err = strconv.ParseBool(cmp.Or(given.Get("tinyInt1isBit"), "true")); err != nil {
		return nil, errors.New("the MySQL DSN's tinyInt1isBit is not valid; give true or false")
	}
	// An update that changes nothing has still found its row. The driver's log would go to stderr.
	s.ClientFoundRows, s.Logger = true, new(mysql.NopLogger)
	// With no size given, the driver asks the server for its own.
	s.MaxAllowedPacket = 0
	return s, s.secure(host, given)
}

// secure sets up TLS. Unless told otherwise, it trusts no server beyond this machine without proof.
func (s *settings) secure(host string, given url.Values) error {
	mode := "VERIFY_IDENTITY"
	if isLocal := s.Net == "unix" || host == "localhost" || net.ParseIP(host).IsLoopback(); isLocal && !given.Has("ssl-ca") {
		mode = "PREFERRED"
	}
	mode = cmp.Or(strings.ToUpper(given.Get("ssl-mode")), mode)
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}
	if given.Has("ssl-ca") {
		config.RootCAs = x509.NewCertPool()
		if pem, err := os.ReadFile(given.Get("ssl-ca")); err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return errors.New("the MySQL DSN's ssl-ca cannot be read, or holds no certificate; give the path of a PEM file")
		}
	}
	if given.Has("ssl-cert") || given.Has("ssl-key") {
		pair, err := tls.LoadX509KeyPair(given.Get("ssl-cert"), given.Get("ssl-key"))
		if err != nil {
			return errors.New("the MySQL DSN's ssl-cert and ssl-key cannot be read as a pair; give the paths of both PEM files")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	switch hasAuthority := config.RootCAs != nil; {
	case mode == "DISABLED":
		config = nil
	case mode == "VERIFY_IDENTITY":
		// PAM, LDAP and the clouds' tokens need the password itself, which only a proven server gets.
		s.AllowCleartextPasswords = true
	case hasAuthority && slices.Contains([]string{"VERIFY_CA", "REQUIRED", "PREFERRED"}, mode):
		config.InsecureSkipVerify, config.VerifyConnection = true, signedBy(config.RootCAs)
	case mode == "VERIFY_CA":
		return errors.New("the MySQL DSN has ssl-mode=VERIFY_CA and no ssl-ca, so anyone's certificate would do; give ssl-ca too")
	case mode == "REQUIRED", mode == "PREFERRED":
		config.InsecureSkipVerify, s.AllowFallbackToPlaintext = true, mode == "PREFERRED"
	default:
		return errors.New("the MySQL DSN's ssl-mode is not valid; give VERIFY_IDENTITY, VERIFY_CA, REQUIRED, PREFERRED or DISABLED")
	}
	s.TLS = config
	return nil
}

// signedBy checks a server's certificate, but not the name in it. The one that MySQL makes
// for itself names no host.
func signedBy(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		opts := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			opts.Intermediates.AddCert(certificate)
		}
		if _, err := state.PeerCertificates[0].Verify(opts); err != nil {
			return &tls.CertificateVerificationError{Err: err}
		}
		return nil
	}
}

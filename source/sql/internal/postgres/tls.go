package postgres

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

var tlsVersions = map[string]uint16{"TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13}

// secure applies what the parameters say of TLS.
func (p *parameters) secure(conn *pgx.ConnConfig) {
	version := func(name string) uint16 { return tlsVersions[p.oneOf(name, "TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3")] }
	oldest, newest := cmp.Or(version("ssl_min_protocol_version"), tls.VersionTLS12), version("ssl_max_protocol_version")
	if newest != 0 && newest < oldest {
		p.refuse("ssl_max_protocol_version", "is below ssl_min_protocol_version, which is TLSv1.2 unless given; raise it")
	}
	p.values["sslnegotiation"] = conn.SSLNegotiation
	conn.SSLNegotiation = p.oneOf("sslnegotiation", "postgres", "direct")
	if conn.SSLNegotiation == "direct" && slices.ContainsFunc(attempts(conn), isPlainTCP) {
		p.refuse("sslnegotiation", "is direct, and sslmode allows a connection with no TLS; give sslmode=require or stricter")
	}
	lists := revocations{file: p.values["sslcrl"], folder: p.values["sslcrldir"]}
	isAskedFor := lists != revocations{}
	if !isAskedFor {
		lists.file = usualRevocations()
	}
	for _, attempt := range attempts(conn) {
		config := attempt.TLSConfig
		if config == nil {
			continue
		}
		config.MinVersion, config.MaxVersion = oldest, newest
		if isVerifyCA := config.VerifyPeerCertificate != nil; isVerifyCA && config.RootCAs == nil {
			// Anyone can get a certificate from one of the system's authorities, so only its name proves anything.
			config.InsecureSkipVerify, config.ServerName = false, attempt.Host
		}
		switch verifies := config.RootCAs != nil || !config.InsecureSkipVerify; {
		case verifies && lists != revocations{}:
			config.VerifyConnection = func(state tls.ConnectionState) error { return lists.check(state.PeerCertificates, config.RootCAs) }
		case isAskedFor:
			p.refuse("sslcrl", "or sslcrldir is given, and the server's certificate is not verified; give sslrootcert and sslmode=verify-full")
			return
		}
	}
}

// usualRevocations returns the file that libpq reads unasked, or "" if there is none.
func usualRevocations() string {
	home, err := os.UserHomeDir()
	path := filepath.Join(home, ".postgresql", "root.crl")
	if _, missing := os.Stat(path); err != nil || missing != nil {
		return ""
	}
	return path
}

// revocations says where the lists of revoked certificates are. They are read for each connection.
type revocations struct{ file, folder string }

var (
	errRevoked       = errors.New("its certificate has been revoked")
	errNoRevocations = errors.New("sslcrl and sslcrldir have no current list from the issuer of its certificate")
)

// check requires a current list from each issuer in a certificate's chain, as libpq does.
func (r revocations) check(presented []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, c := range presented[1:] {
		options.Intermediates.AddCert(c)
	}
	chains, err := presented[0].Verify(options)
	if err != nil {
		return &tls.CertificateVerificationError{Err: err}
	}
	chain, lists := chains[0], r.read()
	for i, c := range chain[:max(len(chain)-1, 1)] {
		issuer, isCovered := chain[min(i+1, len(chain)-1)], false
		for _, list := range lists {
			if list.CheckSignatureFrom(issuer) != nil {
				continue
			}
			if slices.ContainsFunc(list.RevokedCertificateEntries, func(e x509.RevocationListEntry) bool { return e.SerialNumber.Cmp(c.SerialNumber) == 0 }) {
				return errRevoked
			}
			isCovered = isCovered || list.NextUpdate.IsZero() || time.Now().Before(list.NextUpdate)
		}
		if !isCovered {
			return errNoRevocations
		}
	}
	return nil
}

// read passes over what it cannot read, since a list that is missing refuses the certificate.
func (r revocations) read() (lists []*x509.RevocationList) {
	paths := []string{r.file}
	entries, _ := os.ReadDir(r.folder)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(r.folder, entry.Name()))
	}
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
			if list, err := x509.ParseRevocationList(block.Bytes); err == nil {
				lists = append(lists, list)
			}
		}
	}
	return lists
}

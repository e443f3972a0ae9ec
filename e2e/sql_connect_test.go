//go:build e2e

package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// serveTLS gives a PostgreSQL a certificate for db.invalid, up to TLS 1.2. It returns a folder
// with its issuer, and with lists of revoked certificates.
func serveTLS(t *testing.T, d *sqlDatabase) string {
	dir, now := t.TempDir(), time.Now()
	encode := func(kind string) func([]byte, error) []byte {
		return func(der []byte, err error) []byte {
			if err != nil {
				t.Fatal(err)
			}
			return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
		}
	}
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	issuer := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "issuer"}, NotBefore: now.Add(-time.Hour), NotAfter: now.Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign, SubjectKeyId: []byte{1},
	}
	leaf := &x509.Certificate{SerialNumber: big.NewInt(2), DNSNames: []string{"db.invalid"}, NotBefore: issuer.NotBefore, NotAfter: issuer.NotAfter}
	list := func(serial int64, until time.Time) []byte {
		return encode("X509 CRL")(x509.CreateRevocationList(rand.Reader, &x509.RevocationList{
			Number: big.NewInt(1), ThisUpdate: issuer.NotBefore, NextUpdate: until,
			RevokedCertificateEntries: []x509.RevocationListEntry{{SerialNumber: big.NewInt(serial), RevocationTime: issuer.NotBefore}},
		}, issuer, key))
	}
	for name, text := range map[string][]byte{
		"root.crt":  encode("CERTIFICATE")(x509.CreateCertificate(rand.Reader, issuer, issuer, key.Public(), key)),
		"clean.crl": list(9, issuer.NotAfter), "revoked.crl": list(2, issuer.NotAfter), "stale.crl": list(9, now.Add(-time.Minute)),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// The server writes its own file, so that it is its user's.
	both := string(encode("CERTIFICATE")(x509.CreateCertificate(rand.Reader, leaf, issuer, key.Public(), key))) + string(encode("PRIVATE KEY")(x509.MarshalPKCS8PrivateKey(key)))
	file := d.rows(t, `SHOW data_directory`) + "/server.pem"
	d.exec(t, `COPY (SELECT regexp_split_to_table('`+both+`', '\n')) TO '`+file+`'`)
	if err := os.Chmod(file, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, setting := range []string{"ssl_cert_file = 'server.pem'", "ssl_key_file = 'server.pem'", "ssl_max_protocol_version = 'TLSv1.2'", "ssl = on"} {
		d.exec(t, `ALTER SYSTEM SET `+setting)
	}
	d.exec(t, `SELECT pg_reload_conf()`)
	d.log.await(t, func() bool { return d.rows(t, `SHOW ssl`) == "on" })
	return dir
}

func TestPostgresTakesTheParametersOfLibpq(t *testing.T) {
	d := startPostgres(t)
	d.exec(t, `CREATE VIEW me AS SELECT ssl, current_setting('application_name') AS name FROM pg_stat_ssl WHERE pid = pg_backend_pid()`)
	// The name is never looked up, since hostaddr gives its address.
	base := strings.NewReplacer("127.0.0.1", "db.invalid", "sslmode=disable", "hostaddr=127.0.0.1&").Replace(d.dsn)
	try := func(parameters string) string {
		got := run(t, skein(t, "query", "--sql", base+parameters, `{ list_me { ssl name } }`))
		wantNoneOf(t, got.stdout+got.stderr, sqlPassword)
		return got.stdout + got.stderr
	}
	wantContains(t, try("keepalives=1&keepalives_idle=30&tcp_user_timeout=9000&gssencmode=disable&sslcompression=0&load_balance_hosts=random&fallback_application_name=app"),
		`{"ssl":false,"name":"app"}`)
	wantContains(t, try("requiressl=1"), "could not be used")

	dir := serveTLS(t, d)
	verified := "sslmode=verify-full&sslrootcert=" + dir + "/root.crt"
	for parameters, want := range map[string]string{
		"requiressl=1&channel_binding=require":               `"ssl":true`,
		verified + "&sslcrl=" + dir + "/clean.crl":           `"ssl":true`,
		verified + "&sslcrl=" + dir + "/revoked.crl":         "has been revoked",
		verified + "&sslcrldir=" + dir:                       "has been revoked",
		verified + "&sslcrl=" + dir + "/stale.crl":           "no current list",
		verified + "&sslcrl=" + dir + "/missing.crl":         "no current list",
		verified + "&ssl_min_protocol_version=TLSv1.3":       "ssl_min_protocol_version",
		"sslmode=verify-ca&sslrootcert=" + dir + "/root.crt": `"ssl":true`,
		"sslmode=verify-ca":                                  "not trusted",
		"sslmode=disable&channel_binding=require":            "channel_binding",
		"require_auth=md5":                                   "require_auth",
		"sslmode=require&sslcertmode=require":                "sslcertmode",
		"target_session_attrs=standby":                       "target_session_attrs",
		"gssencmode=require":                                 "gssencmode",
	} {
		wantContains(t, try(parameters), want)
	}
}

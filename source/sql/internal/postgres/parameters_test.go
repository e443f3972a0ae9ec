package postgres

import (
	"crypto/tls"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// These tests only read DSNs, and connect to nothing.

// libpq has a harmless value for each parameter in PQconndefaults of libpq 18, and for those that
// older versions took. It leaves out the parameters that name a file which must exist, and those that are refused.
const libpq = `user=u password=p passfile=/none channel_binding=prefer connect_timeout=3 dbname=d host=db.invalid hostaddr=127.0.0.1 port=1
	client_encoding=auto options=-cjit=off application_name='' fallback_application_name=app keepalives=1 keepalives_idle=5 keepalives_interval=5
	keepalives_count=2 tcp_user_timeout=100 sslmode=verify-full sslnegotiation=postgres sslcompression=0 sslcertmode=allow sslpassword=p sslrootcert=system
	sslcrl=/none sslcrldir=/none sslsni=1 requirepeer=postgres require_auth=scram-sha-256 min_protocol_version=3.0 max_protocol_version=latest
	ssl_min_protocol_version=TLSv1.3 ssl_max_protocol_version=tlsv1.3 gssencmode=prefer krbsrvname=postgres gsslib=gssapi gssdelegation=0 replication=off
	target_session_attrs=any load_balance_hosts=random sslkeylogfile=/none requiressl=1 tty=x authtype=x`

func TestNoParameterOfLibpqIsSentAsASetting(t *testing.T) {
	t.Setenv("PGTZ", "")
	config, err := parseDSN(libpq + " search_path=shop")
	if err != nil {
		t.Fatal(err)
	}
	conn := config.ConnConfig
	if sent := slices.Sorted(maps.Keys(conn.RuntimeParams)); fmt.Sprint(sent) != "[application_name client_encoding options search_path]" {
		t.Errorf("the server is sent %s", sent)
	}
	if conn.RuntimeParams["application_name"] != "app" || conn.TLSConfig.MinVersion != tls.VersionTLS13 || conn.TLSConfig.MaxVersion != tls.VersionTLS13 {
		t.Errorf("got %v and %+v", conn.RuntimeParams, conn.TLSConfig)
	}
}

func describeAttempts(t *testing.T, dsn string) string {
	t.Helper()
	config, err := parseDSN(dsn)
	if err != nil {
		t.Fatal(err)
	}
	if config.BeforeConnect != nil {
		_ = config.BeforeConnect(t.Context(), config.ConnConfig)
	}
	var parts []string
	for _, a := range attempts(config.ConnConfig) {
		switch {
		case a.TLSConfig == nil:
			parts = append(parts, a.Host+" plain")
		case a.TLSConfig.InsecureSkipVerify:
			parts = append(parts, a.Host+" TLS")
		default:
			parts = append(parts, a.Host+" as "+a.TLSConfig.ServerName)
		}
	}
	return strings.Join(parts, ", ")
}

func TestHostsAndTLSAreAsLibpqHasThem(t *testing.T) {
	for _, variable := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(variable, t.TempDir())
	}
	for _, variable := range []string{"PGHOST", "PGSSLMODE"} {
		t.Setenv(variable, "")
	}
	for dsn, want := range map[string]string{
		"host=a hostaddr=127.0.0.2 sslmode=verify-full":         "127.0.0.2 as a",
		"host=a,a,b hostaddr=127.0.0.2,::1,":                    "127.0.0.2 TLS, 127.0.0.2 plain, ::1 TLS, ::1 plain, b TLS, b plain",
		"hostaddr=127.0.0.2 sslmode=require password=":          "127.0.0.2 TLS",
		"postgres:///db?hostaddr=127.0.0.2&requiressl=1":        "127.0.0.2 TLS",
		"postgres://u:p@a/db?requiressl=1&application_name=x@y": "a TLS",
		"postgres://a/db?requiressl=1&application_name=x@y":     "a TLS",
		"host=a requiressl=1 sslmode=verify-full":               "a as a",
		"host=a requiressl=0":                                   "a TLS, a plain",
		"host=a sslmode=verify-ca":                              "a as a",
	} {
		if got := describeAttempts(t, dsn); got != want {
			t.Errorf("%s: got %s, want %s", dsn, got, want)
		}
	}
	orders := map[string]bool{}
	for range 64 {
		orders[describeAttempts(t, "host=a,b load_balance_hosts=random")] = true
	}
	if len(orders) != 2 || !orders["b TLS, b plain, a TLS, a plain"] {
		t.Errorf("got %v", orders)
	}
	t.Setenv("PGREQUIRESSL", "1")
	if got := describeAttempts(t, "postgres://a/db"); got != "a TLS" {
		t.Errorf("with PGREQUIRESSL, got %s", got)
	}
}

func TestWhatCannotBeHonouredIsRefusedByName(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, setting := range []string{
		"gssencmode=require", "gssencmode=hunter2", "replication=database", "requirepeer=hunter2 host=/run/db", "scram_client_key=hunter2", "scram_server_key=hunter2",
		"oauth_issuer=hunter2", "oauth_client_id=hunter2", "oauth_client_secret=hunter2", "oauth_scope=hunter2", "sslcrl=hunter2 sslmode=require",
		"ssl_min_protocol_version=hunter2", "ssl_max_protocol_version=TLSv1.1", "sslnegotiation=hunter2", "sslnegotiation=direct sslmode=allow",
		"hostaddr=hunter2", "hostaddr=127.0.0.1,::1", "keepalives_idle=hunter2", "load_balance_hosts=hunter2", "requiressl=hunter2",
	} {
		name, _, _ := strings.Cut(setting, "=")
		if _, err := parseDSN("host=db.invalid " + setting); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", setting, err)
		}
	}
	t.Setenv("PGGSSENCMODE", "require")
	if _, err := parseDSN("host=db.invalid"); err == nil || !strings.Contains(err.Error(), "PGGSSENCMODE") {
		t.Errorf("the variable gives %v", err)
	}
}

package mysql

import (
	"bytes"
	"database/sql/driver"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/source/sql/internal/catalog"
)

func TestAServerElsewhereMustProveWhoItIs(t *testing.T) {
	for dsn, want := range map[string]string{
		"mysql://ann@db.example/shop":                     "verified",
		"mariadb://ann@192.0.2.1/shop":                    "verified",
		"mysql://ann@localhost.example/shop":              "verified",
		"mysql://ann@db.example/shop?ssl-mode=required":   "encrypted",
		"mysql://ann@db.example/shop?ssl-mode=DISABLED":   "plain",
		"mysql://ann@localhost/shop":                      "if offered",
		"mysql://ann@[::1]:3307/shop":                     "if offered",
		"mysql://ann@/shop?socket=/run/db.sock":           "if offered",
		"mysql://ann@/shop?ssl-mode=VERIFY_IDENTITY":      "verified",
		"mysql://ann@db.example/shop?charset=utf8mb4":     "verified",
		"mysql://ann:p@ss@db.example/shop?parseTime=true": "verified",
	} {
		s, err := parseURL(dsn)
		if err != nil {
			t.Fatalf("%s: %v", dsn, err)
		}
		got := "verified"
		switch {
		case s.TLS == nil:
			got = "plain"
		case s.AllowFallbackToPlaintext:
			got = "if offered"
		case s.TLS.InsecureSkipVerify:
			got = "encrypted"
		}
		if got != want || s.AllowCleartextPasswords != (want == "verified") {
			t.Errorf("%s is %s, and may send the password as it is: %v; want %s", dsn, got, s.AllowCleartextPasswords, want)
		}
	}
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, dsn := range []string{
		"mysql://ann:12/hunter@db.example/shop", "mysql://ann:12?hunter@db.example/shop", "mysql://ann:12#hunter@db.example/shop", "mysql://ann:hunter%@db.example",
		"mysql://ann:hunter@tcp(db.example:3306)/shop", "mysql://ann:hunter/shop", "mysql://db.example?password=hunter", "mysql://db.example?hunter",
		"mysql://db.example?ssl-mode=hunter", "mysql://db.example?ssl-ca=hunter", "mysql://db.example?ssl-key=hunter", "mysql://db.example?pool_max_conns=hunter",
		"mysql://db.example?ssl-mode=VERIFY_CA", "mysql://db.example?ssl-mode=REQUIRED&ssl-mode=DISABLED", "mysql://db.example?allowAllFiles=true",
	} {
		if _, err := parseURL(dsn); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s gave %v", dsn, err)
		}
	}
}

func TestADatabaseIsKnownWithoutItsPassword(t *testing.T) {
	first := Backend("mysql://ann:hunter@db.example/shop")
	if strings.Contains(first, "hunter") || first != Backend("mariadb://ann:other@db.example:3306/shop?ssl-mode=REQUIRED") || first == Backend("mysql://bo@db.example/shop") {
		t.Errorf("the backend is %s", first)
	}
}

// askForFile plays a server that answers the first statement by asking for a file, as it would
// for LOAD DATA LOCAL. It returns all that the client sends after that.
func askForFile(conn net.Conn, path string) []byte {
	defer func() { _ = conn.Close() }()
	send := func(sequence byte, body string) {
		_, _ = conn.Write(append([]byte{byte(len(body)), byte(len(body) >> 8), 0, sequence}, body...))
	}
	receive := func() {
		header := make([]byte, 4)
		_, _ = io.ReadFull(conn, header)
		_, _ = io.CopyN(io.Discard, conn, int64(header[0])|int64(header[1])<<8)
	}
	const capabilities = "\x80\x82" // It has version 4.1 of the protocol, and reads local files.
	send(0, "\x0a9.0.0\x00\x01\x00\x00\x0012345678\x00"+capabilities+"\x2d\x02\x00\x08\x00\x15"+strings.Repeat("\x00", 10)+"123456789012\x00mysql_native_password\x00")
	receive()
	send(2, "\x00\x00\x00\x02\x00\x00\x00")
	receive()
	send(1, "\xfb"+path)
	sent := make([]byte, 1024)
	n, _ := conn.Read(sent)
	return append([]byte("asked;"), sent[:n]...)
}

func TestAServerIsGivenNoLocalFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || os.WriteFile(path, []byte("hunter"), 0o600) != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	sent := make(chan []byte, 1)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			sent <- askForFile(conn, path)
		}
	}()
	_, _, err = Open(t.Context(), "mysql://ann@"+listener.Addr().String()+"/shop", graph.Env{})
	// An empty packet, with the sequence number 2, is the driver's refusal.
	if got := <-sent; err == nil || !bytes.Equal(got, []byte("asked;\x00\x00\x00\x02")) {
		t.Errorf("the client sent %q, and gave %v", got, err)
	}
}

func TestPlaceholdersLoseTheirNumbers(t *testing.T) {
	params := make([]driver.Value, 12)
	for i := range params {
		params[i] = int64(i + 1)
	}
	got, args := positional(`SELECT '"', ?12, "a""?1'", '?2''', ?2 + ?12`, params)
	if want := `SELECT '"', ?, "a""?1'", '?2''', ? + ?`; got != want || fmt.Sprint(args) != "[12 2 12]" {
		t.Errorf("got %s with %v", got, args)
	}
}

func TestGrantsSayWhereRowsMayBeDeleted(t *testing.T) {
	for lines, want := range map[string]bool{
		`GRANT ALL PRIVILEGES ON *.* TO "a"@"%"`:                                        true,
		`GRANT SELECT, DELETE, CREATE ON "my_shop".* TO "a"@"%"`:                        true,
		`GRANT DELETE ON "my\_%".* TO "a"@"%"`:                                          true,
		`GRANT DELETE ON "m\_%".* TO "a"@"%"`:                                           false,
		`GRANT SELECT ("id"), DELETE ON "my_shop"."a""b" TO "a"@"%"`:                    true,
		`GRANT DELETE ON "my_shop"."other" TO "a"@"%"`:                                  false,
		`GRANT SELECT, DELETE HISTORY ON "my_shop".* TO "a"@"%"`:                        false,
		`GRANT "DELETE" TO "a"@"%"`:                                                     false,
		`GRANT DELETE ON *.* TO "a"@"%"` + "\n" + `REVOKE DELETE ON "my_shop".* FROM a`: false,
	} {
		var grants []grant
		for line := range strings.Lines(lines) {
			if g, ok := parseGrant(line); ok {
				grants = append(grants, g)
			}
		}
		if mayDelete(grants, "my_shop", `a"b`) != want {
			t.Errorf("%s does not give %v", lines, want)
		}
	}
}

func TestOnlyAViewsOwnOrderCounts(t *testing.T) {
	for definition, want := range map[string]bool{
		"select `a` from `t` order by `a` desc":                        true,
		"select '\\'(' AS `(` from `t` order by (select 1 order by 1)": true,
		"select `a` from (select `a` from `t` order by `a`) `x`":       false,
		"select rank() OVER ( order by `a`) AS ` order by ` from `t`":  false,
	} {
		if isSorted(definition) != want {
			t.Errorf("%s is not %v", definition, want)
		}
	}
}

func TestAValueIsPassedExactlyOrRefused(t *testing.T) {
	l := &loader{settings: new(settings)}
	typeOf := func(d declaration) *catalog.Type { return l.typeOf(d, new(catalog.Table), "c") }
	price, set := typeOf(declaration{name: "decimal", precision: 6, scale: 2}), typeOf(declaration{name: "set", full: `set('b','it''s','a\\')`})
	for _, c := range []struct {
		typ         *catalog.Type
		value, want string
	}{
		{price, `1.5e3`, "1500"}, {price, `"-0.0010"`, "-0.001"}, {price, `1e-31`, ""}, {price, `1e35`, ""}, {price, `"1/3"`, ""}, {price, `1e999999999`, ""},
		{set, `["a\\", "it's", "b", "b"]`, `b,it's,a\`}, {set, `["c"]`, ""}, {set, `"b"`, ""},
		{typeOf(declaration{name: "bigint"}), `18446744073709551615`, "18446744073709551615"}, {typeOf(declaration{name: "bigint"}), `18446744073709551616`, ""},
		{typeOf(declaration{name: "datetime"}), `"2030-01-31T23:00:00.5-05:00"`, "2030-02-01 04:00:00.5"}, {typeOf(declaration{name: "date"}), `"2030-01"`, ""},
		{typeOf(declaration{name: "time"}), `"838:59:59"`, "838:59:59"}, {typeOf(declaration{name: "time"}), `"839:00:00"`, ""},
		{typeOf(declaration{name: "double"}), `"NaN"`, ""},
	} {
		param, err := dialect{}.Param([]byte(c.value), c.typ)
		if (err != nil) != (c.want == "") || err == nil && fmt.Sprint(param) != c.want {
			t.Errorf("%s as %s gave %v, %v; want %q", c.value, c.typ.Name, param, err, c.want)
		}
	}
}

func TestAnErrorQuotesNoValueOrUser(t *testing.T) {
	for _, c := range []struct {
		number        uint16
		message, want string
	}{
		{1062, "Duplicate entry 'a' for key 'hunter' for key 'users.one_email'", "Duplicate entry (a value) for key 'users.one_email'"},
		{1292, "Truncated incorrect INTEGER value: 'hunter'", "Truncated incorrect INTEGER value: (a value)"},
		{1142, "DELETE command denied to user 'hunter'@'localhost' for table 'users'", "DELETE command denied for table 'users'"},
		{1048, "Column 'title' cannot be null", "Column 'title' cannot be null"},
	} {
		if got := withoutData(&mysql.MySQLError{Number: c.number, Message: c.message}); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestOldServersAreRefused(t *testing.T) {
	versions := []string{"5.7.44-log", "8.0.22", "8.0.33", "9.6.0", "10.6.18-MariaDB", "10.11.19-MariaDB-0+deb12u1", "11.4.2-MariaDB"}
	if got := fmt.Sprint(slices.DeleteFunc(versions, isTooOld)); got != "[8.0.33 9.6.0 10.11.19-MariaDB-0+deb12u1 11.4.2-MariaDB]" {
		t.Errorf("got %s", got)
	}
}

//go:build e2e

package e2e

import (
	"context"
	"net/url"
	"os"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql"

	"github.com/skein-mcp/skein/e2e/programs"
)

// A mysqlServer is MySQL or MariaDB.
type mysqlServer struct {
	*programs.Server
	root      *sqlDatabase
	address   string
	isMariaDB bool
}

// contraryDefaults would each change or cut an answer, were Skein to leave them in force.
const contraryDefaults = `SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES,ONLY_FULL_GROUP_BY,PAD_CHAR_TO_FULL_LENGTH,NO_ZERO_DATE,HIGH_NOT_PRECEDENCE',
	GLOBAL time_zone = '+05:30', GLOBAL group_concat_max_len = 4, GLOBAL sql_select_limit = 1, GLOBAL max_sort_length = 64, GLOBAL sort_buffer_size = 32768,
	GLOBAL max_allowed_packet = 4194304, GLOBAL autocommit = 0, GLOBAL completion_type = 'RELEASE', GLOBAL sql_auto_is_null = 1, GLOBAL foreign_key_checks = 0;
	SET GLOBAL TRANSACTION ISOLATION LEVEL READ UNCOMMITTED`

func startMySQL(t *testing.T, start func(context.Context) (*programs.Server, error)) *mysqlServer {
	t.Helper()
	server, err := start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	scheme, address, _ := strings.Cut(server.URL, "://root@")
	s := &mysqlServer{Server: server, address: address, isMariaDB: scheme == "mariadb"}
	s.root = s.connect(t, "")
	s.root.exec(t, `CREATE USER owner IDENTIFIED BY '`+sqlPassword+`'; GRANT ALL ON *.* TO owner;`+contraryDefaults)
	return s
}

// connect returns the test's own connection to a database, with the DSN that Skein is to use.
func (s *mysqlServer) connect(t *testing.T, database string) *sqlDatabase {
	t.Helper()
	settings := url.Values{
		"multiStatements": {"true"}, "sql_mode": {"'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'"}, "time_zone": {"'+00:00'"}, "sql_select_limit": {"1000000"},
		"autocommit": {"1"}, "completion_type": {"0"}, "foreign_key_checks": {"1"}, "sql_auto_is_null": {"0"}, "max_sort_length": {"1024"}, "sort_buffer_size": {"2000000"},
	}
	settings.Set(map[bool]string{false: "cte_max_recursion_depth", true: "max_recursive_iterations"}[s.isMariaDB], "1000000")
	d := openSQL(t, "mysql", "root@tcp("+s.address+")/"+database+"?"+settings.Encode())
	d.dsn = s.dsn("owner", database)
	d.respell = strings.NewReplacer("AS TEXT", "AS CHAR", "DOUBLE PRECISION", "DOUBLE", "DESC NULLS LAST", "DESC", "maybe NULLS LAST", "maybe IS NULL, maybe")
	return d
}

func (s *mysqlServer) dsn(user, database string) string {
	return strings.Replace(s.URL, "root", user+":"+sqlPassword, 1) + "/" + database + "?connect_timeout=30"
}

// create makes a database, and runs a script in it.
func (s *mysqlServer) create(t *testing.T, database, script string) *sqlDatabase {
	t.Helper()
	s.root.exec(t, "CREATE DATABASE "+database+" CHARACTER SET utf8mb4")
	d := s.connect(t, database)
	d.exec(t, script)
	return d
}

// library makes the database that [sqlSuite] needs.
func (s *mysqlServer) library(t *testing.T) *sqlDatabase {
	t.Helper()
	tables, err := os.ReadFile("testdata/sql/mysql.sql")
	shared, sharedErr := os.ReadFile("testdata/sql/library.sql")
	if err != nil || sharedErr != nil {
		t.Fatal(err, sharedErr)
	}
	_, rows, _ := strings.Cut(string(shared), "INSERT INTO")
	return s.create(t, "lending", string(tables)+"INSERT INTO"+rows)
}

// series is a table for WITH, whose column i counts from 1.
func series(last string) string {
	return "WITH RECURSIVE series (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM series WHERE i < " + last + ")"
}

func TestMySQL(t *testing.T) {
	t.Parallel()
	mysqlSuite(t, startMySQL(t, programs.StartMySQL))
}

func TestMariaDB(t *testing.T) {
	t.Parallel()
	mysqlSuite(t, startMySQL(t, programs.StartMariaDB))
}

func mysqlSuite(t *testing.T, s *mysqlServer) {
	t.Run("many rows", func(t *testing.T) { mysqlManyRows(t, s) })
	library := s.library(t)
	t.Run("values", func(t *testing.T) { mysqlValues(t, s, library) })
	t.Run("comparing", func(t *testing.T) { mysqlComparing(t, s) })
	t.Run("related", func(t *testing.T) { mysqlRelated(t, s) })
	t.Run("odd values", func(t *testing.T) { mysqlOddValues(t, s) })
	t.Run("limits", func(t *testing.T) { mysqlLimits(t, s) })
	t.Run("writes", func(t *testing.T) { mysqlWrites(t, s) })
	t.Run("catalog", func(t *testing.T) { mysqlCatalog(t, s, library) })
	t.Run("connections", func(t *testing.T) { mysqlConnections(t, s, library) })
	t.Run("secrets", func(t *testing.T) { mysqlSecrets(t, s) })
	sqlSuite(t, library)
}

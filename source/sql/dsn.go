package sql

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/skein-mcp/skein/internal/text/lazy"
	"github.com/skein-mcp/skein/source/sql/internal/mysql"
)

var (
	postgresDSN = lazy.Regexp(`^postgres(ql)?://|^\s*[a-z_]+\s*=`)
	sqliteURI   = lazy.Regexp(`^(?:file|sqlite3?):(?://)?([^?]*)`)
	otherURL    = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+.:-]+://`)
)

// fileOf returns the path of the SQLite file that a DSN names, or "" if it is a server's.
func fileOf(dsn string) (string, error) {
	if _, err := os.Stat(dsn); err == nil {
		return dsn, nil
	}
	const remedy = "; give the path of a SQLite file, or a URL that starts with postgres://, mysql:// or mariadb://"
	switch uri := sqliteURI().FindStringSubmatch(dsn); {
	case dsn == "", uri != nil && uri[1] == "":
		return "", errors.New("the DSN is empty" + remedy)
	case postgresDSN().MatchString(dsn), mysql.IsURL(dsn):
		return "", nil
	case uri != nil:
		// Its parameters are dropped, since Skein chooses how the file is opened.
		path, err := url.PathUnescape(uri[1])
		if err != nil {
			path = uri[1]
		}
		if path[0] == '/' && len(filepath.VolumeName(path[1:])) == len("C:") {
			path = path[1:]
		}
		return path, nil
	case otherURL().MatchString(dsn):
		return "", errors.New("the DSN is of a kind that Skein does not know" + remedy)
	}
	return dsn, nil
}

// shown returns a path as an error may give it. It may be a mistyped DSN.
func shown(path string) string {
	if _, err := os.Stat(path); err != nil && strings.ContainsAny(path[len(filepath.VolumeName(path)):], ":@=") {
		return "the DSN, taken for a path"
	}
	return path
}

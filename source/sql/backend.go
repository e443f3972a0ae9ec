package sql

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/skein-mcp/skein/internal/system/userdir"
	"github.com/skein-mcp/skein/internal/upstream/backend"
	"github.com/skein-mcp/skein/source/sql/internal/mysql"
)

// Backend returns [graph.Graph.Backend], which is known without connecting. The user
// and the role are part of it, since they decide which rows are seen.
func (s *source) Backend() string {
	if path, _ := fileOf(s.dsn); path != "" {
		return backend.Name("sqlite", userdir.Resolve(path))
	}
	if mysql.IsURL(s.dsn) {
		return mysql.Backend(s.dsn)
	}
	config, err := pgconn.ParseConfig(s.dsn)
	if err != nil {
		return "" // Loading says what is wrong.
	}
	hosts := []string{fmt.Sprint(config.Host, ":", config.Port)}
	for _, other := range config.Fallbacks {
		hosts = append(hosts, fmt.Sprint(other.Host, ":", other.Port))
	}
	if addresses := cmp.Or(config.RuntimeParams["hostaddr"], os.Getenv("PGHOSTADDR")); addresses != "" {
		hosts = append(hosts, addresses)
	}
	slices.Sort(hosts)
	return backend.Name("postgres", strings.Join(slices.Compact(hosts), ","), config.Database, config.User,
		config.RuntimeParams["search_path"], config.RuntimeParams["options"], s.opts.Role, s.opts.RoleClaim)
}

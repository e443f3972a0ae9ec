//go:build unix

package programs

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
)

// StartMySQL starts MySQL. Its user root has no password, and its authority's certificate is
// data/ca.pem in its folder.
func StartMySQL(ctx context.Context) (*Server, error) {
	return newServer(ctx, "mysql", func(s *Server, port string) error {
		if _, err := Output(s.mysqld(ctx, "mysqld", "--initialize-insecure")); err != nil {
			return err
		}
		// The X Plugin would open a fixed port on every interface.
		return s.serveMySQL("mysql", port, s.mysqld(ctx, "mysqld", "--mysqlx=OFF", "--skip-log-bin"))
	})
}

// StartMariaDB starts MariaDB, with no TLS. Its user root has no password.
func StartMariaDB(ctx context.Context) (*Server, error) {
	return newServer(ctx, "mariadb", func(s *Server, port string) error {
		install := s.mysqld(ctx, "mariadb-install-db", "--basedir=/usr", "--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve")
		if _, err := Output(install); err != nil {
			return err
		}
		return s.serveMySQL("mariadb", port, s.mysqld(ctx, "mariadbd", "--skip-name-resolve"))
	})
}

// mysqld returns a command that reads no settings of the machine's, and never waits for the disk.
func (s *Server) mysqld(ctx context.Context, program string, args ...string) *exec.Cmd {
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(s.Dir, "data"), "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=OFF"}
	return s.command(ctx, program, append(common, args...)...)
}

func (s *Server) serveMySQL(scheme, port string, cmd *exec.Cmd) (err error) {
	cmd.Args = append(cmd.Args, "--bind-address=127.0.0.1", "--port="+port, "--socket="+filepath.Join(s.Dir, "socket"), "--pid-file="+filepath.Join(s.Dir, "pid"))
	s.URL = scheme + "://root@127.0.0.1:" + port
	s.Process, err = StartServer(cmd, func(p *Process) bool { return strings.Contains(p.String(), "ready for connections") })
	return err
}

//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestReloadsLeavePostgresConnectionsFlat(t *testing.T) {
	d := startPostgres(t)
	// One that was left open would otherwise time out, and pass for closed.
	dsn := d.dsn + "&application_name=reloaded&pool_max_conn_idle_time=1h"
	config := writeFile(t, "skein.yaml", "version: 1\nexclude: [loans]")
	base, server := listen(t, withEnv(skein(t, "serve", "--config", config, "--sql", dsn), "SKEIN_BEARER_TOKEN=token"))
	open := func() int {
		n, _ := strconv.Atoi(d.rows(t, `SELECT count(*) FROM pg_stat_activity WHERE application_name = 'reloaded'`))
		return n
	}
	ask := func(document string) string {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, base+"/graphql", strings.NewReader(`{"query": "`+document+`"}`))
		req.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer token"}}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close() //nolint:errcheck // It was only read.
		body, _ := io.ReadAll(resp.Body)
		return string(body)
	}
	hangUp := func() {
		if err := server.Cmd.Process.Signal(syscall.SIGHUP); err != nil {
			t.Fatal(err)
		}
	}
	var counts []int
	for i := range 50 {
		d.exec(t, fmt.Sprintf(`CREATE TABLE late%d AS SELECT 1 AS id`, i))
		hangUp()
		server.await(t, func() bool { return strings.Contains(ask(fmt.Sprintf(`{ list_late%d { id } }`, i)), `[{"id":1}]`) })
		counts = append(counts, open())
	}
	t.Log("connections after each reload:", counts)
	if most := slices.Max(counts); most > 4 {
		t.Errorf("%d connections were open at once", most)
	}
	server.await(t, func() bool { return open() == 1 })

	// A refused reload must not close the tables that were read for it, which the next one serves.
	rewrite := func(text string) {
		if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	d.exec(t, `CREATE TABLE latest AS SELECT 1 AS id`)
	rewrite("version: 1\nexclude: [no_such_table]")
	hangUp()
	server.await(t, func() bool { return strings.Contains(server.String(), "not reloaded") })
	rewrite("version: 1\nexclude: [authors]")
	server.await(t, func() bool {
		return strings.Contains(ask(`{ list_latest { id } list_loans { id } }`), `{"data":{"list_latest":[{"id":1}]`)
	})
	server.await(t, func() bool { return open() <= 2 })
}

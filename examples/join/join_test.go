package main

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestOneQueryCrossesBothAPIs(t *testing.T) {
	directory, err := people(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	shopServer, peopleServer := httptest.NewServer(shop()), httptest.NewServer(directory)
	defer shopServer.Close()
	defer peopleServer.Close()

	const query = `{ shop { orders { list_orders { item customer { name } } } } people { person(id: 1) { orders { item } } } }`
	const want = `{"data":{"shop":{"orders":{"list_orders":[` +
		`{"item":"Merino","customer":{"name":"Ada"}},{"item":"Alpaca","customer":{"name":"Grace"}},{"item":"Linen","customer":{"name":"Ada"}}]}},` +
		`"people":{"person":{"orders":[{"item":"Merino"},{"item":"Linen"}]}}}}` + "\n"
	cmd := exec.CommandContext(t.Context(), "go", "run", "../../cmd/skein", "query", "--config", "skein.yaml", query)
	cmd.Env = append(os.Environ(), "SHOP_URL="+shopServer.URL, "PEOPLE_URL="+peopleServer.URL, "SKEIN_OUTPUT_DIR="+t.TempDir())
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if got, err := cmd.Output(); err != nil || string(got) != want {
		t.Errorf("got %s and %v: %s", got, err, &stderr)
	}
}

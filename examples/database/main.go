// Command database makes the SQLite file that skein.yaml, in this folder, joins to a
// REST API, and runs that API.
//
//	go run ./examples/database &
//	skein query --config examples/database/skein.yaml '{ db { list_orders { item parcel { status } } } }'
package main

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"
	"time"

	_ "modernc.org/sqlite"
)

const tables = `
CREATE TABLE IF NOT EXISTS customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers,
  item TEXT NOT NULL,
  parcel_code TEXT -- The carrier's, once the order is sent
);
INSERT OR IGNORE INTO customers VALUES (1, 'Ada'), (2, 'Grace');
INSERT OR IGNORE INTO orders VALUES (1, 1, 'Merino', 'P1'), (2, 1, 'Alpaca', 'P1'), (3, 2, 'Linen', 'P2'), (4, 2, 'Silk', NULL);`

func create(path string) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	_, err = db.Exec(tables)
	return errors.Join(err, db.Close())
}

type parcel struct {
	Code   string `json:"code"`
	Status string `json:"status"`
}

var parcels = []parcel{{"P1", "delivered"}, {"P2", "in transit"}}

// carrier is the API that carrier.yaml describes.
func carrier() http.Handler {
	mux := http.NewServeMux()
	serve := func(path string, value any) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // The caller has gone if this fails.
		})
	}
	serve("/parcels", parcels)
	for _, p := range parcels {
		serve("/parcels/"+p.Code, p)
	}
	return mux
}

func main() {
	if err := create(cmp.Or(os.Getenv("SHOP_DB"), "examples/database/shop.db")); err != nil {
		log.Fatalf("making the database: %v; run this from the root of the checkout, or set SHOP_DB to a path", err)
	}
	server := &http.Server{Addr: "127.0.0.1:8093", Handler: carrier(), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

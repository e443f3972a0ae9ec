//go:build unix

package main

import (
	"context"
	stdsql "database/sql"
	"encoding/json"
	"fmt"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

const salesSQL = `
	CREATE TABLE buyers (id INTEGER PRIMARY KEY, country TEXT NOT NULL);
	CREATE TABLE sales (id INTEGER PRIMARY KEY, buyer_id INTEGER NOT NULL REFERENCES buyers, cents INTEGER NOT NULL);
	INSERT INTO buyers WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < 5000) SELECT i, 'Country ' || (i % 40) FROM n;
	INSERT INTO sales SELECT id, id * 7 % 5000, id % 9973 FROM events;
	ANALYZE buyers; ANALYZE sales`

// groupedSum requires @aggregate and hand-written SQL to give the same sums through a foreign key,
// and returns their medians. With sharesCache, the hand-written side gives back its pages as Skein does.
func groupedSum(ctx context.Context, server *skein.Server, db *stdsql.DB, sharesCache bool) (timings, error) {
	const query = `{ list_sales @aggregate(by: "buyer.country", sum: "cents", sort: "-sum.cents") }`
	ways := []way{
		func(ctx context.Context, _ int) ([]byte, error) {
			reply := server.Execute(ctx, skein.Request{Query: query}).JSON
			return jsonscan.Get(reply, "extensions", "aggregates", "list_sales", "rows"), failure(query, reply)
		},
		func(ctx context.Context, _ int) ([]byte, error) {
			sums, err := sumsByHand(ctx, db)
			if err == nil && sharesCache {
				_, err = db.ExecContext(ctx, "PRAGMA shrink_memory")
			}
			return sums, err
		},
	}
	var replies []string
	for _, ask := range ways {
		reply, err := ask(ctx, 0)
		if err != nil {
			return nil, err
		}
		replies = append(replies, string(reply))
	}
	if replies[0] != replies[1] {
		return nil, fmt.Errorf("the grouped sums differ: %.500q", replies)
	}
	return medians(ctx, ways, 9)
}

func sumsByHand(ctx context.Context, db *stdsql.DB) ([]byte, error) {
	rows, err := db.QueryContext(ctx, `SELECT country, count(*), sum(cents) FROM sales LEFT JOIN buyers ON buyers.id = buyer_id GROUP BY country ORDER BY 3 DESC`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err tells of any failure.
	var table [][]any
	for rows.Next() {
		var country string
		var count, cents int64
		if err := rows.Scan(&country, &count, &cents); err != nil {
			return nil, err
		}
		table = append(table, []any{country, count, cents})
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return json.Marshal(table)
}

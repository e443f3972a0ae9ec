//go:build unix

package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

//go:embed keys.txt
var foreignKeys string

// loadDatabase makes one of defog-data's databases, with its foreign keys, and connects to it.
func loadDatabase(ctx context.Context, server, checkout, name string) (*pgx.Conn, error) {
	script, err := os.ReadFile(filepath.Join(checkout, "defog_data", name, name+".sql"))
	if err != nil {
		return nil, err
	}
	admin, err := pgx.Connect(ctx, server+"/postgres")
	if err != nil {
		return nil, err
	}
	defer func() { _ = admin.Close(ctx) }()
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize()); err != nil {
		return nil, err
	}
	db, err := pgx.Connect(ctx, server+"/"+name)
	if err != nil {
		return nil, err
	}
	for _, statement := range append([]string{string(script)}, keyStatements(name)...) {
		if _, err := db.Exec(ctx, statement); err != nil {
			return nil, fmt.Errorf("loading %s: %.100s: %w", name, statement, err)
		}
	}
	return db, nil
}

var keyLine = regexp.MustCompile(`(?m)^(\w+) (\S+)\.(\w+) (\S+)\.(\w+)$`)

// keyStatements declares the keys as NOT VALID, since some rows refer to none.
func keyStatements(database string) (statements []string) {
	for _, key := range keyLine.FindAllStringSubmatch(foreignKeys, -1) {
		if key[1] == database {
			statements = append(statements,
				fmt.Sprintf("CREATE UNIQUE INDEX ON %s (%s)", key[4], key[5]),
				fmt.Sprintf("ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s) NOT VALID", key[2], key[3], key[4], key[5]))
		}
	}
	return statements
}

// finalOrder matches a statement's own ORDER BY and LIMIT, but none within parentheses.
var finalOrder = regexp.MustCompile(`(?is)^(.*\bORDER BY (?:[^()]|\([^()]*\))*?)(?:\s+LIMIT \d+)?\s*$`)

// runGold runs a gold statement. If it orders its rows, it is run twice more with no
// limit, breaking the ties one way and then the other, to learn which rows tie.
func runGold(ctx context.Context, db *pgx.Conn, statement string) (answer, error) {
	rows, err := queryRows(ctx, db, statement)
	ordered := finalOrder.FindStringSubmatch(statement)
	if err != nil || ordered == nil || len(rows) == 0 {
		return answer{ties: [][]row{rows}, length: len(rows)}, err
	}
	up, down := ordered[1], ordered[1]
	for column := range rows[0] {
		up += fmt.Sprintf(", %d", column+1)
		down += fmt.Sprintf(", %d DESC", column+1)
	}
	ascending, err := queryRows(ctx, db, up)
	if err != nil {
		return answer{}, err
	}
	descending, err := queryRows(ctx, db, down)
	return answer{ties: splitTies(ascending, descending), length: len(rows)}, err
}

func queryRows(ctx context.Context, db *pgx.Conn, statement string) ([]row, error) {
	result := db.PgConn().ExecParams(ctx, statement, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return nil, result.Err
	}
	var rows []row
	for _, texts := range result.Rows {
		var cells row
		for i, text := range texts {
			cell, err := parseCell(text, result.FieldDescriptions[i].DataTypeOID)
			if err != nil {
				return nil, err
			}
			cells = append(cells, cell)
		}
		rows = append(rows, cells)
	}
	return rows, nil
}

func parseCell(text []byte, oid uint32) (any, error) {
	if text == nil {
		return nil, nil
	}
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID:
		return strconv.ParseFloat(string(text), 64)
	case pgtype.BoolOID:
		return string(text) == "t", nil
	case pgtype.DateOID:
		return time.Parse(time.DateOnly, string(text))
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		return time.Parse(time.DateTime, strings.TrimSuffix(string(text), "+00"))
	}
	return string(text), nil
}

var relativeDate = regexp.MustCompile(`<(day|week|month|year) ([^<>]+)>`)

// fillDates replaces "<month -6 months>" with the first day of this month, moved by that
// interval, and likewise for a day or a week. For a year it gives the number alone.
func fillDates(ctx context.Context, db *pgx.Conn, document string) (string, error) {
	for _, date := range relativeDate.FindAllStringSubmatch(document, -1) {
		var day time.Time
		if err := db.QueryRow(ctx, "SELECT (date_trunc($1, current_date) + $2::text::interval)::date", date[1], date[2]).Scan(&day); err != nil {
			return "", err
		}
		layout := time.DateOnly
		if date[1] == "year" {
			layout = "2006"
		}
		document = strings.ReplaceAll(document, date[0], day.Format(layout))
	}
	return document, nil
}

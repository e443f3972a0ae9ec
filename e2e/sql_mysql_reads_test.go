//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	skeinlib "github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/testkit/sqltest"
)

// mysqlKinds has, for each column, a value in GraphQL, a test that it was stored, and its JSON if that differs.
var mysqlKinds = []struct{ column, given, stored, read string }{
	{"big", "-9223372036854775807", "big = -9223372036854775807", ""},
	{"huge", "18446744073709551614", "huge = 18446744073709551614", ""},
	{"padded", "42", "padded = 42", ""},
	{"exact", "12345678901234567890.1234567890123456789012345", "exact = 12345678901234567890.1234567890123456789012345", ""},
	{"whole", strings.Repeat("9", 65), "whole = " + strings.Repeat("9", 65), ""},
	{"real4", "1.2345678", "real4 BETWEEN 1.2345677 AND 1.2345679", ""},
	{"real8", "0.30000000000000004", "real8 = 0.1e0 + 0.2e0", ""},
	{"flag", "true", "flag = 1", ""},
	{"bit1", "false", "bit1 = 0", ""},
	{"bits", "9223372036854775809", "bits + 0 = 9223372036854775809", ""},
	{"born", "1969", "born = 1969", ""},
	{"day", `"2030-01-31"`, "day = '2030-01-31'", ""},
	{"at", `"2030-01-31T10:30:00.123456+01:00"`, "at = '2030-01-31 09:30:00.123456'", `"2030-01-31T09:30:00.123456+00:00"`},
	{"wall", `"2030-01-31T23:00:00-05:00"`, "wall = '2030-02-01 04:00:00'", `"2030-02-01T04:00:00"`},
	{"clock", `"-100:30:00.5"`, "CAST(clock AS CHAR) = '-100:30:00.50'", ""},
	{"code", `"ab"`, "code = 'ab'", ""},
	{"western", `"é€"`, "HEX(western) = 'E980'", ""},
	{"wide", `"花"`, "HEX(wide) = '82B1'", ""},
	{"essay", `"\"\\\n'?1\u0001"`, "HEX(essay) = '225C0A273F3101'", ""},
	{"bytes", `"AP8="`, "HEX(bytes) = '00FF'", ""},
	{"chunk", `"/wA="`, "HEX(chunk) = 'FF00'", ""},
	{"doc", `{a:[1.5,"b"]}`, "JSON_EXTRACT(doc, '$.a[0]') = 1.5", `{"a":[1.5,"b"]}`},
	{"spot", `"POINT(1 2)"`, "ST_Y(spot) = 2", ""},
	{"mood", "glad", "mood = 'glad'", `"glad"`},
	{"stage", `"it's done"`, "stage = 2", ""},
	{"face", `"🙁"`, "face = 2", ""},
	{"tags", `["a","b"]`, "tags = 3", `["b","a"]`},
	{"amount", "4", "twice = 8", ""},
	{"unseen", "5", "unseen = 5", ""},
}

// plainJSON undoes the one difference in the servers' spelling of text.
var plainJSON = strings.NewReplacer(`\uD83D\uDE41`, "🙁")

func mysqlValues(t *testing.T, s *mysqlServer, d *sqlDatabase) {
	e := embedSQL(t, d.dsn, nil, skeinlib.Options{AllowWrite: true})
	ask := func(t *testing.T, format string, args ...any) string {
		return plainJSON.Replace(e.ask(t, fmt.Sprintf(format, args...)))
	}
	isOrdered := func(column string) bool { return !slices.Contains([]string{"doc", "tags", "spot"}, column) }
	t.Run("every type is written, read, found and sorted", func(t *testing.T) {
		for i, k := range mysqlKinds {
			id, given, read := strconv.Itoa(i+1), k.given, k.read
			if read == "" {
				read = k.given
			}
			if k.column == "tags" {
				given = "[a, b]"
			}
			wantEqual(t, ask(t, `mutation { insert_kinds(input: {%s: %s}) { v: %[1]s } }`, k.column, given), `{"data":{"insert_kinds":{"v":`+read+`}}}`)
			wantEqual(t, d.rows(t, `SELECT id FROM kinds WHERE `+k.stored), id)
			test := fmt.Sprintf(`list_kinds(where: {%s: {eq: %s, in: [%[2]s], is_null: false}}) { id }`, k.column, k.given)
			wantEqual(t, ask(t, `{ a: %s b: %[1]s }`, test), `{"data":{"a":[{"id":`+id+`}],"b":[{"id":`+id+`}]}}`)
			if !isOrdered(k.column) {
				continue
			}
			wantEqual(t, sqltest.IDs(ask(t, `{ rows: list_kinds(where: {%s: {in: [%s]}}) { id } }`, k.column, strings.Repeat(k.given+",", 600))), id)
			wantContains(t, ask(t, `{ count_kinds(group_by: %s) { group { v: %[1]s } min { v: %[1]s } max { v: %[1]s } } }`, k.column),
				`{"group":{"v":`+read+`},"min":{"v":`+read+`},"max":{"v":`+read+`}}`)
		}
		paged := embedSQL(t, d.dsn, nil, skeinlib.Options{Limits: skeinlib.Limits{ReplyBytes: 100}})
		for _, k := range mysqlKinds {
			if isOrdered(k.column) {
				d.exec(t, fmt.Sprintf(`UPDATE kinds, (SELECT %s AS v FROM kinds WHERE %s LIMIT 1) one SET %[1]s = v WHERE id %% 2 = 0`, k.column, k.stored))
				query := `{ list_kinds(order_by: {` + k.column + `: asc}) %s { id } }`
				wantEqual(t, paged.ask(t, fmt.Sprintf(query, "@all")), ask(t, query, ""))
			}
		}
	})
	t.Run("a value that does not fit is refused, on a server that would cut it", func(t *testing.T) {
		for input, want := range map[string]string{
			`code: "long"`: "too long", `stage: "no"`: "labels", `twice: 1`: "no field", `huge: -1`: "Out of range", `born: 30`: "four digits", `western: "花"`: "BAD_ARGUMENT",
			`day: "2030-02-31"`: "not a day", `day: "0000-00-00"`: "not a day", `at: "2200-01-01"`: "BAD_ARGUMENT", `clock: "soon"`: "not a time", `spot: "here"`: "BAD_ARGUMENT",
			`exact: 1e40`: "BAD_ARGUMENT", `real4: 1e39`: "Out of range", `face: "x"`: "BAD_ARGUMENT",
		} {
			wantContains(t, ask(t, `mutation { insert_kinds(input: {%s}) { id } }`, input), want)
		}
		wantEqual(t, d.rows(t, `SELECT count(*) FROM kinds`), strconv.Itoa(len(mysqlKinds)))
		wantContains(t, ask(t, `{ list_kinds(where: {western: {eq: "花"}}) { id } }`), "BAD_ARGUMENT", "character set")
	})

	odd := s.create(t, "odd", `
		CREATE TABLE t (id INT PRIMARY KEY, n BIGINT UNSIGNED, price DECIMAL(4, 2), flag BOOLEAN, mood ENUM('sad', 'glad', 'calm'), name VARCHAR(9), exact VARCHAR(9) COLLATE utf8mb4_bin, "t1.c0 ?1" INT);
		INSERT INTO t VALUES (1, 18446744073709551615, 1, 2, 'calm', 'Émile', 'a', 1), (2, 18446744073709551614, 1.01, 0, 'sad', 'emile', 'A', 2), (3, 0, 1, 1, 'glad', 'ΟΔΟΣ', 'b', 3);
		CREATE TABLE parts (id INT PRIMARY KEY, t_id INT, "t2.c0" INT, mood ENUM('sad', 'glad', 'calm'), FOREIGN KEY (t_id) REFERENCES t (id));
		INSERT INTO parts VALUES (1, 1, 7, 'calm'), (2, 1, NULL, 'sad'), (3, 1, 8, NULL), (4, 1, 9, 'glad');
		CREATE TABLE dated (id INT PRIMARY KEY, day DATE NOT NULL, at TIMESTAMP NULL, KEY (day), KEY (at));
		INSERT INTO dated VALUES (1, '0000-00-00', '0000-00-00'), (2, '2030-01-01', NULL), (3, '0000-00-00', '2030-01-01'), (4, '1999-01-01', '1999-01-01');
		CREATE TABLE daily (day DATE PRIMARY KEY); INSERT INTO daily VALUES ('0000-00-00'), ('2030-01-01')`)
	e = embedSQL(t, odd.dsn, nil, skeinlib.Options{})
	for name, cases := range map[string]map[string]string{
		"numbers keep every digit": {
			`list_t(where: {n: {gt: 18446744073709551614}}) { id }`:   "1",
			`list_t(where: {n: {gt: -1}, price: {lt: 1.001}}) { id }`: "1\n3",
			`count_t { sum { n } avg { id price } }`:                  "36893488147419103229|2|1.003333333333333333",
			`list_t { flag }`:                                         "2\nfalse\ntrue",
		},
		"an enum is in its declared order": {
			`list_t(order_by: {mood: asc}) { id }`:                               "2\n3\n1",
			`list_t(where: {mood: {gt: sad}}) { id }`:                            "1\n3",
			`count_t { min { mood } max { mood } }`:                              "sad|calm",
			`count_t(group_by: id, order_by: {max: {mood: asc}}) { sum { id } }`: "2\n3\n1",
			`get_t(id: 1) { parts(order_by: {mood: asc}, offset: 1) { id } }`:    "4\n1\n3",
		},
		"text goes by its collation, and ilike by case alone": {
			`list_t(where: {name: {eq: "EMILE"}}) { id }`:   "1\n2",
			`list_t(where: {exact: {like: "a"}}) { id }`:    "1",
			`list_t(where: {exact: {ilike: "a"}}) { id }`:   "1\n2",
			`list_t(where: {name: {ilike: "éM%"}}) { id }`:  "1",
			`list_t(where: {name: {ilike: "οδος"}}) { id }`: "3",
		},
		"a name may look like a part of a statement": {
			`list_t(where: {t1_c0_1: {eq: 1}}) { t1_c0_1 parts(order_by: {t2_c0: desc_nulls_first}, limit: 2) { t2_c0 } }`: "1|<nil>\n1|9",
		},
		"a zero date is null": {
			`list_dated(limit: 2) { day at }`:                                 "<nil>|<nil>\n2030-01-01|<nil>",
			`list_dated(where: {day: {is_null: true}}) { id }`:                "1\n3",
			`list_dated(where: {at: {is_null: false}}) { id }`:                "3\n4",
			`list_dated(where: {day: {lt: "2000"}, at: {ne: "2001"}}) { id }`: "4",
			`list_dated(where: {not: {day: {gt: "2000"}}}) { id }`:            "4",
			`list_dated(where: {at: {gt: "1900", lte: "9999"}}) { id }`:       "3\n4",
			`list_dated(where: {day: {lt: "9999-12-31T23:00-05:00"}}) { id }`: "2\n4",
			`list_dated(order_by: {at: asc}) { id }`:                          "4\n3\n1\n2",
			`count_dated(group_by: at) { count min { day } }`:                 "1|1999-01-01\n1|<nil>\n2|2030-01-01",
			`get_daily(day: "0000-00-00") { day }`:                            "0000-00-00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for query, want := range cases {
				if got := flatRows(t, ask(t, "{ %s }", query)); got != want {
					t.Errorf("%s\ngot  %q\nwant %q", query, got, want)
				}
			}
		})
	}
	t.Run("a value that is longer than its type suggests is whole within a row", func(t *testing.T) {
		odd.exec(t, `CREATE TABLE extremes (id INT PRIMARY KEY, t_id INT, d DOUBLE, f FLOAT(4, 2), c CHAR(2), FOREIGN KEY (t_id) REFERENCES t (id));
			INSERT INTO extremes VALUES (1, 1, -2.2250738585072014e-308, 1.23, x'0102'), (2, 1, -1.2345678901234567e-15, -99.99, '🙁🙁')`)
		e := embedSQL(t, odd.dsn, nil, skeinlib.Options{})
		type row struct {
			D, F float64
			C    string
		}
		for column, want := range map[string][]row{
			"d": {{D: -2.2250738585072014e-308}, {D: -1.2345678901234567e-15}}, "f": {{F: 1.23}, {F: -99.99}}, "c": {{C: "\x01\x02"}, {C: "🙁🙁"}},
		} {
			got := e.ask(t, `{ t: get_t(id: 1) { extremes { `+column+` } } }`)
			if !slices.Equal(decode[struct {
				Data struct{ T struct{ Extremes []row } }
			}](t, got).Data.T.Extremes, want) {
				t.Errorf("got %s, want %v", got, want)
			}
		}
		wantEqual(t, flatRows(t, e.ask(t, `{ count_extremes(where: {id: {eq: 1}}) { sum { d } } }`)), "-2.2250738585072014e-308")
	})
	t.Run("dates that only a lax server stores are sorted and paged as they are", func(t *testing.T) {
		odd.exec(t, `CREATE TABLE lax (id INT PRIMARY KEY, day DATE, KEY (day)); SET @mode = @@sql_mode, sql_mode = 'ALLOW_INVALID_DATES';
			INSERT INTO lax VALUES (1, '2030-02-31'), (2, '2030-03-01'), (3, '2030-02-00'), (4, '2030-02-31'); SET sql_mode = @mode`)
		paged := embedSQL(t, odd.dsn, nil, skeinlib.Options{Limits: skeinlib.Limits{ReplyBytes: 30}})
		wantEqual(t, flatRows(t, paged.ask(t, `{ list_lax(order_by: {day: desc}) @all { day } }`)), "2030-03-01\n2030-02-31\n2030-02-31\n2030-02-00")
	})
	t.Run("tinyint(1) may be a number", func(t *testing.T) {
		e := embedSQL(t, odd.dsn+"&tinyInt1isBit=false", nil, skeinlib.Options{})
		wantEqual(t, flatRows(t, e.ask(t, `{ list_t(where: {flag: {gt: 0}}) { flag } }`)), "2\n1")
	})
}

var quotedInstant = regexp.MustCompile(`'\d{4}-\d\d-\d\d[T ][^']+'`)

// inUTC respells the instants in a script, since MariaDB reads no offsets.
func inUTC(script string) string {
	return quotedInstant.ReplaceAllStringFunc(script, func(text string) string {
		for _, offset := range []string{"Z07:00", "Z0700", "Z07"} {
			if at, err := time.Parse("'2006-01-02 15:04:05"+offset+"'", strings.Replace(text, "T", " ", 1)); err == nil {
				return at.UTC().Format("'2006-01-02 15:04:05.999'")
			}
		}
		return text
	})
}

func mysqlComparing(t *testing.T, s *mysqlServer) {
	rows := inUTC(sqltest.Rows(false))
	d := s.create(t, "alike", `
		CREATE TABLE plain (id INT PRIMARY KEY, at TIMESTAMP(3) NULL, day DATE, logged DATETIME(6), n BIGINT, price DECIMAL(9, 2), name VARCHAR(20));
		INSERT INTO plain VALUES `+rows+`;
		UPDATE plain SET at = IFNULL(at, 0), day = IFNULL(day, 0), logged = IFNULL(logged, 0) WHERE id % 2 = 0;
		CREATE TABLE indexed LIKE plain; INSERT INTO indexed SELECT * FROM plain;`+sqltest.Indexes("indexed")+`
		CREATE VIEW seen AS SELECT *, CAST(price AS DOUBLE) AS ratio FROM indexed;
		CREATE TABLE parents (id INT PRIMARY KEY); INSERT INTO parents VALUES (0), (1), (2);
		CREATE TABLE children LIKE indexed; ALTER TABLE children ADD parent_id INT, ADD FOREIGN KEY (parent_id) REFERENCES parents (id);
		INSERT INTO children SELECT *, id % 3 FROM plain;
		CREATE TABLE log (id INT PRIMARY KEY, at DATETIME, score INT, note INT, KEY (at), KEY (score));
		INSERT INTO log `+series("30000")+` SELECT i, IF(i % 100, '2030-01-01' + INTERVAL i MINUTE, NULL), NULLIF(i % 1000, 0), i FROM series;
		ANALYZE TABLE log`)
	e := embedSQL(t, d.dsn+"&pool_max_conns=1", nil, skeinlib.Options{})

	t.Run("where and order_by", func(t *testing.T) {
		for _, list := range []string{"list_plain", "list_indexed", "list_seen"} {
			sqltest.Agree(t, func(query string) string { return e.ask(t, query) }, list)
		}
	})
	t.Run("where and order_by within a row", func(t *testing.T) {
		sqltest.Agree(t, func(query string) string {
			got := e.ask(t, `{ list_parents(offset: 1) `+query+` }`)
			if strings.Contains(got, `"errors"`) {
				return got
			}
			// The two parents' lists are joined into one.
			ids := regexp.MustCompile(`\{"id":\d+\}`).FindAllString(got, -1)
			return `{"data":{"rows":[` + strings.Join(ids, ",") + `]}}`
		}, "children")
	})
	t.Run("pages", func(t *testing.T) {
		paged := embedSQL(t, d.dsn, nil, skeinlib.Options{Limits: skeinlib.Limits{ReplyBytes: 300, Calls: 1000}})
		var queries []string
		for _, table := range []string{"plain", "indexed", "seen"} {
			for _, order := range []string{"[]", "{at: desc}", "{logged: asc_nulls_first}", "{price: asc}", "[{n: desc_nulls_first}, {day: desc}]", "{name: asc_nulls_first}"} {
				queries = append(queries, `list_`+table+`(order_by: `+order+`, offset: 2, limit: 200) %s { id }`, `list_`+table+`(order_by: `+order+`, offset: 2, limit: 200) %s { price at }`)
			}
			queries = append(queries, `count_`+table+`(group_by: [day, n], order_by: {group: {day: desc}}, limit: 200) %s { count group { day n } }`)
		}
		for _, query := range append(queries, `list_seen(limit: 200) %s { name ratio }`) {
			if got, want := paged.ask(t, "{"+fmt.Sprintf(query, "@all")+"}"), e.ask(t, "{"+fmt.Sprintf(query, "")+"}"); got != want || strings.Contains(got, "errors") {
				t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
			}
		}
	})
	t.Run("indexes", func(t *testing.T) {
		rowsRead := func() int {
			total := 0
			for line := range strings.Lines(s.root.rows(t, `SHOW GLOBAL STATUS LIKE 'Handler_read%'`)) {
				n, _ := strconv.Atoi(strings.TrimSpace(line[strings.Index(line, "|")+1:]))
				total += n
			}
			return total
		}
		for query, most := range map[string]int{
			`list_log(order_by: {at: desc}, limit: 10) { note }`:                        1000,
			`list_log(order_by: {at: asc}, limit: 10) { note }`:                         1000,
			`list_log(order_by: {score: desc}, limit: 10) { note }`:                     1000,
			`list_log(order_by: [{score: asc}, {note: desc}], limit: 10) { note }`:      1000,
			`list_log(where: {id: {in: [` + strings.Repeat("7,", 600) + `]}}) { note }`: 3000,
			`count_log(where: {at: {eq: "2030-01-10"}}) { sum { note } }`:               3000,
			`list_log(order_by: {at: desc}) @count @first(n: 0) { note }`:               400_000,
		} {
			before := rowsRead()
			got := e.ask(t, "{"+query+"}")
			if read := rowsRead() - before; read > most || strings.Contains(got, "errors") {
				t.Errorf("%.99s read %d rows, and gave %.500s", query, read, got)
			}
		}
		wantContains(t, e.ask(t, `{ list_log(order_by: {at: desc}) @count @first(n: 0) { id } }`), `"list_log":30000`)
	})
}

// mysqlLimits covers the ways in which the servers cut a result with no error. A packet is 4 MiB here.
func mysqlLimits(t *testing.T, s *mysqlServer) {
	d := s.create(t, "limits", `
		CREATE TABLE shelves (id INT PRIMARY KEY); INSERT INTO shelves VALUES (1), (2);
		CREATE TABLE boxes (id INT PRIMARY KEY, shelf_id INT, filling LONGTEXT, bytes LONGBLOB, FOREIGN KEY (shelf_id) REFERENCES shelves (id));
		INSERT INTO boxes `+series("150")+` SELECT i, 1, REPEAT('x', 100000), NULL FROM series;
		INSERT INTO boxes VALUES (151, 2, REPEAT('"', 3000000), REPEAT('x', 3000000)), (152, 2, '', '');
		CREATE TABLE essays (id INT PRIMARY KEY, title MEDIUMTEXT, shelf_id INT, FOREIGN KEY (shelf_id) REFERENCES shelves (id));
		INSERT INTO essays `+series("4")+` SELECT i, CONCAT(REPEAT('x', 20000), 9 - i DIV 2), 1 FROM series;
		CREATE TABLE notes (id INT PRIMARY KEY, body TEXT);
		INSERT INTO notes `+series("400")+` SELECT i, REPEAT('x', i * 7919 % 5000) FROM series;
		CREATE VIEW latest AS SELECT id, body FROM notes ORDER BY id DESC;
		CREATE VIEW joined AS SELECT LENGTH(GROUP_CONCAT(id)) AS size FROM notes;
		CREATE VIEW counted AS `+series("2000")+` SELECT i FROM series`)
	e := embedSQL(t, d.dsn, nil, skeinlib.Options{Limits: skeinlib.Limits{ReplyBytes: 64 << 20, DocumentBytes: 8 << 20}})
	t.Run("what passes a packet is an error", func(t *testing.T) {
		for _, query := range []string{
			`get_shelves(id: 1) { boxes { filling } }`, `get_shelves(id: 2) { boxes { filling } }`, `list_shelves(offset: 1) { boxes { bytes } }`,
			`get_boxes(id: 151) { bytes }`, `list_boxes(offset: 150) { filling }`, `get_boxes(id: 152) { shelf { boxes { bytes } } }`,
		} {
			wantContains(t, e.ask(t, "{"+query+"}"), "REPLY_TOO_LARGE", "max_allowed_packet")
		}
		wantContains(t, e.ask(t, `{ list_boxes(where: {filling: {eq: "`+strings.Repeat("x", 5<<20)+`"}}) { id } }`), "BAD_ARGUMENT")
	})
	t.Run("what fits is whole", func(t *testing.T) {
		wantEqual(t, strconv.Itoa(strings.Count(e.ask(t, `{ list_boxes(limit: 60) { filling } }`), `"filling"`)), "60")
		wantEqual(t, flatRows(t, e.ask(t, `{ get_shelves(id: 1) { boxes(order_by: {id: desc}, limit: 2) { id filling } } }`)),
			"150|"+strings.Repeat("x", 100000)+"\n149|"+strings.Repeat("x", 100000))
		if got := e.ask(t, `{ get_shelves(id: 1) { boxes(offset: 149) { id filling } } }`); !strings.Contains(got, `[{"id":150,`) {
			wantContains(t, got, "REPLY_TOO_LARGE")
		}
		wantEqual(t, flatRows(t, e.ask(t, `{ list_joined { size } }`)), "1491")
		if got := e.ask(t, `{ count_counted { count } }`); s.isMariaDB {
			wantEqual(t, flatRows(t, got), "2000")
		} else {
			wantContains(t, got, "cte_max_recursion_depth")
		}
	})
	t.Run("long text is sorted and grouped by all of it", func(t *testing.T) {
		wantEqual(t, flatRows(t, e.ask(t, `{ list_essays(order_by: {title: asc}) { id } }`)), "4\n2\n3\n1")
		among := strings.Repeat(`"花", `, 600) + `"` + strings.Repeat("X", 20000) + `8"`
		wantEqual(t, flatRows(t, e.ask(t, `{ list_essays(where: {title: {in: [`+among+`]}}) { id } }`)), "2\n3")
		wantEqual(t, flatRows(t, e.ask(t, `{ get_shelves(id: 1) { essays(order_by: {title: asc}) { id } } }`)), "4\n2\n3\n1")
		wantEqual(t, flatRows(t, e.ask(t, `{ count_essays(group_by: title) { sum { id } } }`)), "4\n5\n1")
	})
	t.Run("a view of rows of many sizes keeps its order", func(t *testing.T) {
		got := e.ask(t, `{ a: list_latest(limit: 400, where: {id: {gt: 0}}) { id body } b: list_latest(limit: 400, where: {id: {gt: 1}}) { id body } }`)
		a := decode[struct {
			Data struct{ A []struct{ ID int } }
		}](t, got).Data.A
		for i, row := range a {
			if row.ID != len(a)-i || len(a) != 400 {
				t.Fatalf("row %d of %d is %d", i, len(a), row.ID)
			}
		}
	})
	t.Run("a reply is bounded", func(t *testing.T) {
		small := embedSQL(t, d.dsn+"&pool_max_conns=1", nil, skeinlib.Options{Limits: skeinlib.Limits{ReplyBytes: 1024}})
		wantContains(t, small.ask(t, `{ list_boxes { filling } list_notes(limit: 999) { id } get_notes(id: 1) { id } }`),
			`{"list_boxes":null,"list_notes":null,"get_notes":{"id":1}}`, "REPLY_TOO_LARGE")
	})
}

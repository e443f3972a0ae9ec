package sql_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
)

func TestValuesSurviveWhateverTheirColumnsType(t *testing.T) {
	cases := []struct{ declared, stored, want string }{
		{"INTEGER", "9223372036854775807", "9223372036854775807"},
		{"BIGINT", "-9223372036854775808", "-9223372036854775808"},
		{"INTEGER", "'many'", `"many"`},
		{"INTEGER", "1.5", "1.5"},
		{"INTEGER", "x'00ff'", `"AP8="`},
		{"REAL", "0.1 + 0.2", "0.30000000000000004"},
		{"REAL", "1e300", "1e+300"},
		{"REAL", "-9e999", `"-Infinity"`},
		{"DECIMAL(10,2)", "12.30", "12.3"},
		{"TEXT", `'a"b\' || char(10, 0) || '花'`, `"a\"b\\\n\u0000花"`},
		{"TEXT", "CAST(x'61ff62' AS TEXT)", "\"a\uFFFDb\""},
		{"TEXT", `'{"a":1}'`, `"{\"a\":1}"`},
		{"TEXT", "''", `""`},
		{"BLOB", "x''", `""`},
		{"BLOB", "'text'", `"text"`},
		{"BOOLEAN", "1", "true"},
		{"BOOLEAN", "0", "false"},
		{"BOOLEAN", "2", "2"},
		{"BOOLEAN", "'yes'", `"yes"`},
		{"DATETIME", "'2030-01-31 09:30:00'", `"2030-01-31 09:30:00"`},
		{"DATETIME", "1896082200", "1896082200"},
		{"DATE", "'soon'", `"soon"`},
		{"JSON", `'{"n": 12345678901234567890.10, "a": [null]}'`, `{"n":12345678901234567890.10,"a":[null]}`},
		{"JSON", `'"text"'`, `"text"`},
		{"JSON", "'{broken'", `"{broken"`},
		{"JSONB", `jsonb('{"a":[1]}')`, `{"a":[1]}`},
		{"", "'[1]'", `"[1]"`},
		{"", "7", "7"},
		{"TEXT", "NULL", "null"},
	}
	var columns, values, fields, want []string
	// More than a function takes arguments.
	for i := range 5 * len(cases) {
		c, name := cases[i%len(cases)], fmt.Sprint("c", i)
		columns, values = append(columns, name+" "+c.declared), append(values, c.stored)
		fields, want = append(fields, name), append(want, `"`+name+`":`+c.want)
	}
	s := serve(t, "CREATE TABLE t ("+strings.Join(columns, ", ")+"); INSERT INTO t VALUES ("+strings.Join(values, ", ")+");"+
		"CREATE VIEW made AS SELECT json_array(1) AS list", nil)
	s.want(`{ list_t { `+strings.Join(fields, " ")+` } }`, `{"list_t":[{`+strings.Join(want, ",")+`}]}`)
	s.want(`{ list_made { list } }`, `{"list_made":[{"list":"[1]"}]}`)
}

func TestValuesAreWrittenAndFoundAsTheyAreRead(t *testing.T) {
	s := serve(t, `CREATE TABLE t (k BLOB PRIMARY KEY, n INTEGER, flag BOOLEAN, doc JSON, price DECIMAL, loose, code TEXT)`, &skein.Options{AllowWrite: true})
	s.want(`mutation { insert_t(input: {k: "AP8=", n: 9007199254740993, flag: true, doc: {a: ["b"]}, price: "1.25", loose: 3, code: "007"}) { k n flag doc price loose code } }`,
		`{"insert_t":{"k":"AP8=","n":9007199254740993,"flag":true,"doc":{"a":["b"]},"price":1.25,"loose":3,"code":"007"}}`)
	for column, value := range map[string]string{"k": `"AP8="`, "n": "9007199254740993", "flag": "true", "doc": `{a: ["b"]}`, "price": `"1.25"`, "loose": "3", "code": `"007"`} {
		s.want(`{ count_t(where: {`+column+`: {eq: `+value+`, in: [`+value+`]}}) { count } }`, `{"count_t":[{"count":1}]}`)
	}
	s.want(`{ a: get_t(k: "AP8=") { n } b: get_t(k: "") { n } }`, `{"a":{"n":9007199254740993},"b":null}`)
	s.wantParts(`{ get_t(k: "?") { n } }`, "BAD_ARGUMENT", "k is not base64")
	s.wantParts(`mutation { insert_t(input: {n: 9223372036854775808}) { n } }`, "BAD_ARGUMENT", "64-bit")
}

func TestEveryFloatKeepsItsBits(t *testing.T) {
	s := serve(t, `PRAGMA journal_mode = WAL; CREATE TABLE t (id INTEGER PRIMARY KEY, x REAL)`, &skein.Options{AllowWrite: true})
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 100 {
		x := random.NormFloat64() * math.Pow(10, float64(random.IntN(600)-300)/float64(1+i%2*20))
		var got struct {
			Data struct{ Row struct{ X float64 } }
		}
		text := s.ask(fmt.Sprintf(`mutation { row: insert_t(input: {x: %v}) { x } }`, x))
		if err := json.Unmarshal([]byte(text), &got); err != nil || got.Data.Row.X != x {
			t.Errorf("%v came back as %s", x, text)
		}
		s.want(fmt.Sprintf(`{ count_t(where: {x: {in: %v}}) { count } }`, x), `{"count_t":[{"count":1}]}`)
	}
}

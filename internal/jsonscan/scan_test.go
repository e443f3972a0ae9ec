package jsonscan

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -0.5e+3, true, null, {"b": "0123456789 \"\\ \u00e9 é"}], "": {}}`, `[[], [[]]]`, `"01234567` + "\n" + `"`,
		`[1,]`, `{"a"}`, `{"a":1,}`, `{,}`, `[}`, `1.`, `1e`, `-`, `01`, `"\x"`, `"\u12g4"`, `"0123456789`, `tru`, `[1 2]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		end := Value(data, Space(data, 0))
		valid := end != Bad && Space(data, end) == len(data)
		var want bytes.Buffer
		if err := json.Compact(&want, data); valid != (err == nil) && len(data) < 10_000 { // Theirs bounds nesting.
			t.Fatalf("%q is valid to us: %t, and to encoding/json: %v", data, valid, err)
		}
		if valid && want.Len() > 0 && !bytes.Equal(AppendCompact(nil, data), want.Bytes()) {
			t.Errorf("%q compacts to %q, want %q", data, AppendCompact(nil, data), want.Bytes())
		}
	})
}

func TestNestingDoesNotRecur(t *testing.T) {
	data := []byte(strings.Repeat(`[{"a":`, 1e6) + "1" + strings.Repeat("}]", 1e6))
	if end := Value(data, 0); end != len(data) {
		t.Errorf("got %d, want %d", end, len(data))
	}
}

func BenchmarkSkip(b *testing.B) {
	data := []byte("[" + strings.Repeat(`{"id":12345,"html_url":"https://example.test/some/path/12345","private":false,"tags":["a","b"]},`, 10_000) + "0]")
	b.Run("ours", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			if Value(data, 0) == Bad {
				b.Fatal("not valid")
			}
		}
	})
	b.Run("jsontext", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			if !jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
				b.Fatal("not valid")
			}
		}
	})
}

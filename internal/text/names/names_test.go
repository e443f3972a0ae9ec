package names

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestLegal(t *testing.T) {
	for raw, want := range map[string]string{
		"camelCase": "camelCase", "_private": "_private", "a__b_": "a__b_",
		"page[size]": "page_size", "ids[]": "ids", "$filter": "_filter", "X-Tenant-Id": "X_Tenant_Id", "a - b": "a_b",
		"@odata.count": "_odata_count", "2fa": "_2fa", "+1": "plus_1", "-1": "minus_1", "-name": "_name",
		"__proto__": "_proto__", "___": "_", "$_id": "_id", "größe": "gr_e", "名前": "_" + Suffix("名前"), "": "_" + Suffix(""),
	} {
		if got := Legal(raw); got != want {
			t.Errorf("Legal(%q) = %q, want %q", raw, got, want)
		}
	}
}

// Generated names are a promise to users, so the hash must never change.
func TestSuffixIsFixed(t *testing.T) {
	if got := Suffix("GET /notes"); got != "932e" {
		t.Errorf("got %q", got)
	}
}

func TestLegalAlwaysGivesANameAndKeepsOne(t *testing.T) {
	name, reserved := regexp.MustCompile(`^[A-Za-z_]\w*$`), regexp.MustCompile(`^__`)
	alphabet := []rune("aZ09__+-.$ []{@`é名\x00")
	rng := rand.New(rand.NewPCG(5, 6))
	for range 20_000 {
		runes := make([]rune, rng.IntN(6))
		for i := range runes {
			runes[i] = alphabet[rng.IntN(len(alphabet))]
		}
		raw := string(runes)
		got := Legal(raw)
		wasLegal := name.MatchString(raw) && !reserved.MatchString(raw)
		if !name.MatchString(got) || reserved.MatchString(got) || (got == raw) != wasLegal || IsLegal(raw) != wasLegal {
			t.Fatalf("Legal(%q) = %q", raw, got)
		}
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"listHTTPRoutes_v2": "list HTTP Routes v2", "GET /user-IDs/{id}": "GET user IDs id", "S3Bucket": "S3 Bucket", "用户": "用 户", "--": "",
	} {
		if got := strings.Join(slices.Collect(Words(text)), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

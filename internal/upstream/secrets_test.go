package upstream

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestSecretsInText(t *testing.T) {
	basic := BasicToken("kim", "pa55 w/rd")
	for _, tt := range []struct{ name, value, text, want string }{
		{"Authorization", "Bearer ab+cd/ef==", "got Bearer ab+cd/ef==", "got Bearer #"},
		{"Authorization", "Bearer ab+cd/ef==", "?t=ab%2Bcd%2fef%3D%3D&u=ab%252Bcd%252Fef%253D%253D", "?t=#&u=#"},
		{"Authorization", "Bearer ab+cd/ef==", `ab\u002Bcd\/ef\u003d= ab+cd\\\/ef== ab&#43;cd&#x2F;ef==`, "# # #"},
		{"Authorization", "Basic " + basic, basic + " kim:pa55 w/rd pa55+w%2Frd kim", "# # # kim"},
		{"Authorization", "Basic " + BasicToken("sk_live_key", ""), "bad key sk_live_key", "bad key #"},
		{"Authorization", `Token token="abcdefgh", v=1`, "abcdefgh is wrong", "# is wrong"},
		{"Authorization", "Bearer test", "test is not the latest; Bearer%20test", "# is not the latest; #"},
		{"Cookie", "theme=x; session=s3ss%3Aion", "s3ss:ion x", "# x"},
		{"X-Custom", "opensesame", "not opensesame", "not #"},
		{"X-Api-Key", "clé-secrète", `cl\u00e9-secr%C3%A8te`, "#"},
		{"X-Api-Key", "1", "line 1", "line 1"},
		{"X-Api-Version", "2022-11-28", "2022-11-28 is gone", "2022-11-28 is gone"},
	} {
		s := Secrets{}.WithHeader(http.Header{tt.name: {tt.value}}, Forwarded, nil)
		if got := strings.ReplaceAll(s.Text(tt.text), Redacted, "#"); got != tt.want {
			t.Errorf("%s: %s\n got %s\nwant %s", tt.name, tt.value, got, tt.want)
		}
	}
}

func TestSecretsInData(t *testing.T) {
	const same = ""
	for _, tt := range []struct {
		owner                   Owner
		name, value, data, want string
	}{
		{Held, "X-Api-Key", "ab/cd-1234", `{"ab/cd-1234":["is ab\/cd-1234\n",1.10]}`, `{"#":["is #\n",1.10]}`},
		{Held, "X-Api-Key", "12345678", `[12345678,123456789,"\"12345678"]`, `["#",123456789,"\"#"]`},
		{Held, "X-Api-Key", "admin", `["admin","/admin/x","/x?key=admin&a=1"]`, `["admin","/admin/x","/x?key=#&a=1"]`},
		{Held, "X-Api-Key", "customer", `{"customer_id" :"customers","customer":"a customer"}`, `{"customer_id" :"customers","customer":"a #"}`},
		{Held, "X-Named-By-Scheme", "opensesame", `"opensesame"`, `"#"`},
		{Held, "X-Custom", "9f8e7d6c5b4a39281706", `"9f8e7d6c5b4a39281706"`, `"#"`},
		{Held, "X-Custom", "acme-corporation", `"/acme-corporation/x"`, same},
		{Held, "X-Shop-Id", "550e8400-e29b-41d4-a716-446655440000", `"550e8400-e29b-41d4-a716-446655440000"`, same},
		{Held, "X-Api-Version", "2022-11-28", `"2022-11-28T10:00:00Z"`, same},
		{Forwarded, "Authorization", "Bearer my-own-token", `{"token":"Bearer my-own-token"}`, same},
		{Forwarded, "Authorization", "Bearer my-own-token", `"see https://a.test/?t=my-own-token or my-own-token"`, `"see https://a.test/?t=# or my-own-token"`},
	} {
		s := Secrets{}.WithHeader(http.Header{tt.name: {tt.value}}, tt.owner, []string{"x-named-by-scheme"})
		if tt.want == same {
			tt.want = tt.data
		}
		if got := strings.ReplaceAll(string(s.JSON([]byte(tt.data))), Redacted, "#"); got != tt.want {
			t.Errorf("%s: %s\n got %s\nwant %s", tt.name, tt.value, got, tt.want)
		}
	}
}

func TestExtendingLeavesTheOriginal(t *testing.T) {
	held := Secrets{}.With("held-one-1", Held).With("held-two-22", Held).With("held-3-333333", Held)
	a, b := held.With("alice-01", Forwarded), held.With("bobby-02", Forwarded)
	const text = "alice-01 bobby-02"
	if held.Text(text) != text || a.Text(text) != Redacted+" bobby-02" || b.Text(text) != "alice-01 "+Redacted {
		t.Errorf("%q %q %q", held.Text(text), a.Text(text), b.Text(text))
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("a+b/c= \"é\\", `{"a":["x\"",1]}`)
	f.Add("%2F<&>\t", `"`)
	f.Fuzz(func(t *testing.T, middle, data string) {
		secret := "Zq7" + strings.ToValidUTF8(middle, "") + "9XyKw"
		s := Secrets{}.add(secret, Held)
		if out := s.JSON([]byte(data)); json.Valid([]byte(data)) && !json.Valid(out) {
			t.Errorf("%q became %q", data, out)
		}
		quoted, _ := json.Marshal(secret)
		if got := string(s.JSON(quoted)); got != `"`+Redacted+`"` {
			t.Errorf("%s became %s", quoted, got)
		}
		for _, form := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret), string(quoted[1 : len(quoted)-1])} {
			if got := s.Text(form); got != Redacted {
				t.Errorf("%q became %q", form, got)
			}
		}
	})
}

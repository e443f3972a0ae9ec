package secret_test

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/internal/secret"
)

func TestANameSaysWhetherItsTextIsASecret(t *testing.T) {
	secrets := `password Password PASSWORD passwd pwd passphrase password_hash passwordDigest encrypted_password hashed_password
		passwordhash PGPASSWORD db-password smtp_pass user_pass pin_hash password2 old_password password_salt salt
		api_key apiKey APIKey apikey X-Api-Key x-auth-token API_KEY_PROD secret client_secret clientSecret SecretAccessKey
		secret_key_base SecretString private_key privateKeyPem private_key_data ssh_private_key client-key-data accessKey1
		token access_token refreshToken accesstoken client_token token_hash next_access_token access_tokens otp_secret
		credentials connectionString recovery_codes Authorization Set-Cookie webhook_secret session_key
		reset_password_token single_use_token PUBLIC_BUCKET_ADMIN_SECRET last_password
		authorization_header header_authorization_encrypted auth_header bindpw requirepass mailserver_pass`
	others := `id name key value hash token_count prompt_tokens tokens token_type token_id tokenUrl token_last_eight
		next_page_token nextPageToken pagetoken nextpagetoken NextToken continuationToken sync_token IdempotencyToken
		public_key publicKey publishable_key ssh_key sort_key primary_key partitionKey idempotency_key monkey keyboard
		password_changed_at passwordLastSet password_policy has_password require_password masked_token secret_id
		secret_name secretKeyRef client_id access_key_id api_key_id credential_type boarding_pass bypass compass spin pin
		commit_hash key_hash country_code PWD secretary basalt must_change_password public_api_key`
	for name := range strings.FieldsSeq(secrets) {
		if !secret.Named(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for name := range strings.FieldsSeq(others) {
		if secret.Named(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

func TestAFieldIsJudgedWithItsRecordAndItsRead(t *testing.T) {
	for _, c := range []struct {
		read, path, typeName, field string
		hidden                      bool
	}{
		{"list", "/things", "ApiKey", "key", true},
		{"list", "/things", "access_tokens", "sha1", true},
		{"list", "/things", "SecretPayload", "data", true},
		{"list", "/things", "GetSecretValueResponse", "value", true},
		{"read", "/secret/data/{path}", "Reply", "data", true},
		{"getCredentials", "", "Reply", "value", true},
		{"show", "/v1/{name}/secrets/{id}/versions/{v}:access", "Reply", "payload", true},
		{"list", "/things", "otp_devices", "key", true},
		{"list", "/things", "ApiKey", "name", false},
		{"list", "/things", "ApiKey", "color", false},
		{"list", "/things", "ApiKey", "public_key", false},
		{"list", "/things", "Token", "country_code", false},
		{"list", "/things", "Tag", "value", false},
		{"list", "/keys", "PublicKey", "key", false},
		{"getUserByToken", "/users", "User", "value", false},
		{"list", "/tokens/{id}/events", "Event", "data", false},
		{"list", "/things", "Charge", "authorization", false},
	} {
		if got := secret.OfReply(c.read, c.path).Field(c.typeName, c.field).HidesText(); got != c.hidden {
			t.Errorf("%+v: hidden is %v", c, got)
		}
	}
}

// A private key is put together here so that no scanner takes this file for a leak.
const pemKey = "-----BEGIN " + `RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAmadeupmadeup\nmadeupmadeupmadeup==\n-----END RSA PRIVATE KEY-----`

// In these cases § stands for the marker, and a case with no result is left as it is.
var jsonCases = [][2]string{
	{`{"a":[{"b":{"api_key":"k","n":1}}]}`, `{"a":[{"b":{"api_key":"§","n":1}}]}`},
	{` { "password" : 1234 , "token" : 7 } `, `{ "password" : "§" , "token" : 7 }`},
	{`{"pass\u0077ord":"x"}`, `{"pass\u0077ord":"§"}`},
	{`{"password":null,"secret":true,"token":"","secrets":3}`},
	{`{"api_keys":["a","b"],"tokens":["the","cat"]}`, `{"api_keys":["§","§"],"tokens":["the","cat"]}`},
	{`{"credentials":{"id":"c1","username":"ada","anything":"x"}}`, `{"credentials":{"id":"c1","username":"ada","anything":"§"}}`},
	{`{"token":{"symbol":"BEE","value":"x"}}`, `{"token":{"symbol":"BEE","value":"§"}}`},
	{`{"password":{"min_length":8,"rule":"strict"}}`},
	{`[{"value":"x","name":"DB_PASSWORD"},{"name":"LEVEL","value":"debug"}]`, `[{"value":"§","name":"DB_PASSWORD"},{"name":"LEVEL","value":"debug"}]`},
	{`{"key":"k","value":"x","sensitive":true}`, `{"key":"k","value":"§","sensitive":true}`},
	{`{"name":"Bee Token","value":"5"}`},
	{`{"data":{"user":"a","port":1,"token":"t"},"kind":"Secret","metadata":{"name":"db"}}`, `{"data":{"user":"§","port":"§","token":"§"},"kind":"Secret","metadata":{"name":"db"}}`},
	{`{"applied":"{\"kind\":\"Secret\",\"data\":{\"a\":\"b\"}}"}`, `{"applied":"{\"kind\":\"Secret\",\"data\":{\"a\":\"§\"}}"}`},
	{`{"headers":{"authorization":"Bearer x","PWD":"/home/ada"}}`, `{"headers":{"authorization":"§","PWD":"/home/ada"}}`},
	{`"postgres://app:p@ss@db:5432/x, mail ada@example.com"`, `"postgres://app:§@db:5432/x, mail ada@example.com"`},
	{`"https://example.com:8443/@ada and ssh://git@example.com:22/x and pg://u:${PASSWORD}@db"`},
	{`"` + pemKey + `"`, `"§"`},
	{`"key:\n` + pemKey + `\nend"`, `"key:\n§\nend"`},
	{`"it starts with -----BEGIN ` + `PRIVATE KEY----- and so on"`},
	{`{"signing_key":"ssh-ed25519 AAAAC3Nza"}`},
	{`"$2b$12$madeupmadeupmadeupmadeup"`, `"§"`},
	{`"ada:$argon2id$v=19$m=65536,t=3,p=4$c2FsdA$aGFzaA:1"`, `"ada:§:1"`},
	{`"pbkdf2_sha256$600000$madeupsalt$madeupmadeupmadeupmadeupmadeup="`, `"§"`},
	{`"jdbc:postgresql://h/db?user=a&password=x&ssl=true"`, `"jdbc:postgresql://h/db?user=a&password=§&ssl=true"`},
	{`"see https://h/x?api_key=k&page_token=p#access_token=t now"`, `"see https://h/x?api_key=§&page_token=p#access_token=§ now"`},
	{`["DB_PASSWORD=a b;c","PWD=/home","LEVEL=debug","USE_TOKEN=true"]`, `["DB_PASSWORD=§","PWD=/home","LEVEL=debug","USE_TOKEN=true"]`},
	{`"Server=x; Password=p q;Port=1"`, `"Server=x; Password=§;Port=1"`},
	{`"host=db password=p dbname=app"`, `"host=db password=§ dbname=app"`},
	{`["Authorization: Bearer x","X-Api-Key: k","Password: the reset page fails"]`, `["Authorization: §","X-Api-Key: §","Password: the reset page fails"]`},
	{`"https://0123456789abcdef0123456789abcdef01234567@h/a"`, `"https://§@h/a"`},
	{`"call it with token=abc\nf(a)&password=b"`},
	{`{"cookie":"^0.5.0","jsonwebtoken":"~9.0"}`},
	{`"\n{\"token\":\"t\"}\n"`, `"\n{\"token\":\"§\"}\n"`},
	{`{"k":"db_password","v":"x"}`, `{"k":"db_password","v":"§"}`},
	{`"it costs $5 or $6, see $HOME"`},
}

func wanted(c [2]string) (want string, changes bool) {
	if c[1] == "" {
		return strings.TrimSpace(c[0]), false
	}
	return strings.ReplaceAll(c[1], "§", secret.Marker), true
}

func TestJSONIsMaskedByNamesLabelsAndForms(t *testing.T) {
	for _, c := range jsonCases {
		value := []byte(strings.TrimSpace(c[0]))
		want, changes := wanted(c)
		got, found := secret.Place{}.Mask(value)
		if string(got) != want || found != changes {
			t.Errorf("%s\ngot  %s, %v\nwant %s", value, got, found, want)
		}
		if again, _ := (secret.Place{}).Mask(got); string(again) != want {
			t.Errorf("masked twice, %s is %s", value, again)
		}
		if shown, found := secret.Shown.Mask(value); found || string(shown) != string(value) {
			t.Errorf("where it is shown, %s is %s", value, shown)
		}
	}
}

func TestTheReplyOfAReadThatFetchesCredentialsIsMasked(t *testing.T) {
	for _, c := range [][3]string{
		{"/token", `"abc"`, `"§"`},
		{"/tokens", `{"data":[{"id":"t1","symbol":"BEE","value":"x"}],"next_page_token":"n"}`, `{"data":[{"id":"t1","symbol":"BEE","value":"§"}],"next_page_token":"n"}`},
		{"/secrets/{name}", `{"id":"s1","created_at":"today","db":"x","count":2}`, `{"id":"s1","created_at":"today","db":"§","count":2}`},
		{"/secret/data/{path}", `{"request_id":"r","data":{"data":{"url":"x","pin":1}}}`, `{"request_id":"r","data":{"data":{"url":"§","pin":"§"}}}`},
		{"/secrets", `{"data":[{"name":"db","value":"x"}]}`, `{"data":[{"name":"db","value":"§"}]}`},
	} {
		want, _ := wanted([2]string{c[1], c[2]})
		if got, _ := secret.OfReply("read", c[0]).Mask([]byte(c[1])); string(got) != want {
			t.Errorf("%s\ngot  %s\nwant %s", c[0], got, want)
		}
	}
}

func TestATextReplyIsReadAsSettingsOrXML(t *testing.T) {
	for _, c := range [][2]string{
		{"HOME=/root\nexport DB_PASSWORD=a b(c)\nPWD=/srv\nAPI_KEY=\"x y\"\r\n", "HOME=/root\nexport DB_PASSWORD=§\nPWD=/srv\nAPI_KEY=\"§\"\r\n"},
		{"[remote]\nuser = ada\nsecret_access_key = x/y\n  - token: abc\n", "[remote]\nuser = ada\nsecret_access_key = §\n  - token: §\n"},
		{"Server=db;Password=x;User=ada GET /a?token=t&page=2", "Server=db;Password=§;User=ada GET /a?token=§&page=2"},
		{`<a><Id>1</Id><ns:Password kind="x">p</ns:Password><Token><![CDATA[<t>]]></Token></a>`, `<a><Id>1</Id><ns:Password kind="x">§</ns:Password><Token><![CDATA[§]]></Token></a>`},
		{"password = read_password()\nself.token = token\n  password: string\nToken: has expired\nTOKEN=${TOKEN}\nuse <password> here"},
	} {
		quoted, _ := json.Marshal(c[0])
		masked, _ := secret.Place{}.MaskReply(quoted)
		var got string
		if err := json.Unmarshal(masked, &got); err != nil {
			t.Fatal(err)
		}
		if want, _ := wanted(c); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestAMessageKeepsItsProseAndLosesWhatItQuotes(t *testing.T) {
	for _, c := range [][2]string{
		{`the API answered 500: failed {"user":{"id":1,"password":"a\"b","pin":4711}}`, `the API answered 500: failed {"user":{"id":1,"password":"§","pin":§}}`},
		{`not JSON: [{"api_key":"cut sho`, `not JSON: [{"api_key":"§`},
		{`not JSON: {"credentials":{"a":"x","b":`, `not JSON: {"credentials":§`},
		{`not JSON: [{"value":"x","name":"DB_PASSWORD"},`, `not JSON: [{"value":"§","name":"DB_PASSWORD"},`},
		{`in "{\"token\":\"t\",\"n\":1}" and {'secret': 's'}`, `in "{\"token\":\"§\",\"n\":1}" and {'secret': '§'}`},
		{`cannot reach redis://:pw@cache`, `cannot reach redis://:§@cache`},
		{`the API answered 401: invalid token: it has expired {"value":"abc"}`},
		{`cannot read "keys/secret": no such file`},
	} {
		want, _ := wanted(c)
		if got := secret.MaskMessage(c[0], []string{"pin"}); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestWhatWasMaskedCannotBeWrittenBack(t *testing.T) {
	for _, c := range jsonCases {
		masked, changes := wanted(c)
		if got := secret.WritesBack("input", []byte(masked)); got != changes {
			t.Errorf("%s: %v", masked, got)
		}
	}
	for _, value := range []string{`{"body":"[redacted]"}`, `{"content":"the name was [redacted] by then"}`, `{"[redacted]":1}`} {
		if secret.WritesBack("input", []byte(value)) {
			t.Errorf("%s is the writer's own word", value)
		}
	}
}

func TestADatabaseCanPassOverWhatMatchesNoPattern(t *testing.T) {
	var alternatives []string
	for _, pattern := range secret.Patterns() {
		alternatives = append(alternatives, strings.ReplaceAll(regexp.QuoteMeta(pattern), "%", ".*"))
	}
	suspect := regexp.MustCompile("(?is)" + strings.Join(alternatives, "|"))
	for _, c := range jsonCases {
		if _, changes := wanted(c); changes && !strings.Contains(c[0], `\u`) && !suspect.MatchString(c[0]) {
			t.Errorf("%s has a secret, and matches no pattern", c[0])
		}
	}
	if suspect.MatchString(`{"theme":"dark","email":"ada@example.com"}`) {
		t.Error("an ordinary value matches")
	}
}

// randomJSON writes a value whose secrets are all "s3cr3t", under names that say so.
func randomJSON(r *rand.Rand, depth int) string {
	parts := make([]string, r.IntN(4))
	switch kind := r.IntN(4); {
	case depth == 0 || kind == 0:
		return []string{`1.5`, `null`, `true`, `""`, `"a\"b"`, `"{"`, `"[1, 2] $ :@"`}[r.IntN(7)]
	case kind == 1:
		for i := range parts {
			parts[i] = randomJSON(r, depth-1)
		}
		return "[ " + strings.Join(parts, " , ") + "]"
	}
	for i := range parts {
		if parts[i] = `"password" : "s3cr3t"`; r.IntN(4) > 0 {
			parts[i] = `"` + []string{"id", "value", "data", "items", "token", "secrets", "x", ""}[r.IntN(8)] + `":` + randomJSON(r, depth-1)
		} else if r.IntN(2) == 0 {
			parts[i] = `"value":["s3cr3t"],"name":"API_KEY"`
		}
	}
	return "{" + strings.Join(parts, ",\n") + " }"
}

func TestMaskingLeavesValidJSONWithNoSecret(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 4))
	for range 3000 {
		value := randomJSON(r, 5)
		if got, _ := (secret.Place{}).Mask([]byte(value)); !json.Valid(got) || strings.Contains(string(got), "s3cr3t") {
			t.Fatalf("%s\ngives %s", value, got)
		}
	}
	deep := strings.Repeat(`{"a":`, 5000) + `{"password":"s3cr3t"}` + strings.Repeat("}", 5000)
	if got, _ := (secret.Place{}).Mask([]byte(deep)); !json.Valid(got) || strings.Contains(string(got), "s3cr3t") {
		t.Error("a secret deeper than the walk goes is shown")
	}
}

func FuzzMask(f *testing.F) {
	for _, c := range jsonCases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		secret.MaskMessage(text, nil)
		quoted, _ := json.Marshal(text)
		for _, value := range [][]byte{quoted, []byte(strings.Trim(text, " \t\r\n"))} {
			if !json.Valid(value) {
				continue
			}
			secret.WritesBack("", value)
			if got, _ := (secret.Place{}).MaskReply(value); !json.Valid(got) {
				t.Errorf("%s gives %s", value, got)
			}
		}
	})
}

func TestOnlyFormsCountInAFile(t *testing.T) {
	for _, c := range [][2]string{
		{`"{\"password\":\"Mot de passe\",\"cookie\":\"0.5.0\"}\n"`},
		{`"DB=pg://u:p@h\n` + pemKey + `\n"`, `"DB=pg://u:§@h\n§\n"`},
	} {
		want, _ := wanted(c)
		if got, _ := secret.InFile.Mask([]byte(c[0])); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheMarkerIsFoundInBase64AndAllowedInAScrubbedLog(t *testing.T) {
	encoded := func(text string) string { return `"` + base64.StdEncoding.EncodeToString([]byte(text)) + `"` }
	for value, refused := range map[string]bool{
		`{"content":` + encoded("DB=pg://u:[redacted]@h\n") + `}`: true,
		`{"content":` + encoded("DB=pg://u:real@h\n") + `}`:       false,
		`{"body":"connect to pg://u:[redacted]@h"}`:               true,
		`{"body":"open https://h/?token=[redacted]"}`:             true,
		`{"body":"The log says token=[redacted] at line 3"}`:      false,
		`{"body":"Customer: [redacted]\nIt crashes"}`:             false,
	} {
		if secret.WritesBack("input", []byte(value)) != refused {
			t.Errorf("%s: refused is not %v", value, refused)
		}
	}
}

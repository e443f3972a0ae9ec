package secret

import "strings"

// A role is what one word does in a name. A word may have several.
type role uint64

const (
	// These end a name that is a secret: client_secret, db_password, access_token.
	credentialWord role = 1 << iota
	passwordWord
	tokenWord
	headerWord

	// These end one only after the right word: api_key and smtp_pass, but not
	// sort_key or boarding_pass.
	keyWord
	beforeKey
	passWord
	beforePass
	codeWord
	beforeCode
	stringWord
	beforeString
	tokensWord

	// formWord may follow a secret's name and leave it one: password_hash, key_pem.
	formWord
	// hashWord is a form that only a secret is kept in, so pin_hash is one.
	hashWord
	// wrapperWord may follow a secret's name in that of a type or an operation.
	wrapperWord
	// factorWord, anywhere in a type's name, says that it holds a second factor's seed.
	factorWord
	// These say that what has a secret's name is something else: at its start
	// (has_password), just before it (public_key), or anywhere before "token".
	questionWord
	deniesSecret
	deniesToken

	// These end names that are no secret by themselves: see the classes.
	vagueWord
	envelopeWord
	harmlessWord
	idWord
	linkWord
	// proseWord ends the name of what people write, where the marker may be their own word.
	proseWord

	// A member with a labelWord says what one with a payloadWord holds.
	labelWord
	payloadWord
	// flagWord names a boolean that says that the payload is a secret.
	flagWord

	// operatorWord may follow a field's name in an argument that tests it, and
	// queryWord ends the name of an argument that holds such tests.
	operatorWord
	queryWord
	referenceWord
)

// vocabulary lists the words of each role. It is a function so that a program
// that masks nothing does not pay for the table when it starts.
func vocabulary() map[role]string {
	return map[role]string{
		credentialWord: "secret secrets credential credentials creds passwords psk salt jwt dsn kubeconfig mnemonic keytab otp totp",
		passwordWord:   "password passwd pwd passphrase passcode bindpw rootpw requirepass masterauth",
		tokenWord:      "token",
		headerWord:     "authorization cookie",

		keyWord: "key keys",
		beforeKey: "api access secret private priv master shared preshared signing encryption decryption auth authentication authorization " +
			"app account session stream subscription client consumer hmac aes admin write webhook recovery activation " +
			"developer unseal unlock symmetric wrapping hashed license licence password pass sas application service sdk ssl tls refresh bearer",
		passWord: "pass pw pin",
		beforePass: "user db database smtp imap mail server mailserver admin root auth login bind ldap proxy redis mysql pg postgres " +
			"mongo ftp sftp ssh vpn wifi key keystore card security account access lock unlock",
		codeWord:     "code codes",
		beforeCode:   "recovery backup scratch otp totp mfa reset",
		stringWord:   "string strings header",
		beforeString: "connection conn auth",
		tokensWord:   "tokens",

		formWord: "value values val text plaintext cleartext plain clear raw data string str bytes binary blob base64 b64 hex pem json " +
			"content contents encrypted enc ciphertext crypt base old new current previous confirmation primary secondary " +
			"prod production staging dev test live header seed",
		hashWord: "hash hashes hashed digest md5 sha1 sha256 sha512 bcrypt checksum",
		wrapperWord: "result results response responses output dto model view info detail details bundle payload properties resource " +
			"object item items entry list collection pair set version versions latest access get read show retrieve fetch",
		factorWord:   "otp totp hotp mfa factor",
		questionWord: "has is use uses require requires needs must should can force allow allows enable expire no num min total",
		deniesSecret: "masked redacted obfuscated truncated partial public pub publishable",
		deniesToken: "page paging pagination next prev previous continuation continue cursor scroll sync skip delta start resume " +
			"forward backward marker offset position change idempotency idempotence idempotent request concurrency " +
			"lock revision version update etag trace attribution purchase filter separator end stop from to base quote native bos eos pad",

		vagueWord:    "value values val key keys data hash hashed digest sha1 content contents plaintext payload result pass pin code qr",
		envelopeWord: "items item results response properties attributes spec node nodes edges records entries list",
		harmlessWord: "name names type types kind url urls uri href link links at date time timestamp created updated modified expires " +
			"expiration expiry scope scopes permissions status state description title label labels tags user username login " +
			"owner email host hostname port region version count total size length metadata meta message error errors " +
			"prefix suffix fingerprint algorithm provider path arn ref body comment note notes summary subject reason " +
			"visibility enabled page cursor next previous",
		linkWord:  "url urls uri href link links",
		idWord:    "id ids uid uuid guid",
		proseWord: "body text title comment message description note notes summary subject reason bio",

		labelWord:   "name key k label type kind setting option parameter param property variable var path",
		payloadWord: "value values val v data",
		flagWord:    "secret sensitive secure secured masked",

		operatorWord: "eq ne neq not in nin gt gte lt lte ge le like ilike contains icontains starts ends with startswith endswith " +
			"istartswith iendswith exact iexact regex iregex matches match prefix asc desc ascending descending i",
		queryWord: "where filter filters condition conditions criteria having query selector sort sorts sorting order ordering " +
			"orderby sortby by on group groupby distinct",
		referenceWord: "field fields column columns property attribute",
	}
}

// glued are the words that are found at the end of another, as in apikey and PGPASSWORD.
var glued = []string{"password", "passwd", "secret", "token", "key", "keys", "hash"}

// longestWord bounds the words that have a role.
const longestWord = 16

func roleOf(word string) role {
	if len(word) > longestWord {
		return 0
	}
	var lower [longestWord]byte
	for i := range len(word) {
		lower[i] = toLower(word[i])
	}
	return roles()[string(lower[:len(word)])]
}

// lastWord splits a name in any case and with any separators before its last word.
// Digits that only number a word, as in key2, are dropped.
func lastWord(name string) (rest string, r role) {
	end := len(name)
	for end > 0 && !isLetter(name[end-1]) && !isDigit(name[end-1]) {
		end--
	}
	letters := end
	for letters > 0 && !isLetter(name[letters-1]) {
		letters--
	}
	start := wordStart(name[:letters])
	r = roleOf(name[start:end])
	if r == 0 && letters < end {
		r = roleOf(name[start:letters])
	}
	if r != 0 {
		return name[:start], r
	}
	for _, word := range glued {
		if at := letters - len(word); at > start && strings.EqualFold(name[at:letters], word) {
			return name[:at], roleOf(word)
		}
	}
	return name[:start], 0
}

// wordStart returns where the word at the end of name starts: "Key" in "APIKey",
// and "KEY" in "myKEY".
func wordStart(name string) int {
	i := len(name)
	for i > 0 && isLower(name[i-1]) {
		i--
	}
	if i < len(name) {
		if i > 0 && isUpper(name[i-1]) {
			i--
		}
		return i
	}
	for i > 0 && isUpper(name[i-1]) {
		i--
	}
	return i
}

// lastRole returns the role of a name's last word.
func lastRole(name string) role {
	_, r := lastWord(name)
	return r
}

// anyWord reports whether some word of name has one of the roles.
func anyWord(name string, wanted role) bool {
	for name != "" {
		var r role
		name, r = lastWord(name)
		if r&wanted != 0 {
			return true
		}
	}
	return false
}

func hasLetters(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return r < 0x80 && isLetter(byte(r)) })
}

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

func toLower(c byte) byte {
	if isUpper(c) {
		return c + 'a' - 'A'
	}
	return c
}

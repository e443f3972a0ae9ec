package wire

const (
	unreservedChars = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"
	hexDigits       = "0123456789ABCDEF"
)

// An escaper holds the bytes that are written as they are. The others are
// percent-encoded. If it holds '%', that keeps only existing escapes. A nil
// escaper changes nothing.
type escaper [256]bool

var (
	strict = keeping("")

	// What allowReserved lets through: nothing that ends a value, starts
	// another, or decodes to something else.
	reservedInQuery  = keeping("%:/?@!$'()*,=[]")
	reservedInPath   = keeping("%:@!$&'()*+,=")
	reservedInCookie = keeping("%:/?#@!$&'()*+=[]")

	// For text that is already a path or a query.
	literalPath  = keeping("%:/@!$&'()*+,;=[]")
	literalQuery = keeping("%:/?@!$&'()*+,=[]")
)

func keeping(chars string) *escaper {
	var e escaper
	for _, c := range []byte(unreservedChars + chars) {
		e[c] = true
	}
	return &e
}

func appendEscaped[T ~string | ~[]byte](dst []byte, text T, e *escaper) []byte {
	if e == nil {
		return append(dst, text...)
	}
	for i := range len(text) {
		c := text[i]
		isStrayPercent := c == '%' && (i+2 >= len(text) || !isHex(text[i+1]) || !isHex(text[i+2]))
		if e[c] && !isStrayPercent {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return dst
}

func isHex(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F'
}

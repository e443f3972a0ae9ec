package upstream

import (
	"bytes"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/skein-mcp/skein/internal/text/lazy"
)

// sniffBytes is how much of a body is examined to tell what it is.
const sniffBytes = 1024

// DecodeText returns a body as valid UTF-8 without a byte-order mark, or false
// if it is not text. It returns a part of body if that needs no conversion.
func DecodeText(body []byte, contentType string) ([]byte, bool) {
	body, marked := bytes.CutPrefix(body, []byte("\xef\xbb\xbf"))
	if !marked {
		if enc := encodingOf(body, contentType); enc != nil {
			text, err := enc.NewDecoder().Bytes(body)
			return text, err == nil && !hasControls(text)
		}
	}
	switch class := ClassOf(contentType); {
	case hasControls(body):
		return nil, false
	case utf8.Valid(body):
		return body, true
	case class == Unknown || class == Binary:
		return nil, false
	case hasMultibyte(body):
		return bytes.ToValidUTF8(body, []byte("\uFFFD")), true
	}
	// Text that is nowhere UTF-8 is most often the web's old default.
	text, err := charmap.Windows1252.NewDecoder().Bytes(body)
	return text, err == nil
}

var declaredCharset = lazy.Regexp(`(?i)<(?:\?xml[^>]+encoding|meta[^>]+charset)\s*=\s*["']?([\w-]+)`)

// encodingOf returns the encoding that a mark, the label or the markup
// declares, or nil for UTF-8 or none.
func encodingOf(body []byte, contentType string) encoding.Encoding {
	if bytes.HasPrefix(body, []byte("\xff\xfe")) || bytes.HasPrefix(body, []byte("\xfe\xff")) {
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	if enc := Charset(contentType); enc != nil {
		return enc
	}
	if len(body) > 0 && body[0] == '<' && !utf8.Valid(body) {
		if m := declaredCharset().FindSubmatch(body[:min(len(body), sniffBytes)]); m != nil {
			return namedEncoding(string(m[1]))
		}
	}
	return nil
}

// Charset returns the encoding that a Content-Type names, or nil if that is
// UTF-8, unknown or absent.
func Charset(contentType string) encoding.Encoding {
	const usual = "utf-8"
	if !strings.Contains(contentType, "=") || strings.EqualFold(contentType[max(0, len(contentType)-len(usual)):], usual) {
		return nil
	}
	_, params, _ := mime.ParseMediaType(contentType) // A malformed label names none.
	return namedEncoding(params["charset"])
}

func namedEncoding(name string) encoding.Encoding {
	enc, err := htmlindex.Get(name)
	if err != nil || enc == unicode.UTF8 || enc == encoding.Replacement || strings.EqualFold(name, "us-ascii") {
		return nil
	}
	return enc
}

// hasControls reports whether the start of data has bytes that text does not:
// a NUL, or more than a sprinkling of other control characters.
func hasControls(data []byte) bool {
	const textual = 1<<'\t' | 1<<'\n' | 1<<'\f' | 1<<'\r' | 1<<0x1b | 1<<0x1e
	data = data[:min(len(data), sniffBytes)]
	count := 0
	for _, c := range data {
		if c < ' ' && uint32(textual)>>c&1 == 0 {
			if c == 0 {
				return true
			}
			count++
		}
	}
	return count*20 > len(data)
}

func hasMultibyte(data []byte) bool {
	return bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError })
}

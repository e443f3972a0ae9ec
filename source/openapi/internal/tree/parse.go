package tree

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// maxBytes keeps every offset within 32 bits, decoded text included.
const maxBytes = 1 << 30

// Parse reads data as JSON, as JSON with comments or as YAML, whichever it is.
// The tree refers to data, which must not change. Any error is a [*SyntaxError].
func Parse(name string, data []byte) (*File, error) {
	text := toUTF8(data)
	if len(text) > maxBytes {
		return nil, &SyntaxError{Reason: "the text is larger than 1 GiB"}
	}
	start := bytes.TrimLeft(text, " \t\r\n")
	if len(start) == 0 {
		return nil, &SyntaxError{Reason: "the text is empty"}
	}
	if start[0] != '{' && start[0] != '[' && start[0] != '/' {
		return parseYAML(name, text)
	}
	if file, err := parseJSON(name, text); err == nil {
		return file, nil
	}
	file, jsonErr := parseJSON(name, blankComments(text))
	if jsonErr == nil {
		return file, nil
	}
	if file, err := parseYAML(name, text); err == nil {
		return file, nil
	}
	return nil, jsonErr
}

// toUTF8 returns data in UTF-8, with no byte-order mark.
func toUTF8(data []byte) []byte {
	if enc := detectEncoding(data); enc != nil {
		if text, err := enc.NewDecoder().Bytes(data); err == nil {
			data = text
		}
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

// detectEncoding returns nil for UTF-8. A description starts with a byte-order
// mark or with ASCII, so its first two bytes give UTF-16 away.
func detectEncoding(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case utf8.Valid(data):
		return nil
	case hasMultibyteRune(data):
		return unicode.UTF8 // Replaces the stray bytes.
	default:
		return charmap.Windows1252
	}
}

func hasMultibyteRune(data []byte) bool {
	for len(data) > 0 {
		_, size := utf8.DecodeRune(data)
		if size > 1 {
			return true
		}
		data = data[size:]
	}
	return false
}

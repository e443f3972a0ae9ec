package query

import (
	"encoding/base64"
	"encoding/hex"
	"errors"

	"github.com/skein-mcp/skein/internal/jsonscan"
)

// Blob returns the bytes that a caller's value stands for.
func Blob(value []byte) ([]byte, error) {
	blob, err := base64.StdEncoding.AppendDecode([]byte{}, jsonscan.Unquote(value))
	if err != nil || value[0] != '"' {
		return nil, errors.New("is not base64")
	}
	return blob, nil
}

// AppendBlob appends, as a caller sees them, the bytes that a database gave in hex.
func AppendBlob(out, digits []byte) []byte {
	blob, _ := hex.AppendDecode(nil, digits) // The database wrote the digits.
	return append(base64.StdEncoding.AppendEncode(append(out, '"'), blob), '"')
}

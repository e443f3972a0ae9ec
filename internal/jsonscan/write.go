package jsonscan

import "github.com/go-json-experiment/json/jsontext"

// Separate appends a comma, unless out ends where an object or an array opens.
func Separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}

// AppendKey starts the next member of the object that out has open.
func AppendKey(out []byte, name string) []byte {
	out, _ = jsontext.AppendQuote(Separate(out), name) // Invalid UTF-8, the only error, is replaced.
	return append(out, ':')
}

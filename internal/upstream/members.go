package upstream

import (
	"bytes"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A Member is a member of a JSON object, or an item of an array, which has no name.
type Member struct {
	Name  string
	Value jsontext.Value
}

type memberReader struct {
	source  bytes.Reader
	decoder jsontext.Decoder
}

var memberReaders = sync.Pool{New: func() any { return new(memberReader) }}

// Members returns the members of an object or the items of an array, in order,
// as far as it is valid. The values are parts of value, so numbers keep their digits.
func Members(value jsontext.Value) []Member {
	r, _ := memberReaders.Get().(*memberReader)
	defer memberReaders.Put(r)
	defer r.source.Reset(nil)
	r.source.Reset(value)
	dec := &r.decoder
	dec.Reset(&r.source, lenient...)
	open, err := dec.ReadToken()
	kind := open.Kind()
	if err != nil || kind != '{' && kind != '[' {
		return nil
	}
	members := make([]Member, 0, 4)
	for next := dec.PeekKind(); next != '}' && next != ']'; next = dec.PeekKind() {
		var m Member
		if kind == '{' {
			name, err := dec.ReadToken()
			if err != nil {
				break
			}
			m.Name = name.String()
		}
		read, err := dec.ReadValue()
		if err != nil {
			break
		}
		end := int(dec.InputOffset())
		m.Value = value[end-len(read) : end : end]
		members = append(members, m)
	}
	return members
}

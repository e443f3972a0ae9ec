package results

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"os"
)

// Landlock cannot keep a program out of a part of its working folder, and results
// that moved elsewhere would leave the volume that the operator chose. So where programs
// run, an item is sealed: encrypted under its id, which is random and is then nowhere in
// the directory. Its URI is all that it takes to open it.

// sealOverhead is the nonce and the tag of AES-GCM.
const sealOverhead = 12 + 16

// These keep one part of an item from passing for the other.
const forRecord, forContent = "record", "content"

func sealedEntry(id string) string { return digest("entry", id) }

func (i *Item) cipher() cipher.AEAD {
	key := sha256.Sum256([]byte("skein key\n" + string(i.owner) + "\n" + i.id))
	block, _ := aes.NewCipher(key[:])              // It fails only for a key of another size,
	aead, _ := cipher.NewGCMWithRandomNonce(block) // and this for another cipher.
	return aead
}

func (i *Item) seal(text []byte, part string) []byte {
	return i.cipher().Seal(nil, nil, text, []byte(part))
}

func (i *Item) open(text []byte, part string) ([]byte, error) {
	return i.cipher().Open(text[:0], nil, text, []byte(part))
}

// writeSealed leaves in the clear only what expiry and the quota need.
func writeSealed(root *os.Root, item *Item, content []byte) error {
	record, err := json.Marshal(item)
	if err != nil {
		return err
	}
	outside := item.in(sealed)
	outside.Name, outside.MediaType = "", ""
	outside.Sealed = item.seal(record, forRecord)
	dr, err := newDraft(root, sealed)
	if err != nil {
		return err
	}
	defer dr.close()
	return dr.publishWith(outside, item.seal(content, forContent))
}

// unseal replaces the clear part of a record, which a program could have changed.
func (i *Item) unseal(id string) error {
	inside := Item{owner: i.owner, id: id, URI: uriPrefix + id}.in(sealed)
	record, err := inside.open(i.Sealed, forRecord)
	if err == nil {
		err = inside.decode(record)
	}
	*i = *inside
	return err
}

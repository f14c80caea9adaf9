package postgres

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgtype"
)

// key names a window: a hash of its collection and ID, then its number. That of window 0 names the item.
type key [16]byte

const hashBytes = 13

func (c *Collection) keyOf(id string) key {
	hash := sha256.Sum256(append(binary.BigEndian.AppendUint32(nil, uint32(c.number)), id...))
	return key(hash[:16]).window(0)
}

func (k key) window(number int) key {
	k[hashBytes], k[hashBytes+1], k[hashBytes+2] = byte(number>>16), byte(number>>8), byte(number)
	return k
}

func (k key) number() int32 { return int32(binary.BigEndian.Uint32(k[hashBytes-1:]) & 0xffffff) }

// spread chooses the shard, which is the same for all of an item.
func (k key) spread() int32 { return int32(binary.BigEndian.Uint32(k[:])) }

// short is how postings name the item. The table of fingerprints refuses two with the same.
func (k key) short() int64 { return int64(binary.BigEndian.Uint64(k[:])) }

// item stands for the item's ID in the refine loop.
func (k key) item() string { return string(k[:hashBytes]) }

func itemKey(item string) (k key) {
	copy(k[:], item)
	return k
}

// appendWindows appends the keys of the first count windows of k's item.
func (k key) appendWindows(keys []key, count int) []key {
	for i := range count {
		keys = append(keys, k.window(i))
	}
	return keys
}

func (k key) UUIDValue() (pgtype.UUID, error) { return pgtype.UUID{Bytes: k, Valid: true}, nil }

func (k *key) ScanUUID(u pgtype.UUID) error {
	*k = u.Bytes
	return nil
}

//go:build purego

package hold

import (
	"hash/maphash"
	"unsafe"
)

// HashString hashes s by the one route on which maphash, under the purego tag,
// doesn't allocate.
func HashString(seed maphash.Seed, s string) uint64 {
	return maphash.Bytes(seed, unsafe.Slice(unsafe.StringData(s), len(s)))
}

//go:build !purego

package hold

import "hash/maphash"

// HashString hashes s by the fastest route that maphash has. Inlined, it would
// make s escape.
//
//go:noinline
func HashString(seed maphash.Seed, s string) uint64 { return maphash.Comparable(seed, s) }

// HashComparable is [maphash.Comparable], which has a fault under the purego tag.
func HashComparable[T comparable](seed maphash.Seed, v T) uint64 { return maphash.Comparable(seed, v) }

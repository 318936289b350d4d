//go:build !purego

package hold

import "hash/maphash"

// HashString hashes s by the fastest route that maphash has.
func HashString(seed maphash.Seed, s string) uint64 { return maphash.Comparable(seed, s) }

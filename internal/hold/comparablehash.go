//go:build !purego

package hold

import "hash/maphash"

// HashComparable is [maphash.Comparable], which has a fault under the purego tag.
func HashComparable[T comparable](seed maphash.Seed, v T) uint64 { return maphash.Comparable(seed, v) }

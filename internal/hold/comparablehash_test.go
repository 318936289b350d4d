package hold

import (
	"hash/maphash"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHashComparableAgreesWithEquality(t *testing.T) {
	type key struct {
		err  error
		rest [2]any
	}
	keys := []key{{}, {err: assert.AnError}}
	for _, v := range []any{1, uint8(2), "a", "", true, 0.0, math.Copysign(0, -1), 1i, t, key{}} {
		keys = append(keys, key{rest: [2]any{nil, v}})
	}
	seed, hashes := maphash.MakeSeed(), map[uint64]bool{}
	for _, a := range keys {
		hashes[HashComparable(seed, a)] = true
		for _, b := range keys {
			if a == b {
				assert.Equal(t, HashComparable(seed, a), HashComparable(seed, b), a)
			}
		}
	}
	assert.Greater(t, len(hashes), len(keys)/2)
	assert.Panics(t, func() { HashComparable(seed, key{rest: [2]any{[]int{}}}) })
}

package table

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fixedHasher() hasher {
	s := newHasher()
	s.salt, s.spread = 0x243f6a8885a308d3, 0xb7e151628aed2a6b
	return s
}

func TestEveryByteOfATextAndItsLengthCount(t *testing.T) {
	s, seen := fixedHasher(), map[hash]string{}
	note := func(text string) {
		h := s.hashText(text)
		twin, taken := seen[h]
		require.False(t, taken, "%q and %q collide", text, twin)
		seen[h] = text
	}
	for n := range 80 {
		zeros := strings.Repeat("\x00", n)
		note(zeros)
		for i := range n {
			note(zeros[:i] + "\x01" + zeros[i+1:])
		}
		assert.Equal(t, s.hashText(zeros), s.hashText(("a" + zeros + "b")[1:n+1]), "the neighbouring bytes don't count")
	}
}

func TestSimilarTextsSpreadOverSegmentsGroupsAndTags(t *testing.T) {
	const texts, mean = 128 * 256, 256
	s := fixedHasher()
	for _, format := range []string{"%x", "key%d", "%d/a/b/c/d/e", "/a/b/c/d/e/f/%d/g/h/i/j/k/l/m/n/o/p/q"} {
		var counts [3][128]int
		for i := range texts {
			h := s.hashText(fmt.Sprintf(format, i))
			counts[0][h>>57]++
			counts[1][h>>35&127]++
			counts[2][h.tag()&^tagFull]++
		}
		for _, c := range counts {
			assert.Less(t, slices.Max(c[:]), mean*4/3, format)
		}
	}
}

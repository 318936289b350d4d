package table

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/sweep"
)

// A hash gives its top bits to the directory, the low bits of its upper half to
// the choice of a group, and its lowest to the tag.
type hash uint64

func (h hash) tag() uint64 { return uint64(uint8(h)) | tagFull }
func (h hash) mark() mark  { return mark(h>>32) &^ ageMask }

// A mark is the top 30 bits of an entry's hash, which place it in any segment
// without its key, and below them its sweep.Age.
type mark uint32

const ageMask = 3

func (m mark) hash() hash              { return hash(m&^ageMask) << 32 }
func (m mark) age() sweep.Age          { return sweep.Age(m & ageMask) }
func (m mark) aged(age sweep.Age) mark { return m&^ageMask | mark(age) }

// A hasher holds a table's secrets. Without them, nobody can choose keys that
// collide, unless a user's hash function makes them.
type hasher struct {
	salt, spread uint64
	seed         maphash.Seed
}

func newHasher() hasher { return hasher{rand.Uint64(), rand.Uint64() | 1, maphash.MakeSeed()} }

// fold multiplies, and keeps something of every bit of the product.
func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// scramble hashes an integer, an address, or the result of a user's function.
func (s *hasher) scramble(digest uint64) hash {
	return hash(fold(digest^s.salt, 0x9e3779b97f4a7c15) * s.spread)
}

// hashText hashes a string. Reaching maphash takes longer than all of this does
// for a short one.
func (s *hasher) hashText(text string) hash {
	p, n := unsafe.Pointer(unsafe.StringData(text)), len(text)
	var a, b uint64
	switch {
	case n > 32:
		return hash(hold.HashString(s.seed, text) * s.spread)
	case n > 16: // reads from the two ends may overlap
		a, b = read8(p, n-16), read8(p, n-8)^fold(read8(p, 0)^s.spread, read8(p, 8)^s.salt)
	case n >= 8:
		a, b = read8(p, 0), read8(p, n-8)
	case n >= 4:
		a, b = read4(p, 0), read4(p, n-4)
	case n > 0:
		a = uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16
	}
	return s.scramble(fold(a^s.spread, b^s.salt) + uint64(n))
}

func read8(p unsafe.Pointer, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, at))[:])
}

func read4(p unsafe.Pointer, at int) uint64 {
	return uint64(binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(p, at))[:]))
}

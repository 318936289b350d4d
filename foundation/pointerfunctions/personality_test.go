package pointerfunctions_test

import (
	"runtime"
	"testing"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// classes numbers each key by the first one that f takes to be equal to it.
func classes[T any](f pf.Functions[T], keys ...T) (firsts []int) {
	table := maptable.New(f, pf.Value[int]())
	for i, key := range keys {
		first, _ := table.LoadOrStore(key, i)
		firsts = append(firsts, first)
	}
	runtime.KeepAlive(keys)
	return firsts
}

func cString(s string) *byte { return &[]byte(s + "\x00")[0] }

type padded struct {
	Small uint8
	Large uint32
}

func withPadding(v padded, padding byte) *padded {
	p := new(v)
	(*[unsafe.Sizeof(v)]byte)(unsafe.Pointer(p))[1] = padding
	return p
}

func TestPersonalitiesCompareByContent(t *testing.T) {
	for _, f := range []pf.Functions[*Tag]{pf.Strong[*Tag](), pf.Weak[Tag]()} {
		assert.Equal(t, []int{0, 1, 0}, classes(pf.ByMethods(f), &Tag{"go"}, &Tag{"c"}, &Tag{"GO"}))
	}
	a, b, c := withPadding(padded{1, 2}, 0), withPadding(padded{1, 2}, 0xff), withPadding(padded{1, 3}, 0)
	assert.Equal(t, []int{0, 0, 2}, classes(pf.Strong[padded](), *a, *b, *c))
	assert.Equal(t, []int{0, 0, 2}, classes(pf.ByContent(pf.Weak[padded]()), a, b, c))
	assert.Equal(t, []int{0, 0, 2, 3, 3}, classes(pf.ByContent(pf.Strong[*padded]()), a, b, c, nil, nil))
	assert.Equal(t, []int{0, 0, 2, 2}, classes(pf.Bytes(), nil, []byte{}, []byte("a"), []byte("a")))
	assert.Equal(t, []int{0, 1, 2, 3, 2, 1, 0},
		classes(pf.CString[byte](), nil, cString(""), cString("a"), cString("ab"), cString("a\x00b"), cString(""), nil))
	assert.Equal(t, []int{0, 0}, classes(pf.CString[int8](), &[]int8{-1, 0}[0], &[]int8{-1, 0, 1}[0]))
}

func TestPersonalitiesKeepTheStrengthOfTheirBase(t *testing.T) {
	for want, f := range []pf.Functions[*Tag]{pf.Weak[Tag](), pf.Strong[*Tag]()} {
		for _, keys := range []pf.Functions[*Tag]{pf.ByMethods(f), pf.ByContent(f)} {
			table := maptable.New(keys, pf.Value[int]())
			table.Store(&Tag{"go"}, 1)
			collector.CollectExhaustively()
			assert.Equal(t, want, table.Len())
		}
	}
}

func TestAddressIsStableAndKeepsNothingAlive(t *testing.T) {
	var local int
	before := pf.Address(&local)
	growStack(1000)
	assert.Equal(t, before, pf.Address(&local))

	table, object := maptable.StrongToStrong[uintptr, int](), &Tag{"go"}
	table.Store(pf.Address(object), 1)
	table.Store(1, 2) // as a pointer, this would be invalid
	ref := weak.Make(object)
	collector.CollectExhaustively()
	assert.Nil(t, ref.Value())
	assert.Equal(t, 2, table.Len())
}

func growStack(depth int) byte {
	var frame [512]byte
	if depth > 0 {
		frame[depth%len(frame)] = growStack(depth - 1)
	}
	return frame[depth/2]
}

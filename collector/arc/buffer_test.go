//go:build unix || windows

package arc_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector/arc"
)

func ExampleBuffer() {
	buffer, err := arc.NewBuffer(1 << 20)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer arc.Release(buffer) // The megabyte is freed here, with no GC.

	n := copy(buffer.Bytes(), "pixels")
	fmt.Printf("%s in %d bytes\n", buffer.Bytes()[:n], len(buffer.Bytes()))
	// Output: pixels in 1048576 bytes
}

func bufferSizes() []int {
	page := os.Getpagesize()
	return []int{0, 1, 7, page - 1, page, page + 1, 3 * page}
}

func bufferOf(t *testing.T, size int, guarded bool) *arc.Buffer {
	if guarded {
		defer arc.SetDebug(arc.SetDebug(arc.Debug{GuardPages: true}))
	}
	b, err := arc.NewBuffer(size)
	require.NoError(t, err)
	return b
}

func bufferFaults(access func()) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _, faulted = recover().(interface{ Addr() uintptr }) }()
	access()
	return false
}

func bufferOverrun(data []byte) {
	*(*byte)(unsafe.Add(unsafe.Pointer(&data[0]), len(data))) = 1
}

func TestBufferIsZeroedWritableAndExactlyAsLongAsAsked(t *testing.T) {
	for _, guarded := range []bool{false, true} {
		for _, size := range bufferSizes() {
			b := bufferOf(t, size, guarded)
			assert.Equal(t, make([]byte, size), b.Bytes())
			assert.Equal(t, size, cap(b.Bytes()))
			pattern := bytes.Repeat([]byte{0xa5}, size)
			copy(b.Bytes(), pattern)
			assert.Equal(t, pattern, b.Bytes())
			arc.Release(b)
		}
	}
}

func TestBufferIsFreedAtItsLastRelease(t *testing.T) {
	b := bufferOf(t, 1, false)
	arc.Retain(b)
	arc.Release(b)
	assert.Contains(t, bridgePanic(b.Dealloc), "called directly")
	b.Bytes()[0] = 1
	arc.Release(b)
	assert.Contains(t, bridgePanic(func() { b.Bytes() }), "Buffer.Bytes of a *arc.Buffer after its last release")
}

func TestBufferOverrunFaultsOnlyWithGuardPages(t *testing.T) {
	for _, size := range bufferSizes()[1:] {
		b := bufferOf(t, size, true)
		assert.True(t, bufferFaults(func() { bufferOverrun(b.Bytes()) }), "size %d", size)
		arc.Release(b)
	}
	b := bufferOf(t, 7, false)
	defer arc.Release(b)
	assert.False(t, bufferFaults(func() { bufferOverrun(b.Bytes()) }))
}

func TestBufferRefusesImpossibleSizes(t *testing.T) {
	assert.PanicsWithValue(t, "arc.NewBuffer: the size -1 is negative; give zero or more", func() { _, _ = arc.NewBuffer(-1) })
	b, err := arc.NewBuffer(math.MaxInt)
	assert.Nil(t, b)
	assert.ErrorContains(t, err, "too large")
}

func TestBufferPrintsItsSizeOnly(t *testing.T) {
	b, err := arc.NewBuffer(3)
	require.NoError(t, err)
	assert.Equal(t, "arc.Buffer of 3 bytes", b.String())
	arc.Release(b)
	assert.Equal(t, "released arc.Buffer", b.String())
}

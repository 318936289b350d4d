package heap

import (
	"context"
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var kept [][]*byte

func TestAddressesAndOffsetsLeaveOutHeaders(t *testing.T) {
	const word = int(unsafe.Sizeof(uintptr(0)))
	t.Cleanup(func() { kept = nil })
	for _, size := range []int{16, 128, 136, 512, 520, 4096, 32760, 32768, 1 << 20} {
		s := make([]*byte, size/word)
		s[len(s)-1] = &new([32]byte)[5]
		kept = append(kept, s)
	}
	require.NoError(t, With(t.Context(), func(g *Graph) error {
		for _, s := range kept {
			leaf, ok := g.Find(uint64(uintptr(unsafe.Pointer(s[len(s)-1]))))
			require.True(t, ok)
			path := g.Path(leaf)
			h := path.Hops[len(path.Hops)-2]
			assert.Equal(t, []uint64{uint64(uintptr(unsafe.Pointer(&s[0]))), uint64((len(s) - 1) * word), 5},
				[]uint64{h.Address, h.Offset, h.To}, "%d words", len(s))
		}
		return nil
	}))
}

func TestFunctionRecords(t *testing.T) { assert.True(t, recordsAsExpected) }

func interceptDump(t *testing.T, write func(f *os.File, real func(*os.File))) {
	real := writeDump
	writeDump = func(f *os.File) { write(f, real) }
	t.Cleanup(func() { writeDump = real })
}

func unasked(*Graph) error { panic("asked") }

func TestFullDiskIsAnErrorAndLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	var room int64
	interceptDump(t, func(f *os.File, real func(*os.File)) {
		real(f)
		require.NoError(t, f.Truncate(room))
	})
	for _, room = range []int64{0, 7, 4096, 100_000} {
		err := With(t.Context(), unasked)
		assert.ErrorIs(t, err, errTruncated)
		assert.ErrorContains(t, err, dir)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestContextEndsTheWaitForATurn(t *testing.T) {
	require.NoError(t, With(t.Context(), func(*Graph) error {
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		assert.ErrorIs(t, With(ctx, unasked), context.Canceled)
		return nil
	}))
}

func TestContextEndsParsing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	interceptDump(t, func(f *os.File, real func(*os.File)) { real(f); cancel() })
	assert.ErrorIs(t, With(ctx, unasked), context.Canceled)
}

func TestFreedObjectNeedsNoDump(t *testing.T) {
	interceptDump(t, func(*os.File, func(*os.File)) { t.Error("dumped") })
	assert.ErrorIs(t, About(t.Context(), func() uintptr { return 0 }, nil), ErrFreed)
}

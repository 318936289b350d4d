package arc_test

import (
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/nibs/nibs/collector/arc"
)

func TestBufferGoesBackToTheSystemWithItsGuardPage(t *testing.T) {
	page := os.Getpagesize()
	b := bufferOf(t, page, true)
	pages := unsafe.Slice(&b.Bytes()[0], 2*page)
	assert.NoError(t, unix.Msync(pages, unix.MS_ASYNC))
	arc.Release(b)
	// Msync gives ENOMEM for addresses that are not mapped.
	data, guard := unix.Msync(pages[:page], unix.MS_ASYNC), unix.Msync(pages[page:], unix.MS_ASYNC)
	assert.ErrorIs(t, data, unix.ENOMEM)
	assert.ErrorIs(t, guard, unix.ENOMEM)
}

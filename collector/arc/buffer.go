package arc

import (
	"errors"
	"fmt"
	"math"
	"os"
)

// A Buffer is a counted run of bytes outside Go's heap. The memory goes back to
// the operating system at the last release, and C may keep its address until then.
//
// The collector doesn't look inside, so store no Go pointers there. Nor does it
// free a Buffer that is dropped unreleased, whose bytes may still be in use.
type Buffer struct {
	Object
	memory foreignMemory
}

type foreignMemory struct {
	pages []byte // all that was mapped
	bytes []byte // the user's part
}

// NewBuffer returns a zeroed buffer of size bytes, with a count of 1. It takes whole
// pages, so it suits large sizes. Where the platform has no memory but Go's, the
// error matches [errors.ErrUnsupported].
//
// With [Debug.GuardPages], the last byte lies against an inaccessible page, so
// that an overrun faults at once. The first is then only as aligned as size is.
func NewBuffer(size int) (*Buffer, error) {
	if size < 0 {
		panic(fmt.Sprintf("arc.NewBuffer: the size %d is negative; give zero or more", size))
	}
	debug := debugging()
	memory, err := allocateForeign(size, debug != nil && debug.GuardPages)
	if err != nil {
		return nil, fmt.Errorf("arc.NewBuffer: %d bytes: %w", size, err)
	}
	b := New[Buffer]()
	b.memory = memory
	return b, nil
}

func allocateForeign(size int, guarded bool) (foreignMemory, error) {
	page := os.Getpagesize()
	if size > math.MaxInt-2*page {
		return foreignMemory{}, errors.New("too large for the address space")
	}
	usable := max(1, (size+page-1)/page) * page
	start, guard := 0, 0
	if guarded {
		start, guard = usable-size, page
	}
	pages, err := mapPages(usable + guard)
	if err != nil {
		return foreignMemory{}, err
	}
	if guarded {
		if err := forbidPages(pages[usable:]); err != nil {
			return foreignMemory{}, errors.Join(err, unmapPages(pages))
		}
	}
	return foreignMemory{pages, pages[start : start+size : start+size]}, nil
}

// Bytes returns the memory, which is valid only while the caller has a share of b.
// After the last release Bytes panics, and a slice kept from before faults or shows
// other data.
func (b *Buffer) Bytes() []byte {
	mustBeAlive("Buffer.Bytes", &b.count)
	return b.memory.bytes
}

// String gives the size of b, and none of its bytes.
func (b *Buffer) String() string {
	if b.count.Dead() {
		return "released arc.Buffer"
	}
	return fmt.Sprintf("arc.Buffer of %d bytes", len(b.memory.bytes))
}

// Dealloc is for the last release to call.
func (b *Buffer) Dealloc() {
	mustBeDying("Buffer.Dealloc", &b.count)
	pages := b.memory.pages
	if b.memory = (foreignMemory{}); pages == nil {
		return
	}
	if err := unmapPages(pages); err != nil {
		panic(fmt.Errorf("arc: freeing a Buffer: %w", err))
	}
}

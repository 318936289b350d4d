package table

import (
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/hold"
)

// A slot is the address of one or two words: the key's, then the value's if it
// has one. Each is a cell, or a scalar that is the element itself. A string key
// is a cell that points at its bytes, with its length in the word before.
type slot struct{ key unsafe.Pointer }

const wordSize = unsafe.Sizeof(uintptr(0))

// A layout says what the words of a slot are. The zero layout is a key cell alone.
type layout uint8

const (
	scalarKey layout = 1 << iota
	measuredKey
	scalarValue
	cellValue
)

// makeSlots tells the GC which words are cells.
func (l layout) makeSlots(n int) (first unsafe.Pointer, stride uintptr) {
	switch {
	case l&scalarKey != 0:
		return slotsKeyedBy[uintptr](l, n)
	case l&measuredKey != 0:
		first, stride = slotsKeyedBy[pair[uintptr, hold.Cell]](l, n)
		return unsafe.Add(first, wordSize), stride
	}
	return slotsKeyedBy[hold.Cell](l, n)
}

func slotsKeyedBy[Key any](l layout, n int) (first unsafe.Pointer, stride uintptr) {
	switch {
	case l&scalarValue != 0:
		return slotsOf[pair[Key, uintptr]](n)
	case l&cellValue != 0:
		return slotsOf[pair[Key, hold.Cell]](n)
	}
	return slotsOf[Key](n)
}

func slotsOf[Slot any](n int) (first unsafe.Pointer, stride uintptr) {
	slots := make([]Slot, n)
	return unsafe.Pointer(&slots[0]), unsafe.Sizeof(slots[0])
}

// cells are what a slot holds. A side that has no cell has a stand-in, so that
// nil always means that there is no entry.
type cells struct {
	key, value         hold.Cell
	keyWord, valueWord uintptr
}

// noCell stands in for the cell of a scalar key or an empty string. The key's cell
// stands in for that of a value that has none.
var noCell byte

func (c cells) present() bool { return c.key != nil && c.value != nil }

func (s slot) value() unsafe.Pointer { return unsafe.Add(s.key, wordSize) }

func (s slot) length() *uintptr { return (*uintptr)(unsafe.Add(s.key, -int(wordSize))) }

func (s slot) keyLength() uintptr { return atomic.LoadUintptr(s.length()) }
func (s slot) keyCell() hold.Cell { return atomic.LoadPointer((*hold.Cell)(s.key)) }
func (s slot) keyWord() uintptr   { return atomic.LoadUintptr((*uintptr)(s.key)) }
func (s slot) valueCell() hold.Cell {
	return atomic.LoadPointer((*hold.Cell)(unsafe.Add(s.key, wordSize)))
}
func (s slot) valueWord() uintptr { return atomic.LoadUintptr((*uintptr)(unsafe.Add(s.key, wordSize))) }

// load reads a slot that was full. Without the lock, the words belong together
// only if the segment has had no removal since its tag was read.
func (s slot) load(l layout) (c cells) {
	if l&scalarKey != 0 {
		c.key, c.keyWord = hold.Cell(&noCell), s.keyWord()
	} else if c.key = s.keyCell(); l&measuredKey != 0 {
		c.keyWord = s.keyLength()
	}
	if c.value = c.key; l&cellValue != 0 {
		c.value = s.valueCell()
	} else if l&scalarValue != 0 {
		c.valueWord = s.valueWord()
	}
	return c
}

// change writes those words of c that differ from old. The key goes last, so
// that a new key never vouches for the value of one that has died.
func (s slot) change(l layout, old, c cells) {
	if c.valueWord != old.valueWord {
		atomic.StoreUintptr((*uintptr)(s.value()), c.valueWord)
	} else if c.value != old.value && l&cellValue != 0 {
		atomic.StorePointer((*hold.Cell)(s.value()), c.value)
	}
	if c.keyWord != old.keyWord && l&measuredKey != 0 {
		atomic.StoreUintptr(s.length(), c.keyWord)
	} else if c.keyWord != old.keyWord {
		atomic.StoreUintptr((*uintptr)(s.key), c.keyWord)
	}
	if c.key != old.key && l&scalarKey == 0 {
		atomic.StorePointer((*hold.Cell)(s.key), c.key)
	}
}

// initialize writes a slot that no reader has seen.
func (s slot) initialize(l layout, c cells) {
	if l&scalarKey != 0 {
		*(*uintptr)(s.key) = c.keyWord
	} else if *(*hold.Cell)(s.key) = c.key; l&measuredKey != 0 {
		*s.length() = c.keyWord
	}
	if l&cellValue != 0 {
		*(*hold.Cell)(s.value()) = c.value
	} else if l&scalarValue != 0 {
		*(*uintptr)(s.value()) = c.valueWord
	}
}

package table

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// An ephemeron table keeps each value in its key's header, and in its slots
// only the keys. The header decides whether an entry is present: it is written
// under the segment's lock, after the slot is filled and before it is vacated.
//
// This struct doesn't refer to the table, so it can clean up after it.
type ephemeron struct {
	id      header.ID
	offset  uintptr // of the header in a key
	keyKind hold.Kind
	count   header.CountOffset // of a key
	dir     atomic.Pointer[directory]
}

func newEphemeron(caller string, key reflect.Type, keyKind hold.Kind) *ephemeron {
	offset, ok := header.Offset(key)
	if !ok {
		panic(fmt.Sprintf("%s: %v reaches its collector.Object through a pointer; embed it by value", caller, key))
	}
	e := &ephemeron{id: header.NewID(), offset: offset, keyKind: keyKind}
	if keyKind == hold.WeakCounted {
		e.count = header.CountOffsetOf(key)
	}
	return e
}

func (e *ephemeron) headerOf(key unsafe.Pointer) *header.Header { return header.At(key, e.offset) }

func (e *ephemeron) find(h *header.Header) hold.Cell { return hold.Cell(header.Find(h, e.id)) }

func (e *ephemeron) set(h *header.Header, value hold.Cell) {
	header.Set(h, e.id, (*header.Node)(value))
}

// peek returns the header behind a key cell and the value in it, or nils.
func (e *ephemeron) peek(key hold.Cell) (*header.Header, hold.Cell) {
	object := e.keyKind.Remains(key)
	if object == nil {
		return nil, nil
	}
	h := e.headerOf(object)
	return h, e.find(h)
}

// orphaned reports whether a key has no value: it is dead, or its struct has
// been overwritten, header and all.
func (e *ephemeron) orphaned(key hold.Cell) bool {
	_, value := e.peek(key)
	return value == nil
}

// take removes and returns the value of a key, if it has one.
func (e *ephemeron) take(key hold.Cell) hold.Cell {
	h, value := e.peek(key)
	if value != nil {
		e.set(h, nil)
	}
	return value
}

// abandon takes the values of a dead table out of its living keys.
func (e *ephemeron) abandon() {
	for seg := range e.dir.Load().all {
		for index := range seg.full() {
			e.take(seg.load(index).key)
		}
	}
}

package naming

import (
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"unsafe"

	"github.com/nibs/nibs/internal/header"
)

// A memory returns the word at an address as it was in the dump.
type memory func(address uint64) (word uint64, ok bool)

// A view is what a pointer says of the memory that it points to: count values of
// one type. The object may reach beyond the view on both sides.
type view struct {
	typ    *goType
	start  uint64
	count  uint64
	length uint64 // of a slice, whose capacity is count
	role   role
	owner  *goType // the slice, map or channel whose storage this is
}

type role uint8

const (
	plain role = iota
	elements
	mapInside
	mapGroups
	channelInside
	channelBuffer
	tableSlots
	closure
)

var blind = view{typ: unknown}

func (v view) covers(address uint64) bool {
	return v.typ.size != 0 && address >= v.start && (address-v.start)/v.typ.size < v.count
}

func one(t *goType, at uint64) view { return view{typ: t, start: at, count: 1} }

// A leaf is the innermost part of a value that covers an offset.
type leaf struct {
	typ     *goType
	offset  uint64 // within typ
	path    string // such as ".peers[2].conn"
	parents []leaf // the structs around it, outermost first
}

func (p *program) descend(t *goType, offset uint64) leaf {
	if t.lastLeaf == nil || t.lastAt != offset {
		t.lastLeaf, t.lastAt = new(p.findLeaf(t, offset)), offset
	}
	return *t.lastLeaf
}

func (p *program) findLeaf(t *goType, offset uint64) leaf {
	l, opaque := leaf{typ: t, offset: offset}, false
	for {
		switch l.typ.kind {
		case reflect.Array:
			elem := p.typeAt(l.typ.elem)
			if elem.size == 0 {
				return leaf{typ: unknown, path: l.path}
			}
			l.path += fmt.Sprintf("[%d]", l.offset/elem.size)
			l.typ, l.offset = elem, l.offset%elem.size
		case reflect.Struct:
			outer := leaf{typ: l.typ, offset: l.offset}
			l.parents, l.typ = append(l.parents, outer), unknown
			for _, f := range outer.typ.fields {
				if t := p.typeAt(f.typ); outer.offset-f.offset < t.size {
					l.typ, l.offset = t, outer.offset-f.offset
					if opaque = opaque || outer.typ.isSlot(); !opaque && !strings.HasPrefix(outer.typ.name, "sync/atomic.") {
						l.path += "." + f.name
					}
				}
			}
		default:
			return l
		}
	}
}

// A walk follows one path, carrying types from each pointer to the next object.
type walk struct {
	*program
	memory  memory
	table   view // the last of our own tables on the path
	slots   slotLayout
	classes map[uint64]*header.Class // read at the first count
}

func (w *walk) word(address uint64) uint64 {
	word, _ := w.memory(address)
	return word
}

// integer reads an unsigned field of the struct t at start.
func (w *walk) integer(t *goType, start uint64, names ...string) (uint64, bool) {
	offset, typ := w.member(t, names...)
	address := start + offset
	word, ok := w.memory(address &^ (wordSize - 1))
	if !ok || typ.size != 1 && typ.size != wordSize {
		return 0, false
	}
	if typ.size == 1 {
		native := uintptr(word)
		return uint64((*[wordSize]byte)(unsafe.Pointer(&native))[address%wordSize]), true
	}
	return word, true
}

// through returns the view from the pointer at address, which is the leaf l of
// something seen through from.
func (w *walk) through(from view, l leaf, address uint64) view {
	target, start := w.word(address), address-l.offset
	if slices.ContainsFunc(l.parents, func(parent leaf) bool { return strings.HasPrefix(parent.typ.name, tablePackage) }) {
		w.enterTable(l, address)
	}
	if len(l.parents) > 0 {
		if v, ok := w.throughUntyped(from, l, address); ok {
			return v
		}
	}
	switch l.typ.kind {
	case reflect.Pointer:
		if l.typ.name == "go.shape.*uint8" { // stands for any pointer in generic code
			break
		}
		v := w.refine(one(w.typeAt(l.typ.elem), target))
		if from.role == mapInside { // from the directory to a table
			v.role, v.owner = mapInside, from.owner
		}
		return v
	case reflect.Slice:
		length, _ := w.memory(start + wordSize)
		capacity, _ := w.memory(start + 2*wordSize)
		return view{w.typeAt(l.typ.elem), target, capacity, length, elements, l.typ}
	case reflect.Map, reflect.Chan:
		v := one(w.typeAt(w.typeAt(l.typ.inner).elem), target)
		if v.role, v.owner = mapInside, l.typ; l.typ.kind == reflect.Chan {
			v.role = channelInside
		}
		return v
	case reflect.Func:
		return view{typ: unknown, start: target, role: closure}
	case reflect.Interface:
		if l.offset != wordSize {
			break
		}
		dynamic := w.dynamicType(l.typ, w.word(start))
		if w.isDirect(dynamic) {
			return w.through(blind, w.descend(dynamic, 0), address)
		}
		return one(dynamic, target)
	}
	return blind
}

// throughUntyped follows the pointers whose declared types say too little.
func (w *walk) throughUntyped(from view, l leaf, address uint64) (view, bool) {
	parent := l.parents[len(l.parents)-1]
	holder, start, target := parent.typ, address-parent.offset, w.word(address)
	_, isAtomic := holder.arguments("sync/atomic.Pointer")
	switch {
	case isAtomic && len(holder.fields) > 0: // its first field is a [0]*T
		pointer := w.typeAt(w.typeAt(holder.fields[0].typ).elem)
		return w.through(blind, leaf{typ: pointer}, address), true
	case from.role == channelInside && l.path == ".buf":
		size, _ := w.integer(holder, start, "dataqsiz")
		return view{w.typeAt(from.owner.elem), target, size, size, channelBuffer, from.owner}, true
	case from.role == mapInside && l.path == ".dirPtr":
		tablePointer := w.typeAt(l.typ.elem)
		size, ok := w.integer(holder, start, "dirLen")
		if size == 0 && ok { // a small map has one group in place of a directory
			_, groupPointer := w.member(w.typeAt(tablePointer.elem), "groups", "data")
			return view{w.typeAt(groupPointer.elem), target, 1, 1, mapGroups, from.owner}, true
		}
		return view{tablePointer, target, size, size, mapInside, from.owner}, true
	case from.role == mapInside && l.path == ".groups.data":
		return view{w.typeAt(l.typ.elem), target, ^uint64(0), 0, mapGroups, from.owner}, true
	case holder.isTables("segment") && l.path == ".slots":
		return w.slotsOf(holder, start, target), true
	}
	return blind, false
}

// refine turns a node of a sync.Map into the entry or branch that it begins, and a
// count into its object.
func (w *walk) refine(v view) view {
	if v.typ.name == countName {
		return w.countedObject(v)
	}
	arguments, ok := v.typ.arguments("internal/sync.node")
	if !ok {
		return v
	}
	if isEntry, ok := w.integer(v.typ, v.start, "isEntry"); ok && isEntry == 0 {
		v.typ = w.typeNamed("internal/sync.indirect" + arguments)
	} else if ok {
		if v.typ = w.typeNamed("internal/sync.entry" + arguments); v.typ == unknown { // DWARF may have only its shape
			v.typ = w.typeNamed("internal/sync.entry" + strings.ReplaceAll(arguments, "interface {}", "go.shape.interface {}"))
		}
	}
	return v
}

// dynamicType returns the type in an interface of type t, given its first word.
func (p *program) dynamicType(t *goType, word uint64) *goType {
	if p.typeAt(t.inner).name == "runtime.iface" {
		offset, _ := p.member(p.typeNamed("internal/abi.ITab"), "Type")
		if offset == 0 || word == 0 {
			return unknown
		}
		word, _ = peek(word + offset) // method tables are not in the dump, and never change
	}
	return p.runtimeType(word)
}

// peek reads a word of the running program that lies outside the heap.
//
//go:norace
//go:nocheckptr
func peek(address uint64) (word uint64, ok bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	native := uintptr(address)
	return uint64(**(**uintptr)(unsafe.Pointer(&native))), true
}

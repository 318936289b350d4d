package naming

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
)

// A Hop names an object on a path, and the word in it that points to the next.
// Whatever is unknown is empty.
type Hop struct {
	Type  string // such as "main.Server", "[]*main.Conn" or "closure main.serve.func1"
	Field string // such as ".peers[2]", "[5]", "value" or "captures conn"
	Note  string // why the word is easily overlooked
	File  string // where a closure's function is
	Line  int
	// Plumbing marks the inner workings of a map, channel or table, which a
	// later hop names again.
	Plumbing bool
}

const (
	spareNote  = "in the spare capacity of a slice of length %d; clear the elements that you cut off"
	beforeNote = "outside the bounds of a slice, in the same allocation; clear the elements that you cut off"
	besideNote = "the pointer that leads here is to a %s in the same allocation"
)

// hop names the pointer at address in the object at start, which was reached
// with view v and otherwise has the view whole. It returns
// the view from that pointer.
func (w *walk) hop(v, whole view, start, address uint64) (Hop, view) {
	if v.role == closure && v.start == start || v.typ == unknown && v.role == plain {
		if h, next, ok := w.closureHop(start, address); ok {
			return h, next
		}
	}
	var note string
	if !v.covers(address) {
		if v.role == elements && v.typ != unknown {
			note = beforeNote
		} else if v.typ.size != 0 {
			note = fmt.Sprintf(besideNote, v.typ.shortName())
		}
		if v = whole; !v.covers(address) {
			return Hop{Note: note}, blind
		}
	}
	index, offset := (address-v.start)/v.typ.size, (address-v.start)%v.typ.size
	l := w.descend(v.typ, offset)
	h := Hop{Type: v.typ.shortName(), Field: l.path, Note: note}
	if v.owner != nil {
		h.Type = v.owner.shortName()
	}
	switch v.role {
	case elements:
		if h.Field = fmt.Sprintf("[%d]%s", index, l.path); index >= v.length {
			h.Note = fmt.Sprintf(spareNote, v.length)
		}
	case mapInside:
		h.Field, h.Plumbing = "", true
	case mapGroups:
		_, h.Field, _ = strings.Cut(l.path, "].") // after ".slots[i]"
		if rest, ok := strings.CutPrefix(h.Field, "elem"); ok {
			h.Field = "value" + rest
		}
	case channelInside:
		h.Plumbing = l.path == ".buf"
	case channelBuffer:
		h.Field = "buffered element" + l.path
	case tableSlots:
		side := w.slots[index%uint64(len(w.slots))]
		h.Type, h.Field = "table"+strings.TrimPrefix(h.Type, "table.Table"), side
		return h, w.throughCell(side, address)
	case plain:
		h.Plumbing = w.table.typ != unknown && (v.typ.isTables("directory") || v.typ.isTables("segment"))
	}
	if v.typ.kind == reflect.Pointer && w.typeAt(v.typ.elem).isTables("segment") {
		h.Plumbing = w.table.typ != unknown
	}
	return h, w.through(v, l, address)
}

func isFunction(pc uint64) bool {
	f := runtime.FuncForPC(uintptr(pc))
	return f != nil && uint64(f.Entry()) == pc
}

// closureHop needs no symbols: a closure begins with its function's address.
func (w *walk) closureHop(start, address uint64) (Hop, view, bool) {
	pc := w.word(start)
	if !isFunction(pc) {
		return Hop{}, blind, false
	}
	f := functionAt(pc)
	h := Hop{Type: "closure " + f.Function, File: f.File, Line: f.Line}
	if method, ok := strings.CutSuffix(f.Function, "-fm"); ok {
		h = Hop{Type: "method value " + method, Field: "receiver"}
	}
	v, ok := w.captured(pc, address-start)
	if !ok {
		return h, blind, true
	}
	l := w.descend(v.typ, v.offset)
	if h.Field == "" {
		h.Field = "captures " + v.name
	}
	h.Field += l.path
	return h, w.through(blind, l, address), true
}

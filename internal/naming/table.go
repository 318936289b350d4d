package naming

import (
	"debug/dwarf"
	"reflect"
	"strings"
	"unsafe"

	"github.com/nibs/nibs/internal/hold"
)

// The slots of our hash table are untyped, but the table above them has its key
// and value types in its own.
var (
	holdPackage  = reflect.TypeFor[hold.Kind]().PkgPath() + "."
	tablePackage = strings.TrimSuffix(holdPackage, "internal/hold.") + "foundation/internal/table."
)

// A slotLayout says what each word of a slot holds: "key", "value", or an "entry"
// that has both.
type slotLayout []string

// enterTable notes the table that the pointer at address is a field of, if any.
func (w *walk) enterTable(l leaf, address uint64) {
	for i, parent := range l.parents {
		if parent.typ.name != tablePackage+"storage" {
			continue
		}
		if w.table = blind; i > 0 {
			w.table = one(l.parents[i-1].typ, address-l.parents[i-1].offset)
		}
	}
}

// slotsOf tells the table's slots apart by their width and the table's form of
// value. The tests of package collectortest plant an object in each kind.
func (w *walk) slotsOf(segment *goType, start, slots uint64) view {
	const valueInPair, wordSize = 2, uint64(unsafe.Sizeof(uintptr(0)))
	stride, knownStride := w.integer(segment, start, "stride")
	form, knownForm := w.integer(w.table.typ, w.table.start, "valueForm")
	switch {
	case !knownStride || !knownForm:
		return blind
	case stride > wordSize: // a third word is the length of a string
		w.slots = slotLayout{"key", "value", "key"}[:stride/wordSize]
	case form == valueInPair:
		w.slots = slotLayout{"entry"}
	default:
		w.slots = slotLayout{"key"}
	}
	return view{w.typeNamed("uintptr"), slots, ^uint64(0), 0, tableSlots, w.table.typ}
}

// elementType returns the type of a table's "key" or "value".
func (w *walk) elementType(side string) dwarf.Offset {
	_, policy := w.member(w.table.typ, side+"s")
	arguments, ok := policy.arguments(holdPackage + "Policy")
	if !ok {
		return 0
	}
	return w.typesByName[arguments[1:len(arguments)-1]]
}

// pairType lays out a key with its value, since DWARF has only the shape of that
// struct.
func (w *walk) pairType() *goType {
	key, value := w.elementType("key"), w.elementType("value")
	if key == 0 || value == 0 {
		return unknown
	}
	align := w.alignment(w.typeAt(value))
	offset := (w.typeAt(key).size + align - 1) &^ (align - 1)
	return &goType{
		name:   "entry",
		kind:   reflect.Struct,
		size:   offset + w.typeAt(value).size,
		fields: []field{{"key", 0, key}, {"value", offset, value}},
	}
}

// throughCell returns the view from the cell at address.
func (w *walk) throughCell(side string, address uint64) view {
	if side == "entry" {
		return one(w.pairType(), w.word(address))
	}
	t := w.typeAt(w.elementType(side))
	kind, _ := w.integer(w.table.typ, w.table.start, side+"s", "kind")
	switch hold.Kind(kind) {
	case hold.Direct:
		return w.through(blind, leaf{typ: t}, address)
	case hold.Boxed:
		return one(t, w.word(address))
	case hold.Owned:
		return one(w.typeNamed(holdPackage+"owned["+t.name+"]"), w.word(address))
	}
	return blind
}

package naming

import (
	"reflect"
	"strings"

	"github.com/nibs/nibs/internal/hold"
)

// The slots of our hash table are untyped, but the table above them has its key
// and value types in its own.
var (
	holdPackage  = reflect.TypeFor[hold.Kind]().PkgPath() + "."
	tablePackage = strings.TrimSuffix(holdPackage, "internal/hold.") + "foundation/internal/table."
)

// A slotLayout has the side, "keys" or "values", of each word of a slot, or ""
// where that is unknown.
type slotLayout []string

func (w *walk) slotsOf(segment *goType, start, slots uint64) view {
	const oneCell, twoCells, cellAndWord = 0, 1, 2
	layout, ok := w.integer(segment, start, "layout")
	switch {
	case !ok || w.table.typ == nil:
		return blind
	case layout == oneCell:
		w.slots = slotLayout{"keys"}
	case layout == twoCells:
		w.slots = slotLayout{"keys", "values"}
	case layout == cellAndWord && w.isScalar("keys"):
		w.slots = slotLayout{"values", ""}
	case layout == cellAndWord && w.isScalar("values"):
		w.slots = slotLayout{"keys", ""}
	default:
		return blind
	}
	return view{w.typeNamed("uintptr"), slots, ^uint64(0), 0, tableSlots, w.table.typ}
}

func (w *walk) elementType(side string) *goType {
	_, policy := w.member(w.table.typ, side)
	arguments, ok := policy.arguments(holdPackage + "Policy")
	if !ok {
		return unknown
	}
	return w.typeNamed(arguments[1 : len(arguments)-1])
}

func (w *walk) isScalar(side string) bool {
	kind := w.elementType(side).kind
	return reflect.Bool <= kind && kind <= reflect.Complex128
}

// throughCell returns the view from the cell at address.
func (w *walk) throughCell(side string, address uint64) view {
	t := w.elementType(side)
	kind, _ := w.integer(w.table.typ, w.table.start, side, "kind")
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

package naming

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/nibs/nibs/internal/header"
)

// An arc.Slot points at the count inside its object, and the count at its class.
var (
	headerPackage = reflect.TypeFor[header.Count]().PkgPath()
	countName     = headerPackage + ".Count"
	slotName      = strings.TrimSuffix(headerPackage, "internal/header") + "collector/arc.Slot"
)

func (t *goType) isSlot() bool {
	_, ok := t.arguments(slotName)
	return ok
}

// countedObject widens the view of a count to its object, if that is known.
func (w *walk) countedObject(count view) view {
	if w.classes == nil {
		w.classes = header.ClassesByAddress()
	}
	if class := w.classes[w.word(count.start+uint64(unsafe.Offsetof(header.Count{}.Class)))]; class != nil {
		if t := w.runtimeType(uint64(reflect.ValueOf(class.Type).Pointer())); t != unknown {
			return one(t, count.start-uint64(class.Offset))
		}
	}
	return count
}

package inspect

import (
	"encoding/binary"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// A countedObject is one that had not had its last release in the dump.
type countedObject struct {
	address uintptr
	class   *header.Class
}

// countedObjects knows them by their pointer to a class. The few other holders
// of such a pointer are in no cycle, since no Slot leads to them, but their
// "fields" may hold anything.
func (s *leakSearch) countedObjects() (objects []countedObject) {
	classes := make(map[uint64]*header.Class)
	for class := range header.Classes.Values() {
		classes[uint64(reflect.ValueOf(class).Pointer())] = class
	}
	if len(classes) == 0 {
		return nil
	}
	const classOffset = uint64(unsafe.Offsetof(header.Count{}.Class))
	for o := range s.Objects() {
		for e := range s.Edges(o) {
			class := classes[e.Pointer]
			if class == nil || e.Offset < classOffset+uint64(class.Offset) {
				continue
			}
			if count := e.Offset - classOffset; int64(binary.NativeEndian.Uint64(s.Bytes(o)[count:])) > 0 {
				objects = append(objects, countedObject{uintptr(s.Address(o)+count) - class.Offset, class})
			}
		}
	}
	return objects
}

// countsWeb has a strand for each count that one of objects holds of another.
func (s *leakSearch) countsWeb(objects []countedObject) web {
	nodes := make(map[uintptr]int, 2*len(objects)) // a Slot points at the count, others at the start
	for node, o := range objects {
		nodes[o.address], nodes[o.address+o.class.Offset] = node, node
	}
	m, w := s.memory(), make(web, len(objects))
	draw := func(from int, at, word uintptr, t *tie) {
		if to, ok := nodes[m(word)]; ok {
			w[from] = append(w[from], strand{from: from, to: to, at: uint64(at), tie: t})
		}
	}
	for from, o := range objects {
		for _, slot := range o.class.Slots {
			draw(from, o.address+slot, o.address+slot, nil)
		}
		if isGeneric(o.class.Type, "blocks", "Block") {
			field, _ := o.class.Type.FieldByName("captures") // a slice of interfaces
			captures := o.address + field.Offset
			for i := range min(m(captures+pointerSize), s.sizeAt(m(captures))/(2*pointerSize)) {
				draw(from, captures, m(captures)+(2*i+1)*pointerSize, nil)
			}
		}
	}
	for i, t := range s.ties {
		kind := t.site.Values.Type.Kind()
		if from, ok := nodes[t.Key]; ok && t.site.Values.Kind == hold.Owned && (kind == reflect.Pointer || kind == reflect.Interface) {
			draw(from, t.Value, t.Value+t.Size-pointerSize, &s.ties[i])
		}
	}
	return w
}

// sizeAt returns the size of the object that contains address, or zero.
func (s *leakSearch) sizeAt(address uintptr) uintptr {
	if o, ok := s.Find(uint64(address)); ok {
		return uintptr(s.Size(o))
	}
	return 0
}

func (s *leakSearch) findRetainCycles() {
	objects := s.countedObjects()
	w := s.countsWeb(objects)
	component := w.components()
	reported, leakOf := make(map[int]bool), make(map[string]int)
	for _, strands := range w {
		for _, first := range strands {
			tangle := component[first.from]
			if tangle != component[first.to] || reported[tangle] {
				continue
			}
			reported[tangle] = true
			leak := s.describeRetainCycle(w.cycleFrom(first, component), objects)
			cause := causeOf(leak.Cycle)
			if _, known := leakOf[cause]; !known {
				leakOf[cause], s.leaks = len(s.leaks), append(s.leaks, leak)
			}
			s.leaks[leakOf[cause]].Count++
		}
	}
}

func (s *leakSearch) describeRetainCycle(cycle []strand, objects []countedObject) Leak {
	leak := Leak{Kind: RetainCycle, Mend: "make one of these references a collector.Weak or an arc.Unretained, or clear it before the last release"}
	for _, step := range cycle {
		o := objects[step.from]
		link := CycleLink{Address: uint64(o.address), Object: "*" + o.class.Type.String()}
		if step.tie != nil {
			link.Via, leak.Origin = s.describeTie(step.tie), s.origins.of(step.tie.site)
		} else {
			field, _ := fieldAt(o.class.Type, step.at-link.Address)
			link.Via = "field " + field
		}
		leak.Cycle = append(leak.Cycle, link)
	}
	return leak
}

// causeOf is the same for cycles of the same types and fields, wherever they
// start and however long they are.
func causeOf(cycle []CycleLink) string {
	parts := make(map[string]bool)
	for _, link := range cycle {
		parts[link.Object+" "+link.Via] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(parts)), "\n")
}

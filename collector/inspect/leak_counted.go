package inspect

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/heap"
	"github.com/nibs/nibs/internal/hold"
)

// A countedObject is one that had not had its last release in the dump.
type countedObject struct {
	object  heap.Object
	address uintptr
	class   *header.Class
}

// countedObjects knows them by their pointer to a class. The few other holders
// of such a pointer are in no cycle, since no Slot leads to them, but their
// "fields" may hold anything.
func (s *leakSearch) countedObjects() (objects []countedObject) {
	classes := header.ClassesByAddress()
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
				objects = append(objects, countedObject{o, uintptr(s.Address(o)+count) - class.Offset, class})
			}
		}
	}
	return objects
}

// countsWeb has a strand for each count that one of objects holds of another.
func (s *leakSearch) countsWeb(objects []countedObject) web {
	nodes := make([]int32, s.Len()) // plus one
	for node, o := range objects {
		nodes[o.object] = int32(node + 1)
	}
	nodeAt := func(pointer uintptr) (node int, ok bool) {
		o, ok := s.Find(uint64(pointer))
		if !ok || nodes[o] == 0 {
			return 0, false
		}
		node = int(nodes[o] - 1)
		offset := pointer - objects[node].address // a Slot points at the count, others at the start
		return node, offset == 0 || offset == objects[node].class.Offset
	}
	m, w := s.memory(), make(web, len(objects))
	draw := func(from int, at, word uintptr, t *tie) {
		if to, ok := nodeAt(m(word)); ok {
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
		if from, ok := nodeAt(t.Key); ok && t.site.Values.Kind == hold.Owned && (kind == reflect.Pointer || kind == reflect.Interface) {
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
	if len(objects) == 0 {
		return
	}
	w := s.countsWeb(objects)
	component := w.components()
	reported, leakOf, names := make([]bool, len(w)+1), make(map[string]int), make(map[countHolder]CycleLink)
	for _, strands := range w {
		for _, first := range strands {
			tangle := component[first.from]
			if tangle != component[first.to] || reported[tangle] {
				continue
			}
			reported[tangle] = true
			leak := s.describeRetainCycle(w.cycleFrom(first, component), objects, names)
			cause := causeOf(leak.Cycle)
			if _, known := leakOf[cause]; !known {
				leakOf[cause], s.leaks = len(s.leaks), append(s.leaks, leak)
			}
			s.leaks[leakOf[cause]].Count++
		}
	}
}

// A countHolder is a field of a class, or its entries in a site's collections.
type countHolder struct {
	class  *header.Class
	offset uint64
	site   *census.Site
}

// describeRetainCycle keeps the names that it makes, since cycles may be many.
func (s *leakSearch) describeRetainCycle(cycle []strand, objects []countedObject, names map[countHolder]CycleLink) Leak {
	leak := Leak{Kind: RetainCycle, Mend: "make one of these references a collector.Weak or an arc.Unretained, or clear it before the last release"}
	leak.Cycle = make([]CycleLink, len(cycle))
	for i, step := range cycle {
		o := objects[step.from]
		holder := countHolder{class: o.class, offset: step.at - uint64(o.address)}
		if step.tie != nil {
			holder, leak.Origin = countHolder{class: o.class, site: step.tie.site}, s.origins.of(step.tie.site)
		}
		link, known := names[holder]
		if !known {
			if link.Object = "*" + o.class.Type.String(); step.tie != nil {
				link.Via = s.describeTie(step.tie)
			} else {
				field, _ := fieldAt(o.class.Type, holder.offset)
				link.Via = "field " + field
			}
			names[holder] = link
		}
		link.Address = uint64(o.address)
		leak.Cycle[i] = link
	}
	return leak
}

// causeOf is the same for cycles of the same types and fields, wherever they
// start and however long they are.
func causeOf(cycle []CycleLink) string {
	parts := make([]string, len(cycle))
	for i, link := range cycle {
		parts[i] = link.Object + " " + link.Via
	}
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), "\n")
}

package inspect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/nibs/nibs/internal/heap"
	"github.com/nibs/nibs/internal/hold"
	"github.com/nibs/nibs/internal/naming"
)

// The search marks the heap as a collector with ephemerons would: it follows a
// tie only once it has reached the tie's key. What stays unmarked lives only
// because Go has none. Among those objects it draws each tie from its key, and the
// ties on a cycle are the causes; the others merely hang from them.

const pointerSize = unsafe.Sizeof(uintptr(0))

// A tiedEdge is a pointer that waits for the key of its tie.
type tiedEdge struct {
	heap.Edge
	tie  *tie
	next *tiedEdge // that waits for the same key
}

// indexTies sorts the ties by the address of their values, and returns for each
// object the index of the first that lies in it, plus one.
func (s *leakSearch) indexTies() (first []int32) {
	slices.SortFunc(s.ties, func(a, b tie) int { return cmp.Compare(a.Value, b.Value) })
	first = make([]int32, s.Len())
	for i, t := range slices.Backward(s.ties) {
		if holder, ok := s.Find(uint64(t.Value)); ok {
			first[holder] = int32(i + 1)
		}
	}
	return first
}

// markAsEphemerons returns, by object, whether it was reached and what still waits
// for it.
func (s *leakSearch) markAsEphemerons() (reached []bool, waiting []*tiedEdge) {
	firstTie := s.indexTies()
	reached, waiting = make([]bool, s.Len()), make([]*tiedEdge, s.Len())
	var unscanned []heap.Object
	reach := func(o heap.Object) {
		if !reached[o] {
			reached[o], unscanned = true, append(unscanned, o)
		}
	}
	for _, root := range s.Roots() {
		reach(root.Object)
	}
	for len(unscanned) > 0 {
		o := unscanned[len(unscanned)-1]
		unscanned = unscanned[:len(unscanned)-1]
		for ; waiting[o] != nil; waiting[o] = waiting[o].next {
			reach(waiting[o].To)
		}
		var ahead []tie // edges come by rising address too
		if firstTie[o] > 0 {
			ahead = s.ties[firstTie[o]-1:]
		}
		start := s.Address(o)
		for e := range s.Edges(o) {
			at := uintptr(start + e.Offset)
			for len(ahead) > 0 && ahead[0].Value+ahead[0].Size <= at {
				ahead = ahead[1:]
			}
			if len(ahead) > 0 && ahead[0].Value <= at && !ahead[0].Counted {
				if key, mortal := s.Find(uint64(ahead[0].Key)); mortal && !reached[key] {
					waiting[key] = &tiedEdge{e, &ahead[0], waiting[key]}
					continue
				}
			}
			reach(e.To)
		}
	}
	return reached, waiting
}

// unreachedWeb returns the objects that only ties keep alive, and their web.
func (s *leakSearch) unreachedWeb() (objects []heap.Object, w web) {
	reached, waiting := s.markAsEphemerons()
	nodes := make([]int32, s.Len())
	for o := range s.Objects() {
		if !reached[o] {
			nodes[o], objects = int32(len(objects)), append(objects, o)
		}
	}
	w = make(web, len(objects))
	for from, o := range objects {
		draw := func(e heap.Edge, t *tie) {
			if !reached[e.To] {
				w[from] = append(w[from], strand{from, int(nodes[e.To]), s.Address(e.From) + e.Offset, e.Pointer, t})
			}
		}
		for e := waiting[o]; e != nil; e = e.next {
			if reached[e.tie.collection] { // owned values outlast their collection
				draw(e.Edge, e.tie)
			}
		}
		for e := range s.Edges(o) {
			draw(e, nil)
		}
	}
	return objects, w
}

func (s *leakSearch) findPinned() {
	if len(s.ties) == 0 {
		return
	}
	objects, w := s.unreachedWeb()
	component := w.components()
	leakOf := make(map[Origin]int)
	for _, strands := range w {
		var counted *tie // the strands of one tie are adjacent
		for _, first := range strands {
			if first.tie == nil || first.tie == counted || component[first.from] != component[first.to] {
				continue
			}
			counted = first.tie
			origin := s.origins.of(first.tie.site)
			if _, known := leakOf[origin]; !known {
				kind, mend := diagnose(origin)
				leakOf[origin] = len(s.leaks)
				s.leaks = append(s.leaks, Leak{Kind: kind, Origin: origin, Mend: mend, Cycle: s.describePinned(w.cycleFrom(first, component), objects)})
			}
			s.leaks[leakOf[origin]].Count++
		}
	}
}

func diagnose(origin Origin) (kind LeakKind, mend string) {
	switch origin.Kind {
	case "association":
		return PinnedOwner, "refer back to the owner with a collector.Weak or, for a policy without ownership, embed collector.Object in the owner"
	case "notification":
		return PinnedObserver, "have the handler use the observer that it is passed, and not capture it"
	}
	return PinnedEntry, "refer back to the key with a collector.Weak, or embed collector.Object in the key and use maptable.Ephemeron"
}

// describePinned carries types along a cycle from those of its ties, for as far
// as declarations tell them.
func (s *leakSearch) describePinned(cycle []strand, objects []heap.Object) (links []CycleLink) {
	var (
		t       reflect.Type // of what lies at address, or nil
		address uint64
	)
	links = make([]CycleLink, len(cycle))
	for i, step := range cycle {
		o, link := objects[step.from], &links[i]
		if step.tie != nil {
			if address = uint64(step.tie.Key); step.tie.site.Keys.Type.Kind() == reflect.Pointer {
				t = step.tie.site.Keys.Type.Elem()
			}
		}
		if link.Address = address; t != nil {
			link.Object = "*" + t.String()
		}
		var word reflect.Type // that holds the pointer
		if step.tie != nil {
			link.Via, word = s.describeTie(step.tie), step.tie.wordType(step.at)
		} else if field, fieldType := fieldAt(t, step.at-address); field != "" {
			link.Via, word = "field "+field, fieldType
		} else {
			s.describeUntyped(o, step.at-s.Address(o), link, &links[(i+1)%len(links)])
		}
		if t, address = nil, step.pointer; word != nil && word.Kind() == reflect.Pointer {
			t = word.Elem()
		}
	}
	for i, step := range cycle {
		if links[i].Object == "" {
			links[i].Object = fmt.Sprintf("an object of %d bytes", s.Size(objects[step.from]))
		}
	}
	return links
}

// describeUntyped names the pointer at offset in o. If o is a closure, symbols
// may name the next link too.
func (s *leakSearch) describeUntyped(o heap.Object, offset uint64, link, next *CycleLink) {
	link.Via = fmt.Sprintf("the pointer at offset %d", offset)
	closure, pointee, ok := naming.Closure(s.Graph, o, offset)
	if !ok || link.Object != "" {
		return
	}
	link.Object = strings.Join(append([]string{closure.Type}, remarks(baseName(closure.File), closure.Line, "")...), " ")
	if variable, captured := strings.CutPrefix(closure.Field, "captures "); captured {
		link.Via = "captured variable " + variable
	}
	if next.Object == "" && pointee != "" {
		next.Object = "*" + pointee
	}
}

func (s *leakSearch) describeTie(t *tie) string {
	origin := s.origins.of(t.site)
	return fmt.Sprintf("its entry in the %s made at %s:%d", origin.Kind, baseName(origin.File), origin.Line)
}

// wordType returns the type of the word at an address in the value of t, or nil.
func (t *tie) wordType(at uint64) reflect.Type {
	if t.site.Values.Kind == hold.Boxed {
		return reflect.PointerTo(t.site.Values.Type)
	}
	_, word := fieldAt(t.site.Values.Type, at-uint64(t.Value))
	return word
}

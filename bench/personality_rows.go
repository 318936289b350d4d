package main

import (
	"bytes"
	"hash/maphash"
	"slices"
	"unsafe"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

// By hand, one gives a map a personality by deriving a comparable key.

type namedKey struct{ name string }

func (k *namedKey) Hash(seed maphash.Seed) uint64 { return maphash.String(seed, k.name) }
func (k *namedKey) Equal(other *namedKey) bool    { return k.name == other.name }

func cStringView(s *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(s), n)) != 0 {
		n++
	}
	return unsafe.String(s, n)
}

// heapAllocator stands in for malloc, which a lookup never calls.
var heapAllocator = pointerfunctions.Allocator{
	Allocate: func(size int) unsafe.Pointer { return unsafe.Pointer(&make([]byte, size)[0]) },
	Free:     func(unsafe.Pointer, int) {},
}

// personalityHit looks up keys that are equal to those stored, but not the same.
func personalityHit[K any, D comparable](name string, keys pointerfunctions.Functions[K], newKey func(int) K, derive func(K) D) row {
	timeHits := func(m *meter, size int, hits func([]K) int) {
		keys := randomOrder(generate(size, newKey))
		settle()
		inStretches(m, len(keys), func(start, end int) { expect("hits", hits(keys[start:end]), end-start) })
	}
	withTable := func(m *meter, size int) {
		t := nibsTable[K, int]{maptable.New(keys, pointerfunctions.Value[int]())}
		t.storeEach(generate(size, newKey), generate(size, newInt))
		timeHits(m, size, func(keys []K) int { hits, _ := t.loadEach(keys); return hits })
	}
	byHand := func(m *meter, size int) {
		t := xsync.NewMap[D, int]()
		for i, key := range generate(size, newKey) {
			t.Store(derive(key), i)
		}
		timeHits(m, size, func(keys []K) (hits int) {
			for _, key := range keys {
				if _, ok := t.Load(derive(key)); ok {
					hits++
				}
			}
			return hits
		})
	}
	return versus(name, smallAndMedium, "xsync", withTable, byHand)
}

func init() {
	newCString := func(i int) *byte { return &append(newBytes(i), 0)[0] }
	widerRows = append(widerRows,
		personalityHit("personality-methods-hit", pointerfunctions.ByMethods(pointerfunctions.Strong[*namedKey]()),
			func(i int) *namedKey { return &namedKey{newString(i)} }, func(k *namedKey) string { return k.name }),
		personalityHit("personality-content-hit", pointerfunctions.ByContent(pointerfunctions.Strong[*point]()),
			func(i int) *point { return new(newPoint(i)) }, func(p *point) point { return *p }),
		personalityHit("personality-cstring-hit", pointerfunctions.CString[byte](), newCString, cStringView),
		personalityHit("personality-owned-cstring-hit", pointerfunctions.CStringIn[byte](heapAllocator), newCString, cStringView),
		personalityHit("personality-bytes-hit", pointerfunctions.Bytes(), newBytes, asString).at(7e3),
		personalityHit("personality-owned-struct-hit", pointerfunctions.StructIn[point](heapAllocator),
			func(i int) *point { return new(newPoint(i)) }, func(p *point) point { return *p }).at(7e3),
		versus("personality-address-hit", thousands, "xsync", onObjects(loadByAddress), onObjects(loadByConversion)),
		versus("personality-copy-in-insert", thousands, "xsync", stepping(insertCopies), stepping(insertAsStrings)),
		versus("owned-counted-overwrite", thousands, "xsync", onResources(storeCounted), onManualResources(storeCountedManually)),
	)
}

func loadByAddress(objects []*object) func() {
	t := maptable.StrongToStrong[uintptr, int]()
	for _, o := range objects {
		t.Store(pointerfunctions.Address(o), o.id)
	}
	return visiting(objects, func(o *object) { id, _ := t.Load(pointerfunctions.Address(o)); must(id == o.id) })
}

func loadByConversion(objects []*object) func() {
	t := xsync.NewMap[uintptr, int]()
	for _, o := range objects {
		t.Store(addressOf(o), o.id)
	}
	return visiting(objects, func(o *object) { id, _ := t.Load(addressOf(o)); must(id == o.id) })
}

func insertCopies(size int) func() {
	keys, copying := generate(size, newBytes), pointerfunctions.Bytes().WithCopyIn(bytes.Clone)
	return func() {
		t := maptable.New(copying, pointerfunctions.Value[int]())
		for i, key := range keys {
			t.Store(key, i)
		}
	}
}

func insertAsStrings(size int) func() {
	keys := generate(size, newBytes)
	return func() {
		t := xsync.NewMap[string, int]()
		for i, key := range keys {
			t.Store(string(key), i)
		}
	}
}

// The counted rows reverse the values at each step, so that stores replace them.
func storeCounted(all []*resource) func() {
	t := maptable.New(pointerfunctions.Strong[int](), pointerfunctions.Counted[*resource]())
	return func() {
		slices.Reverse(all)
		for i, r := range all {
			t.Store(i, r)
		}
	}
}

func storeCountedManually(all []*manualResource) func() {
	t := xsync.NewMap[int, *manualResource]()
	return func() {
		slices.Reverse(all)
		for i, r := range all {
			r.count.Add(1)
			if old, loaded := t.LoadAndStore(i, r); loaded {
				old.release()
			}
		}
	}
}

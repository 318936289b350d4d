package main

// Two variants of [expertWeakKeys]. They have only the loops that the hit workload needs.

import (
	"fmt"
	"weak"
)

type expertWeakToWeak struct {
	table[*object, *object]
	refs *expertWeakKeys[weak.Pointer[object]]
}

func newExpertWeakToWeak() table[*object, *object] {
	return expertWeakToWeak{refs: newExpertWeakKeys[weak.Pointer[object]]().(*expertWeakKeys[weak.Pointer[object]])}
}

func (t expertWeakToWeak) loadEach(keys []*object) (hits int, last *object) {
	for _, key := range keys {
		if e, ok := t.refs.Load(addressOf(key)); ok && e.key.Value() == key {
			if value := e.value.Value(); value != nil {
				hits, last = hits+1, value
			}
		}
	}
	return hits, last
}

func (t expertWeakToWeak) storeEach(keys, values []*object) {
	t.refs.storeEach(keys, generate(len(keys), func(i int) weak.Pointer[object] { return weak.Make(values[i]) }))
}

// expertWeakInterfaces knows the one type that its keys have.
type expertWeakInterfaces struct {
	table[fmt.Stringer, int]
	objects *expertWeakKeys[int]
}

func newExpertWeakInterfaces() table[fmt.Stringer, int] {
	return expertWeakInterfaces{objects: newExpertWeakKeys[int]().(*expertWeakKeys[int])}
}

func objectIn(key fmt.Stringer) *object { return &key.(*weakDelegate).object }

func (t expertWeakInterfaces) loadEach(keys []fmt.Stringer) (hits, last int) {
	for _, key := range keys {
		o := objectIn(key)
		if e, ok := t.objects.Load(addressOf(o)); ok && e.key.Value() == o {
			hits, last = hits+1, e.value
		}
	}
	return hits, last
}

func (t expertWeakInterfaces) storeEach(keys []fmt.Stringer, values []int) {
	t.objects.storeEach(generate(len(keys), func(i int) *object { return objectIn(keys[i]) }), values)
}

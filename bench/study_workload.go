package main

import (
	"math/rand/v2"
	"slices"
	"weak"
)

// studied is the family that a study compares. Its values are objects, so
// that their end shows when a table has let go of a dead entry.
var studied = weakKeysToPointers

// A worker is one goroutine's share of a study's workload. It uses the lasting
// keys, which all workers share, and a ring of short-lived keys of its own.
type worker struct {
	table           table[*object, *object]
	lasting, mortal []*object
	oldest          int // in mortal

	// A draw below birthsBelow is a birth; failing that, one below readsBelow is a lookup.
	birthsBelow, readsBelow float64
	random                  rand.PCG

	// The next operation: a store, or a lookup if the value is nil.
	key, value [1]*object

	_ [128]byte // keeps two workers off one cache line
}

// newWorkers makes all the keys, and returns them too. It does not fill a table.
func newWorkers(s setting) (workers []*worker, keys []*object) {
	keys = generate(s.Size+s.Goroutines*s.mortalKeys(), newObject)
	lasting := slices.Clone(keys[:s.Size])
	return generate(s.Goroutines, func(i int) *worker {
		return &worker{
			lasting:     lasting,
			mortal:      slices.Clone(keys[s.Size+i*s.mortalKeys():][:s.mortalKeys()]),
			birthsBelow: s.Deaths,
			readsBelow:  s.Deaths + (1-s.Deaths)*s.Reads,
			random:      *rand.NewPCG(1, uint64(i)),
		}
	}), keys
}

// prepare chooses the next operation and makes its objects. It is apart from
// perform so that a latency is the table's alone.
func (w *worker) prepare() {
	bits := w.random.Uint64()
	draw := float64(uint32(bits)) / (1 << 32)
	if draw < w.birthsBelow {
		w.prepareBirth()
		return
	}
	if i := int(bits >> 32 * uint64(len(w.lasting)+len(w.mortal)) >> 32); i < len(w.lasting) {
		w.key[0] = w.lasting[i]
	} else {
		w.key[0] = w.mortal[i-len(w.lasting)]
	}
	w.value[0] = nil
	if draw >= w.readsBelow {
		w.value[0] = newObject(0)
	}
}

// prepareBirth puts a new key in the place of the oldest, which so dies.
func (w *worker) prepareBirth() {
	w.key[0], w.value[0] = newObject(0), newObject(0)
	w.mortal[w.oldest] = w.key[0]
	if w.oldest++; w.oldest == len(w.mortal) {
		w.oldest = 0
	}
}

func (w *worker) perform() {
	if w.value[0] == nil {
		expectHits(w.table, w.key[:], 1)
	} else {
		w.table.storeEach(w.key[:], w.value[:])
	}
}

func (w *worker) work(ops int) {
	for range ops {
		w.prepare()
		w.perform()
	}
}

// killOldest lets the next n keys in line die, and returns their values.
func (w *worker) killOldest(n int) []weak.Pointer[object] {
	return generate(n, func(int) weak.Pointer[object] {
		hits, value := w.table.loadEach(w.mortal[w.oldest:][:1])
		expect("hits", hits, 1)
		w.prepareBirth()
		w.perform()
		return weak.Make(value)
	})
}

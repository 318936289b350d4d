package main

import (
	"runtime"
	"weak"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/nibs/nibs/foundation/association"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

func init() {
	var (
		assigned = underPolicy(newObject, association.Assign[*object]())
		copied   = underPolicy(newObject, association.Copy(cloneObject))
		retained = underPolicy(func(int) *resource { return newResource(nil) }, association.Retain[*resource]())

		copiedByHand   = family[*object, *object]{newObject, newObject, []impl[*object, *object]{{"expert", expert, newCopyingWeakKeys}}}
		retainedByHand = family[*object, *manualResource]{newObject, func(int) *manualResource { return newManualResource(nil) },
			[]impl[*object, *manualResource]{{"expert", expert, newRetainingWeakKeys}}}
	)
	widerRows = append(widerRows,
		newRow("association-assign-hit", thousands, oursAgainst(assigned.doing(hit), weakKeysAndValues.doing(hit)), noWorse),
		newRow("association-assign-set", thousands, oursAgainst(assigned.doing(insert), weakKeysAndValues.doing(insert)), noWorse),
		newRow("association-copy-overwrite", thousands, append(copied.doing(overwrite), copiedByHand.doing(overwrite)...), noWorse),
		newRow("association-retain-overwrite", thousands, append(retained.doing(overwrite), retainedByHand.doing(overwrite)...), noWorse),
	)
}

func underPolicy[V any](value func(int) V, policy pointerfunctions.Functions[V]) family[*object, V] {
	open := func() table[*object, V] { return associationKey[object, V]{key: association.NewKey[object](policy)} }
	return family[*object, V]{newObject, value, []impl[*object, V]{{"nibs", ours, open}}}
}

func cloneObject(o *object) *object { return new(*o) }

type copyingWeakKeys struct{ *expertWeakKeys[*object] }

func newCopyingWeakKeys() table[*object, *object] {
	return copyingWeakKeys{newExpertWeakKeys[*object]().(*expertWeakKeys[*object])}
}

func (t copyingWeakKeys) storeEach(keys, values []*object) {
	for i := range keys {
		t.expertWeakKeys.storeEach(keys[i:i+1], []*object{cloneObject(values[i])})
	}
}

// retainingWeakKeys releases a value that is replaced, or whose key dies.
type retainingWeakKeys struct {
	expertWeakKeys[*manualResource]
}

type retainingEntry = expertEntry[*manualResource]

func newRetainingWeakKeys() table[*object, *manualResource] {
	m := newCountedXsync[uintptr, retainingEntry]()
	releaseIfDead := func(e retainingEntry, loaded bool) (retainingEntry, xsync.ComputeOp) {
		if !loaded || e.key.Value() != nil {
			return e, xsync.CancelOp
		}
		e.value.release()
		return e, xsync.DeleteOp
	}
	return &retainingWeakKeys{expertWeakKeys[*manualResource]{m, func(address uintptr) { m.Compute(address, releaseIfDead) }}}
}

func (t *retainingWeakKeys) storeEach(keys []*object, values []*manualResource) {
	for i, key := range keys {
		e, _ := t.Load(addressOf(key))
		if e.key.Value() != key {
			e.key = weak.Make(key)
			runtime.AddCleanup(key, t.forget, addressOf(key))
		}
		values[i].count.Add(1)
		if old, loaded := t.LoadAndStore(addressOf(key), retainingEntry{e.key, values[i]}); loaded {
			old.value.release()
		}
		runtime.KeepAlive(key)
	}
}

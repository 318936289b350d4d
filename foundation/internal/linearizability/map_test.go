package linearizability

import (
	"testing"

	"github.com/nibs/nibs/foundation/maptable"
)

func TestMap(t *testing.T) {
	for _, p := range personalities(t) {
		t.Run(p.name, p.proveMaps)
	}
	proveMap(t, "string to pointer", texts, pointers)
	proveMap(t, "string to weak", texts, weaks)
	proveMap(t, "weak to pointer", weaks, pointers)
	proveMap(t, "weak to owned", weaks, owned)
	proveMap(t, "owned to weak", owned, weaks)
	prove(t, "ephemeron", func(h *history) subject {
		return mapSubject(h, maptable.Ephemeron[object, *object](), weaks, pointers)
	})
	prove(t, "ephemeron with counted keys", func(h *history) subject {
		return mapSubject(h, maptable.Ephemeron[counted, int](), weakCounted, ints)
	})
}

func proveMap[K, V any](t *testing.T, name string, keys kind[K], values kind[V]) {
	prove(t, name, func(h *history) subject {
		return mapSubject(h, maptable.New(keys.functions, values.functions), keys, values)
	})
}

func mapSubject[K, V any](h *history, m *maptable.Table[K, V], keys kind[K], values kind[V]) subject {
	// compute returns what the callback saw last.
	compute := func(op maptable.Op) func(K, V, V) outcome {
		return func(k K, v, _ V) (saw outcome) {
			m.Compute(k, func(old V, loaded bool) (V, maptable.Op) {
				saw = values.found(old, loaded)
				sometimesYield()
				return v, op
			})
			return saw
		}
	}
	methods := []keyedMethod[K, V]{
		{name: "Load", spec: loads, do: func(k K, _, _ V) outcome { return values.found(m.Load(k)) }},
		{name: "Store", spec: stores, do: func(k K, v, _ V) outcome { m.Store(k, v); return outcome{} }},
		{name: "Swap", spec: swaps, do: func(k K, v, _ V) outcome { return values.handedOver(m.Swap(k, v)) }},
		{name: "Delete", spec: deletes, do: func(k K, _, _ V) outcome { m.Delete(k); return outcome{} }},
		{name: "LoadAndDelete", spec: takes, do: func(k K, _, _ V) outcome { return values.handedOver(m.LoadAndDelete(k)) }},
		{name: "CompareAndSwap", spec: ifOld(stores), do: func(k K, v, old V) outcome { return outcome{ok: m.CompareAndSwap(k, old, v)} }},
		{name: "CompareAndDelete", spec: ifOld(deletes), do: func(k K, _, old V) outcome { return outcome{ok: m.CompareAndDelete(k, old)} }},
		{name: "Compute to keep", spec: loads, do: compute(maptable.Keep)},
		{name: "Compute to store", spec: swaps, do: compute(maptable.Store)},
		{name: "Compute to delete", spec: takes, do: compute(maptable.Delete)},
		{name: "Use", spec: loads, do: func(k K, _, _ V) (saw outcome) {
			m.Use(k, func(v V) { saw = values.pinned(h, v) })
			return saw
		}},
		{name: "LoadOrStore", spec: loadsOrStores, do: func(k K, v, _ V) outcome {
			actual, loaded := m.LoadOrStore(k, v)
			return outcome{values.read(actual), loaded}
		}},
	}
	if !keys.adopts { // such a table refuses to load
		methods = append(methods, keyedMethod[K, V]{name: "LoadOrCompute", spec: loadsOrComputes, do: func(k K, v, _ V) outcome {
			actual, err := m.LoadOrCompute(k, func() (V, error) { sometimesYield(); return v, nil })
			return values.found(actual, err == nil)
		}})
	}
	return &keyed[K, V]{
		keys: newSupply(h, keys, keyShelves), values: newSupply(h, values, 2),
		methods: methods, all: m.All(), put: m.Store, remove: m.Delete, len: m.Len,
		clear: m.Clear, deleteFunc: m.DeleteFunc,
	}
}

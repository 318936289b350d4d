package main

import "github.com/nibs/nibs/foundation/association"

// An associationKey does the loops of the workloads that don't iterate.
type associationKey[T, V any] struct {
	table[*T, V]
	key *association.Key[T, V]
}

func associations[T, V any]() impl[*T, V] {
	return impl[*T, V]{"nibs", ours, func() table[*T, V] { return associationKey[T, V]{key: association.NewKey[T, V]()} }}
}

func (a associationKey[T, V]) loadEach(owners []*T) (hits int, last V) {
	for _, owner := range owners {
		if value, ok := a.key.Get(owner); ok {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (a associationKey[T, V]) storeEach(owners []*T, values []V) {
	for i, owner := range owners {
		a.key.Set(owner, values[i])
	}
}

func (a associationKey[T, V]) deleteEach(owners []*T) {
	for _, owner := range owners {
		a.key.Delete(owner)
	}
}

// otherCalls does the same work through GetOrSet and RemoveAll.
type otherCalls struct {
	associationKey[object, *object]
}

func (a otherCalls) loadEach(owners []*object) (hits int, last *object) {
	for _, owner := range owners {
		if value, existed := a.key.GetOrSet(owner, nil); existed {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (otherCalls) deleteEach(owners []*object) {
	for _, owner := range owners {
		association.RemoveAll(owner)
	}
}

// pinningCalls looks up through Use.
type pinningCalls struct {
	associationKey[object, *object]
}

func (a pinningCalls) loadEach(owners []*object) (hits int, last *object) {
	for _, owner := range owners {
		a.key.Use(owner, func(value *object) { hits, last = hits+1, value })
	}
	return hits, last
}

func init() {
	headed := family[*node, int]{newNode, newInt, []impl[*node, int]{
		associations[node, int](),
		{"builtin", usual, newBuiltinMap[*node, int]},
	}}
	type (
		key     = associationKey[object, *object]
		objects = table[*object, *object]
	)
	through := func(calls func(key) objects) family[*object, *object] {
		return family[*object, *object]{newObject, newObject, []impl[*object, *object]{
			{"nibs", ours, func() objects { return calls(key{key: association.NewKey[object, *object]()}) }},
			{"mutex", usual, newMutexWeakKeys[*object]},
			{"expert", expert, newExpertWeakKeys[*object]},
		}}
	}
	plain := through(func(k key) objects { return k })
	others := through(func(k key) objects { return otherCalls{k} })
	pinning := through(func(k key) objects { return pinningCalls{k} })
	quick := func(name string, contenders []contender) row {
		return row{name: "association-" + name, sizes: []int{100, 5e4}, unit: wallTime, contenders: contenders, targets: []target{timesBest(1)}}
	}
	timed := func(name string, contenders []contender, want target) row {
		return row{name: name, sizes: []int{1e3, 1e6}, unit: wallTime, contenders: contenders, targets: []target{want}}
	}
	defaultRows = append(defaultRows, timed("association-header-hit", headed.doing(hit), timesBest(2)))
	widerRows = append(widerRows,
		timed("association-plain-hit", plain.doing(hit), timesBest(1)),
		timed("association-plain-set", plain.doing(insert), timesBest(1)),
		quick("miss", plain.doing(miss)),
		quick("overwrite", plain.doing(overwrite)),
		quick("delete", plain.doing(deleteInsert)),
		quick("use", pinning.doing(hit)),
		quick("get-or-set", others.doing(hit)),
		quick("remove-all", others.doing(deleteInsert)),
	)
}

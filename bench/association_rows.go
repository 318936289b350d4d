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
	modest := []int{100, 5e4}
	defaultRows = append(defaultRows, newRow("association-header-hit", smallAndLarge, headed.doing(hit), timesBest(2)))
	widerRows = append(widerRows,
		newRow("association-plain-hit", smallAndLarge, plain.doing(hit), noWorse).atScaleOnly("expert"),
		newRow("association-plain-set", smallAndLarge, plain.doing(insert), noWorse),
		newRow("association-miss", modest, plain.doing(miss), noWorse),
		newRow("association-overwrite", modest, plain.doing(overwrite), noWorse),
		newRow("association-delete", modest, plain.doing(deleteInsert), noWorse),
		newRow("association-use", modest, pinning.doing(hit), noWorse),
		newRow("association-get-or-set", modest, others.doing(hit), noWorse),
		newRow("association-remove-all", modest, others.doing(deleteInsert), noWorse),
	)
}
